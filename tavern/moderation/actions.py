"""Filing reports and closing them. A case is locked last, and its reports change under its lock."""

from collections.abc import Collection
from datetime import datetime
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet

from tavern.core.db.locks import locked
from tavern.moderation import notices
from tavern.moderation.models import Case, CaseStatus, Report, SubjectKind
from tavern.notices.actions import notify_once_each


def uphold_reports(kind: SubjectKind, subject_ids: Collection[UUID], *, now: datetime) -> None:
    """Call this last in the transaction that takes these down or stops them."""
    _close(Case.objects.filter(kind=kind, subject_id__in=subject_ids), CaseStatus.UPHELD, now)


def uphold_reports_against(owner_id: UUID, *, now: datetime) -> None:
    """For a block. That hides no review, so the reports on the owner's reviews go on waiting."""
    cases = Case.objects.filter(subject_owner=owner_id).exclude(kind=SubjectKind.REVIEW)
    _close(cases, CaseStatus.UPHELD, now)


@transaction.atomic
def dismiss_reports(cases: QuerySet[Case], *, now: datetime) -> None:
    _close(cases, CaseStatus.DISMISSED, now)


def _close(cases: QuerySet[Case], status: CaseStatus, now: datetime) -> None:
    waiting = locked(cases.filter(status=CaseStatus.OPEN)).order_by("id")
    ids = list(waiting.values_list("id", flat=True))
    Case.objects.filter(id__in=ids).update(status=status, closed_at=now)
    reports: Any = Report.objects.filter(case__in=ids)
    one, several = {
        CaseStatus.UPHELD: (notices.UPHELD, notices.SEVERAL_UPHELD),
        CaseStatus.DISMISSED: (notices.DISMISSED, notices.SEVERAL_DISMISSED),
    }[status]
    told = reports.values_list("reporter_id", "case__title", "case__path")
    notify_once_each(told, one, several, list_path="/console/notices/", now=now)
