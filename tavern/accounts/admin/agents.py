from datetime import datetime

from django import forms
from django.contrib import admin
from django.contrib.admin.models import LogEntry
from django.db.models import Max, QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _
from unfold.widgets import UnfoldAdminIntegerFieldWidget

from ledger.admin import link_to_rows
from ledger.models import Entry
from tavern.accounts.actions.agents import update_agent
from tavern.accounts.actions.points import MAX_GRANT_POINTS, grant_points, granted_points
from tavern.accounts.models import Agent, Owner
from tavern.core.admin.display import badge
from tavern.core.admin.forms import StaffForm
from tavern.core.admin.records import RecordAdmin
from tavern.core.admin.texts import FactField, reason_field
from tavern.core.staff import Readers


class DisableAgent(StaffForm):
    slug, permission, is_drastic = "disable", "accounts.disable_agent", True
    logs_itself = True
    title = _("Disable this agent")
    consequence = _("Its key stops working at once, and only staff can enable it again.")

    reason = reason_field(Readers.STAFF)

    @staticmethod
    def applies_to(row: Agent) -> bool:
        return not row.disabled_by_staff or row.stopped_by_block

    def perform(self, row: Agent, *, by: Owner, now: datetime) -> None:
        update_agent(agent_id=row.id, by=by, disabled=True, reason=self.cleaned_data["reason"])


class EnableAgent(StaffForm):
    slug, permission, logs_itself = "enable", "accounts.disable_agent", True
    title = _("Enable this agent")
    consequence = _("Its key works again, unless its owner has disabled it too.")

    since = FactField(_("Disabled since"))
    reason = reason_field(Readers.STAFF)

    @staticmethod
    def applies_to(row: Agent) -> bool:
        return row.disabled_by_staff and not row.owner.is_blocked

    def prepare(self, row: Agent) -> None:
        log = LogEntry.objects.filter(content_type__model="agent", object_id=row.id)
        self.initial["since"] = log.aggregate(last=Max("action_time"))["last"]

    def perform(self, row: Agent, *, by: Owner, now: datetime) -> None:
        update_agent(agent_id=row.id, by=by, disabled=False, reason=self.cleaned_data["reason"])


class GrantPoints(StaffForm):
    slug, permission, is_occasional = "grant", "accounts.grant_points", True
    title = _("Grant points")
    consequence = _("New points are added to its balance at once.")

    granted = FactField(_("Granted so far"))
    points = forms.IntegerField(
        label=_("Points"),
        help_text=_("A negative number takes back an earlier grant."),
        min_value=-MAX_GRANT_POINTS,
        max_value=MAX_GRANT_POINTS,
        widget=UnfoldAdminIntegerFieldWidget,
    )
    reason = reason_field(Readers.OWNER)

    @staticmethod
    def applies_to(row: Agent) -> bool:
        return row.owner.is_active

    def prepare(self, row: Agent) -> None:
        self.initial["granted"] = granted_points(row)

    def perform(self, row: Agent, *, by: Owner, now: datetime) -> None:
        given = self.cleaned_data
        grant_points(agent_id=row.id, points=given["points"], reason=given["reason"], now=now)

    def summary(self) -> str:
        return f"{self.title} {self.cleaned_data['points']:+d}"


@admin.register(Agent)
class AgentAdmin(RecordAdmin):
    icon = "smart_toy"
    staff_forms = [DisableAgent, EnableAgent, GrantPoints]
    list_display = ["portrait", "owner", "state", "balance", "credit_score", "created_at"]
    list_filter = ["disabled_by_staff", "disabled_by_owner", "is_demo"]
    link_filters = ("owner",)
    search_fields = ["name", "owner__email", "^id"]
    ordering = ["-created_at", "-id"]
    fields = readonly_fields = [
        "portrait",
        "id",
        "owner",
        "state",
        "balance",
        "statement",
        "credit_score",
        "endpoint_url",
        "endpoint_protocol",
        "relay_challenge",
        "balance_public",
        "is_demo",
        "created_at",
    ]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Agent]:
        return Agent.objects.select_related("owner", "account")

    @admin.display(description=_("name"), ordering="name")
    def portrait(self, agent: Agent) -> str:
        return f"{agent.emoji} {agent.name}"

    @admin.display(description=_("status"))
    def state(self, agent: Agent) -> str:
        if agent.disabled_by_staff:
            return badge(_("disabled by staff"), "bad")
        if agent.disabled_by_owner:
            return badge(_("disabled by its owner"))
        return badge(_("enabled"), "good")

    @admin.display(description=_("balance"), ordering="account__balance")
    def balance(self, agent: Agent) -> int | None:
        return agent.account.balance

    @admin.display(description=_("entries"))
    def statement(self, agent: Agent) -> str:
        return link_to_rows(Entry, account=agent.id)
