from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from tavern.moderation.models import Case, CaseStatus


class ModerationFilter(admin.SimpleListFilter):
    """For the admin's list of something that can be reported and taken down."""

    title = _("reports and takedowns")
    parameter_name = "moderation"
    down_since = "taken_down_at"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, Any]]:
        return [("reported", _("reported")), ("down", _("taken down"))]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        if self.value() == "reported":
            waiting = Case.objects.filter(status=CaseStatus.OPEN)
            return queryset.filter(pk__in=waiting.values("subject_id"))
        if self.value() == "down":
            return queryset.exclude(**{self.down_since: None})
        return queryset
