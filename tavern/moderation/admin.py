from datetime import datetime
from typing import Any

from django.contrib import admin
from django.db.models import Count, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Substr
from django.http import HttpRequest
from django.utils.html import format_html, format_html_join
from django.utils.text import Truncator
from django.utils.translation import gettext_lazy as _

from tavern.accounts.models import Owner
from tavern.core.admin.display import Tone, badge
from tavern.core.admin.forms import BulkForm
from tavern.core.admin.queues import Queue
from tavern.core.admin.records import RecordAdmin
from tavern.core.admin.texts import reason_field
from tavern.core.staff import Readers
from tavern.moderation.actions import close_cases
from tavern.moderation.models import Case, CaseStatus, Report, SubjectKind
from tavern.moderation.subjects import REPORTABLE

EXCERPT, REPORTS_SHOWN = 60, 50
TONES: dict[str, Tone] = {CaseStatus.OPEN: "busy", CaseStatus.UPHELD: "good"}


class _Close(BulkForm):
    permission, eligible = "moderation.dismiss_case", Q(status=CaseStatus.OPEN)
    status: CaseStatus

    reason = reason_field(Readers.STAFF)

    def perform_many(self, rows: QuerySet[Case], *, now: datetime) -> list[Case]:
        return close_cases(rows, self.status, now=now)


class Dismiss(_Close):
    slug, status = "dismiss", CaseStatus.DISMISSED
    title = _("Dismiss")
    consequence = _(
        "What was reported stays. The reporters are told that staff saw no need to act."
    )


class MarkActedOn(_Close):
    slug, status, is_occasional = "acted-on", CaseStatus.UPHELD, True
    title = _("Close as acted on")
    consequence = _(
        "Use this if you put it right some other way. It takes nothing down, and the reporters "
        "are told that staff acted."
    )


@admin.register(Case)
class CaseAdmin(RecordAdmin):
    icon = "flag"
    staff_forms = [Dismiss, MarkActedOn]
    queues = [Queue("open", _("Reports"), Dismiss.eligible, permission=Dismiss.permission)]
    story_template = "admin/moderation/case_story.html"
    list_display = ["title", "kind", "reporters", "excerpt", "subject_owner", "state", "created_at"]
    list_filter = ["status", "kind"]
    search_fields = ["title", "subject_owner__email", "^subject_id"]
    ordering = ["-created_at", "-id"]
    fields = readonly_fields = [
        *("subject", "kind", "subject_owner", "reporters", "state", "created_at", "closed_at")
    ]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Case]:
        reports = Report.objects.filter(case=OuterRef("pk"))
        openings = reports.order_by("created_at").values(text=Substr("reason", 1, EXCERPT + 1))
        return Case.objects.select_related("subject_owner").annotate(
            owners=Subquery(reports.values("case").annotate(n=Count("id")).values("n")),
            first_reason=Subquery(openings[:1]),
        )

    def get_list_display(self, request: HttpRequest) -> list[Any]:
        @admin.display(description=_("remedies"))
        def remedies(case: Case) -> str:
            link = '<a class="text-link whitespace-nowrap" href="{1}">{0}</a>'
            return format_html_join(" · ", link, _remedies(case, request)) or "-"

        return [*self.list_display[:4], remedies, *self.list_display[4:]]

    def buttons(self, request: HttpRequest, row: Case) -> list[tuple[Any, str, str]]:
        drastic = [(title, url, "danger") for title, url in _remedies(row, request)]
        return [*drastic, *super().buttons(request, row)]

    def story(self, row: Case) -> dict[str, Any]:
        reports = row.reports.select_related("reporter").order_by("created_at")
        return {"reports": reports[:REPORTS_SHOWN], "report_count": vars(row)["owners"]}

    @admin.display(description=_("what was reported"))
    def subject(self, case: Case) -> str:
        pages: Any = admin.site.get_model_admin(REPORTABLE[case.kind].model)
        return format_html(
            '<a class="text-link" href="{}">{}</a> · <a class="text-link" href="{}">{}</a>',
            *(pages.page_url("change", case.subject_id), case.title, case.path, _("Public page")),
        )

    @admin.display(description=_("owners reporting"), ordering="owners")
    def reporters(self, case: Case) -> int:
        return int(vars(case)["owners"])

    @admin.display(description=_("first reason"))
    def excerpt(self, case: Case) -> str:
        return Truncator(vars(case)["first_reason"]).chars(EXCERPT)

    @admin.display(description=_("status"), ordering="status")
    def state(self, case: Case) -> str:
        return badge(case.get_status_display(), TONES.get(case.status, "plain"))


def _remedies(case: Case, request: HttpRequest) -> list[tuple[Any, str]]:
    """The title and address of each form that would answer the case, if its reader may use it."""
    if case.status != CaseStatus.OPEN:
        return []
    reportable = REPORTABLE[case.kind]
    wanted = [(reportable.model, reportable.remedy, case.subject_id)]
    # The fault in a review may be the seller's reply, while its owner here is the customer.
    if case.kind != SubjectKind.REVIEW and not case.subject_owner.blocked_at:
        wanted.append((Owner, "block", case.subject_owner_id))
    found = []
    for model, slug, pk in wanted:
        pages: Any = admin.site.get_model_admin(model)
        found += [
            (form.title, pages.page_url(slug, pk))
            for form in getattr(pages, "staff_forms", ())
            if form.slug == slug and request.user.has_perm(form.permission)
        ]
    return found
