"""The admin's queue of rows that background work has put aside."""

from datetime import datetime
from typing import Any, cast

from django.apps import apps
from django.contrib import admin
from django.contrib.admin.models import CHANGE, LogEntry
from django.db import transaction
from django.db.models import Model, Q, QuerySet
from django.http import HttpRequest
from django.urls import reverse
from django.utils import timezone
from django.utils.html import format_html_join
from django.utils.text import Truncator
from django.utils.translation import gettext_lazy as _

from tavern.accounts.models import Owner
from tavern.core.admin.forms import StaffForm
from tavern.core.admin.queues import Queue
from tavern.core.admin.records import RecordAdmin
from tavern.core.admin.texts import reason_field
from tavern.core.jobs.failures import FailedJob, retry_now
from tavern.core.staff import Readers

# By a job's dotted name or its module's. Any other job is shown by its name.
LABELS = {
    "tavern.marketplace.actions.settlement": _("deadlines of points orders"),
    "tavern.negotiation.actions": _("deadlines of points orders"),
    "tavern.marketplace.tasks": _("calls to sellers"),
    "tavern.demands.actions": _("demands to close"),
    "tavern.files.actions.removing": _("files to delete"),
    "tavern.closing.bookings": _("bookings to erase"),
    "tavern.trust.credit": _("credit scores"),
    "tavern.trust.owner_records": _("credit scores"),
    "tavern.trust.deadlines": _("deadlines of points disputes"),
    "tavern.notices.mailing": _("notices to mail"),
    "relay_billing.actions.endings": _("deadlines of supplier orders"),
    "relay_billing.notices.orders": _("reminders"),
    "relay_billing.tasks": _("calls to suppliers"),
    "relay_billing.tasks.call_bot": _("messages to group bots"),
    "relay_billing.actions.alerts": _("balance alerts"),
    "relay_billing.actions.quality": _("quality figures"),
    "relay_billing.actions.topups": _("online top-ups"),
}


class RetryNow(StaffForm):
    slug, permission = "retry", "core.change_failedjob"
    title = _("Retry now")
    consequence = _(
        "The next sweep tries it again. An order or a choice that may have reached its supplier "
        "is not sent twice."
    )

    reason = reason_field(Readers.STAFF, initial=_("The cause has been put right."))

    @staticmethod
    def applies_to(row: FailedJob | None) -> bool:
        return row is not None  # it is deleted the moment that it succeeds

    def perform(self, row: FailedJob, *, by: Owner, now: datetime) -> None:
        retry_now(FailedJob.objects.filter(id=row.id), now=now)


@admin.register(FailedJob)
class FailedJobAdmin(RecordAdmin):
    icon = "sync_problem"
    staff_forms = [RetryNow]
    actions = ["retry_many"]
    queues = [
        Queue("failed", _("Background work that failed"), Q(), permission=RetryNow.permission)
    ]
    list_display = ["work", "row_id", "opening", "tries", "retry_at"]
    search_fields = ["job", "error", "^row_id"]
    ordering = ["created_at", "id"]
    fields = readonly_fields = [
        *("work", "job", "row_id", "records", "error", "tries", "retry_at", "created_at")
    ]

    def has_retry_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm(RetryNow.permission)

    @admin.action(description=RetryNow.title, permissions=["retry"])
    @transaction.atomic
    def retry_many(self, request: HttpRequest, rows: QuerySet[FailedJob]) -> None:
        staff_id = cast(Owner, request.user).pk
        LogEntry.objects.log_actions(staff_id, rows, CHANGE, str(RetryNow.title))
        count = retry_now(rows, now=timezone.now())
        self.message_user(request, _("To be tried at the next sweep: %s") % count, "success")

    @admin.display(description=_("Background work"), ordering="job")
    def work(self, failure: FailedJob) -> str:
        job = failure.job
        return str(LABELS.get(job) or LABELS.get(job.rpartition(".")[0]) or job)

    @admin.display(description=_("error"))
    def opening(self, failure: FailedJob) -> str:
        return Truncator(failure.error).chars(80)

    @admin.display(description=_("related records"))
    def records(self, failure: FailedJob) -> str:
        """The row's own page, or if it has none, the pages of the rows that it refers to."""
        model = apps.get_model(failure.row_model)
        targets: list[tuple[Any, object]] = [(model, failure.row_id)]
        if not admin.site.is_registered(model):
            keys = {
                each.attname: each.related_model for each in model._meta.fields if each.is_relation
            }
            # Only the keys are read, as loading the row may be the very thing that fails.
            row = model._default_manager.filter(pk=failure.row_id).values(*keys).first() or {}
            targets = [(keys[name], row[name]) for name in keys if row.get(name)]
        links = [_link(*target) for target in targets if admin.site.is_registered(target[0])]
        return format_html_join(" · ", '<a class="text-link" href="{}">{}</a>', links) or "-"


def _link(model: type[Model], pk: object) -> tuple[str, object]:
    meta = model._meta
    return reverse(f"admin:{meta.app_label}_{meta.model_name}_change", args=[pk]), meta.verbose_name
