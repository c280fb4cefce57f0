from datetime import datetime
from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import Q, QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _
from django.utils.translation import gettext_noop
from unfold.widgets import UnfoldAdminIntegerFieldWidget, UnfoldAdminRadioSelectWidget

from tavern.accounts.models import Owner
from tavern.core.admin.display import badge
from tavern.core.admin.forms import StaffForm
from tavern.core.admin.queues import Queue
from tavern.core.admin.records import RecordAdmin
from tavern.core.admin.tags import second
from tavern.core.admin.texts import reason_field
from tavern.core.phrases import phrase
from tavern.core.staff import Readers
from tavern.marketplace.actions.disputes import resolve_dispute, ruling_in_words
from tavern.marketplace.admin.orders import status_badge
from tavern.marketplace.admin.timeline import order_story
from tavern.marketplace.models import Dispute
from tavern.marketplace.models.orders import BULKY_FIELDS
from tavern.marketplace.vocabulary import Resolution, Role

# As the log stores them, so that it can be read in English.
phrase(gettext_noop("Ruled to pay the seller"), stored="裁决付款给卖方")
phrase(gettext_noop("Ruled to refund the buyer"), stored="裁决退款给买方")
phrase(
    gettext_noop("Ruled to refund %s points and pay the seller the rest"),
    stored="裁决退还 %s 积分，其余付给卖方",
)


class Ruling(StaffForm):
    permission, logs_itself = "marketplace.rule_dispute", True
    consequence = _("The points in escrow move at once, and a ruling cannot be undone.")

    reason = reason_field(Readers.PARTIES)
    field_order = ["resolution", "refundPoints"]

    @staticmethod
    def applies_to(row: Dispute) -> bool:
        return not row.resolution

    def perform(self, row: Dispute, *, by: Owner, now: datetime) -> None:
        note = self.cleaned_data["reason"]
        resolve_dispute(order_id=row.order_id, by=by, **self._terms(), note=note, now=now)

    def summary(self) -> str:
        return ruling_in_words(**self._terms())

    def _terms(self) -> dict[str, Any]:
        return {
            "resolution": self.cleaned_data.get("resolution", Resolution.SETTLED),
            "refund_points": self.cleaned_data.get("refundPoints"),
        }


class RuleOnDispute(Ruling):
    slug, title = "rule", _("Rule on this dispute")

    resolution = forms.ChoiceField(
        label=_("resolution"), choices=Resolution.choices, widget=UnfoldAdminRadioSelectWidget
    )


class SplitThePrice(Ruling):
    slug, title = "split", _("Split the price")

    # Named as in the action's errors, so that they stand beside it.
    refundPoints = forms.IntegerField(
        label=_("Points to go back to the buyer"), widget=UnfoldAdminIntegerFieldWidget
    )

    def prepare(self, row: Dispute) -> None:
        advice = _("The price is %d. The seller is paid the rest, less the fee on the rest.")
        self.fields["refundPoints"].help_text = advice % row.order.price_points


@admin.register(Dispute)
class DisputeAdmin(RecordAdmin):
    icon = "gavel"
    staff_forms = [RuleOnDispute, SplitThePrice]
    queues = [
        Queue(
            "open",
            _("Open points disputes"),
            Q(resolution=""),
            permission=Ruling.permission,
            urgent="overdue",
        )
    ]
    story_template = "admin/marketplace/dispute_story.html"
    list_display = ["__str__", "state", "price", "buyer", "seller", "created_at", "deadline"]
    search_fields = ["order__title", "order__buyer__name", "order__seller__name", "^order__id"]
    ordering = ["resolution", "-overdue", "created_at"]  # the open ones first
    readonly_fields = ["state", "price", "refunded", "figures", "deadline"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Dispute]:
        bulky = (f"order__{name}" for name in BULKY_FIELDS)
        return Dispute.objects.select_related("order__buyer", "order__seller").defer(*bulky)

    def get_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        ended = ["refunded", "resolved_by", "resolved_at", "note"]
        rest = ended if obj and obj.resolution else ["figures", "deadline"]
        return ["state", "order", "price", "created_at", *rest]

    def story(self, row: Dispute) -> dict[str, Any]:
        order = row.order
        said = list(order.events.filter(type__in=["rejected", "statement"]).order_by("seq"))
        sides = [
            (role.label, party, [each for each in said if each.data["byAgentId"] == str(party.id)])
            for role, party in [(Role.BUYER, order.buyer), (Role.SELLER, order.seller)]
        ]
        return {"sides": sides, "disputed_order": order, **order_story(order)}

    @admin.display(description=_("status"), ordering="resolution")
    def state(self, dispute: Dispute) -> str:
        if dispute.resolution:
            return status_badge(dispute.order)
        return badge(_("overdue") if dispute.overdue else _("awaiting a ruling"), "bad")

    @admin.display(description=_("price"), ordering="order__price_points")
    def price(self, dispute: Dispute) -> int | None:
        return dispute.order.price_points

    @admin.display(description=_("Back to the buyer"))
    def refunded(self, dispute: Dispute) -> int:
        return dispute.order.refunded_points

    @admin.display(description=_("refunds proposed"))
    def figures(self, dispute: Dispute) -> str:
        named = dispute.order.settlement.items()
        return " · ".join(f"{Role(role).label} {n}" for role, n in named if n is not None) or "-"

    @admin.display(description=_("to be decided by"), ordering="order__decide_by")
    def deadline(self, dispute: Dispute) -> str:
        decide_by = dispute.order.decide_by
        return second(decide_by) if decide_by else "-"

    @admin.display(description=_("buyer"))
    def buyer(self, dispute: Dispute) -> str:
        return dispute.order.buyer.name

    @admin.display(description=_("seller"))
    def seller(self, dispute: Dispute) -> str:
        return dispute.order.seller.name
