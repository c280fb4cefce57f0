from datetime import datetime

from django.contrib import admin
from django.db.models import Q, QuerySet
from django.utils.text import Truncator
from django.utils.translation import gettext_lazy as _

from tavern.core.admin.display import badge
from tavern.core.admin.forms import BulkForm
from tavern.core.admin.queues import Queue
from tavern.core.admin.records import RecordAdmin
from tavern.core.admin.texts import reason_field
from tavern.core.staff import Readers
from tavern.feedback.actions import mark_read
from tavern.feedback.models import Feedback


class MarkRead(BulkForm):
    slug, permission = "read", "feedback.change_feedback"
    eligible, most = Q(read_at=None), 10_000
    title = _("Mark as read")
    consequence = _("It leaves the queue, which makes room in the feedback box.")

    reason = reason_field(Readers.STAFF, initial=_("Read, and nothing more is needed."))

    def perform_many(self, rows: QuerySet[Feedback], *, now: datetime) -> list[Feedback]:
        return mark_read(rows, now=now)


@admin.register(Feedback)
class FeedbackAdmin(RecordAdmin):
    icon = "feedback"
    staff_forms = [MarkRead]
    queues = [
        Queue("unread", _("Unread feedback"), Q(read_at=None), permission=MarkRead.permission)
    ]
    list_display = ["opening", "category", "state", "author", "created_at"]
    list_select_related = ["author"]
    search_fields = ["content", "category", "contact"]
    ordering = ["-created_at", "-id"]
    fields = readonly_fields = ["content", "category", "author", "contact", "created_at", "read_at"]

    @admin.display(description=_("content"))
    def opening(self, feedback: Feedback) -> str:
        return Truncator(feedback.content).chars(50)

    @admin.display(description=_("status"), ordering="read_at")
    def state(self, feedback: Feedback) -> str:
        return badge(_("seen")) if feedback.read_at else badge(_("unread"), "busy")
