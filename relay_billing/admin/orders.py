from datetime import datetime
from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import Q, QuerySet
from django.http import HttpRequest
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from unfold.widgets import UnfoldAdminRadioSelectWidget

from ledger.admin import link_to_rows
from ledger.models import Entry
from relay_billing.actions.calls import poll_now
from relay_billing.actions.results import reconcile_order
from relay_billing.admin.base import SupplierMarketAdmin, money
from relay_billing.admin.timeline import order_story
from relay_billing.models import Order
from relay_billing.models.orders import UNLISTED_FIELDS
from relay_billing.rules.money import with_sign
from relay_billing.rules.states import valid_results
from relay_billing.vocabulary import Billing, ResultStatus, Source, Status
from tavern.accounts.models import Owner
from tavern.core.admin.display import Tone, badge
from tavern.core.admin.forms import StaffForm
from tavern.core.admin.queues import Queue
from tavern.core.admin.texts import reason_field
from tavern.core.outbound.call_log import calls_to
from tavern.core.staff import Readers

CALLS_SHOWN = 10
TONES: dict[str, Tone] = {Status.COMPLETED: "good", Status.UNKNOWN: "bad"}


def _findings(order: Order) -> dict[ResultStatus, Any]:
    """Each outcome, with what it would do to this order's fee."""
    fee = with_sign(order.fee_cents)
    findings: dict[ResultStatus, Any] = {
        ResultStatus.COMPLETED: _("It was completed: there is no fee"),
        ResultStatus.ACCEPTED: _("It was accepted and is under way: let it run on"),
        ResultStatus.FAILED: _("It was not done: charge nothing"),
    }
    if order.fee_cents:
        findings[ResultStatus.COMPLETED] = _("It was completed: charge the fee of %s") % fee
    if order.fee_cents and order.billing == Billing.ON_ACCEPT:
        findings[ResultStatus.ACCEPTED] = (
            _("It was accepted and is under way: charge the fee of %s, and let it run on") % fee
        )
    return findings


class OnUnknownOrder(StaffForm):
    permission = "relay_billing.reconcile_order"

    @staticmethod
    def applies_to(row: Order) -> bool:
        return row.status == Status.UNKNOWN


class Reconcile(OnUnknownOrder):
    slug = "reconcile"
    title = _("Reconcile this order")
    consequence = _("It goes on as if the supplier had answered so. This cannot be undone.")

    outcome = forms.ChoiceField(label=_("What happened"), widget=UnfoldAdminRadioSelectWidget)
    reason = reason_field(Readers.SUPPLIER_AND_USER)
    field_order = ["outcome"]

    def prepare(self, row: Order) -> None:
        valid = valid_results(row.mode, Source.STAFF)
        field: Any = self.fields["outcome"]
        field.choices = [
            (status.value, words) for status, words in _findings(row).items() if status in valid
        ]

    def perform(self, row: Order, *, by: Owner, now: datetime) -> None:
        outcome, note = self.cleaned_data["outcome"], self.cleaned_data["reason"]
        reconcile_order(order_id=row.id, outcome=outcome, note=note, by=by, now=now)


class PollNow(OnUnknownOrder):
    slug, is_occasional = "poll", True
    title = _("Poll now")
    consequence = _(
        "The supplier is asked once what became of this order, and a valid answer settles it. "
        "Reload the order in a moment: its calls show what came back."
    )

    reason = reason_field(Readers.STAFF)

    def perform(self, row: Order, *, by: Owner, now: datetime) -> None:
        poll_now(order_id=row.id, by=by, now=now, reason=self.cleaned_data["reason"])


@admin.register(Order)
class OrderAdmin(SupplierMarketAdmin):
    icon = "event_available"
    staff_forms = [Reconcile, PollNow]
    queues = [
        Queue(
            "unknown",
            _("Orders to reconcile"),
            Q(status=Status.UNKNOWN),
            "sent_at",
            permission=Reconcile.permission,
        )
    ]
    story_template = "admin/relay_billing/order_story.html"
    list_display = ["__str__", "state", "supplier", "amount", "fee", "created_at"]
    list_filter = ["status", "mode", "billing", "test"]
    link_filters = ("supplier", "user")
    search_fields = ["title", "supplier__name", "user__email", "^id"]
    ordering = ["-created_at", "-id"]
    fields = ["state", "id", "supplier", "contact", "user", "agent", "movements"]
    readonly_fields = ["state", "contact", "movements"]

    amount = money("deal_cents", _("deal price"))
    fee = money("fee_cents", _("fee"))

    def get_queryset(self, request: HttpRequest) -> QuerySet[Order]:
        return Order.objects.select_related("supplier").defer(*UNLISTED_FIELDS)

    def get_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        return [*self.fields, "erased_at"] if obj and obj.erased_at else self.fields

    def story(self, row: Order) -> dict[str, Any]:
        calls = calls_to(row.supplier_id, timezone.now()).filter(order_id=row.id)[:CALLS_SHOWN]
        return order_story(row) | {"calls": calls, "calls_shown": CALLS_SHOWN}

    @admin.display(description=_("status"), ordering="status")
    def state(self, order: Order) -> str:
        tone = TONES.get(order.status, "busy" if order.is_open else "plain")
        return badge(order.get_status_display(), tone)

    @admin.display(description=_("contact email"))
    def contact(self, order: Order) -> str:
        return order.supplier.contact_email

    @admin.display(description=_("entries"))
    def movements(self, order: Order) -> str:
        return link_to_rows(Entry, subject_id=order.id)
