from typing import Any

from django.contrib import admin
from django.contrib.admin.models import LogEntry
from django.http import HttpRequest
from django.utils.text import Truncator
from django.utils.translation import gettext_lazy as _

from tavern.core.admin.log_words import entry_in_words, subject_in_words
from tavern.core.admin.records import RecordAdmin


@admin.register(LogEntry)
class StaffLogAdmin(RecordAdmin):
    """What staff did, and why: here, or through the API."""

    icon = "history"
    list_display = ["action_time", "user", "subject", "deed"]
    list_select_related = ["user"]
    search_fields = ["user__email", "object_repr", "change_message"]
    ordering = ["-id"]  # as they were written: no index has their times
    fields = ["action_time", "user", "content_type", "object_repr", "object_id", "change_message"]

    def get_object(self, request: HttpRequest, *key: Any) -> LogEntry | None:
        entry: LogEntry | None = super().get_object(request, *key)
        if entry:  # the page's title quotes it too
            entry.object_repr, entry.change_message = subject_in_words(entry), entry_in_words(entry)
        return entry

    @admin.display(description=_("what and why"))
    def deed(self, entry: LogEntry) -> str:
        return Truncator(entry_in_words(entry)).chars(80)

    @admin.display(description=_("about"), ordering="object_repr")
    def subject(self, entry: LogEntry) -> str:
        return subject_in_words(entry)
