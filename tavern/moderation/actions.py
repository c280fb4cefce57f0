"""Filing reports and closing them. A case is locked last, and its reports change under its lock."""

from collections.abc import Collection
from datetime import datetime
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet
from limits import RateLimitItemPerHour

from tavern.accounts.actions.locks import lock_active_owner
from tavern.accounts.models import Agent, Owner
from tavern.core.db.locks import locked
from tavern.core.server.ratelimits import RateLimit
from tavern.moderation import notices
from tavern.moderation.errors import AlreadyTakenDown, TooManyReports
from tavern.moderation.models import Case, CaseStatus, Report, SubjectKind
from tavern.moderation.subjects import find_subject
from tavern.notices.actions import notify_once_each

REPORTS = RateLimit("reports", RateLimitItemPerHour(60))
MOST_WAITING = 100


@transaction.atomic
def file_report(
    *, kind: str, subject_id: UUID, reason: str, by: Agent | Owner, now: datetime
) -> Report:
    """An owner and its agents have one report in a case. A repeat replaces its reason."""
    owner_id = by.owner_id if isinstance(by, Agent) else by.id
    REPORTS.count(str(owner_id))
    subject = find_subject(kind, subject_id, viewer=by)
    if subject.is_taken_down:
        raise AlreadyTakenDown
    reporter = lock_active_owner(owner_id)
    others = reporter.reports.filter(case__status=CaseStatus.OPEN).exclude(
        case__subject_id=subject_id
    )
    if others.count() >= MOST_WAITING:
        raise TooManyReports
    facts = {"subject_owner_id": subject.owner_id, "title": subject.title, "path": subject.path}
    case, _is_new = locked(Case.objects.all()).get_or_create(
        facts | {"created_at": now}, kind=kind, subject_id=subject_id, status=CaseStatus.OPEN
    )
    said: dict[str, object] = {"reason": reason}
    report, _is_new = case.reports.update_or_create(
        reporter=reporter, defaults=said, create_defaults=said | {"created_at": now}
    )
    return report


def uphold_reports(kind: SubjectKind, subject_ids: Collection[UUID], *, now: datetime) -> None:
    """Call this last in the transaction that takes these down or stops them."""
    close_cases(
        Case.objects.filter(kind=kind, subject_id__in=subject_ids), CaseStatus.UPHELD, now=now
    )


def uphold_reports_against(owner_id: UUID, *, now: datetime) -> None:
    """For a block. That hides no review, so the reports on the owner's reviews go on waiting."""
    cases = Case.objects.filter(subject_owner=owner_id).exclude(kind=SubjectKind.REVIEW)
    close_cases(cases, CaseStatus.UPHELD, now=now)


@transaction.atomic
def close_cases(cases: QuerySet[Case], status: CaseStatus, *, now: datetime) -> list[Case]:
    """Close those that are open, tell each reporter once, and return them."""
    closed = list(locked(cases.filter(status=CaseStatus.OPEN)).order_by("id"))
    Case.objects.filter(id__in=[each.id for each in closed]).update(status=status, closed_at=now)
    one, several = notices.UPHELD, notices.SEVERAL_UPHELD
    if status == CaseStatus.DISMISSED:
        one, several = notices.DISMISSED, notices.SEVERAL_DISMISSED
    reports = Report.objects.filter(case__in=closed, reporter__closed_at=None)
    told = reports.values_list("reporter_id", "case__title", "case__path")
    notify_once_each(told, one, several, list_path="/console/notices/", now=now)
    return closed
