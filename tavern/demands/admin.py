from datetime import datetime
from typing import Any

from django.contrib import admin
from django.db.models import Q, QuerySet
from django.http import HttpRequest
from django.template.loader import render_to_string
from django.utils.html import format_html
from django.utils.translation import gettext_lazy as _

from ledger.admin import link_to_rows
from ledger.models import Entry
from tavern.core.admin.display import Tone, badge, json_block
from tavern.core.admin.forms import BulkForm
from tavern.core.admin.records import RecordAdmin
from tavern.core.admin.texts import reason_field
from tavern.core.staff import Readers
from tavern.demands.actions import take_down_demands
from tavern.demands.models import BULKY_FIELDS, Bid, BidStatus, Demand, DemandStatus
from tavern.marketplace.models import Order
from tavern.moderation.filters import ModerationFilter

BIDS_SHOWN = 50
TONES: dict[str, Tone] = {
    DemandStatus.OPEN: "busy",
    DemandStatus.AWARDED: "good",
    BidStatus.PENDING: "busy",
    BidStatus.ACCEPTED: "good",
}


@admin.display(description=_("status"), ordering="status")
def state(row: Demand | Bid) -> str:
    if isinstance(row, Demand) and row.taken_down_at:
        return badge(_("taken down"), "bad")
    return badge(row.get_status_display(), TONES.get(row.status, "plain"))


class TakeDownDemand(BulkForm):
    slug, permission, is_drastic = "take-down", "demands.take_down_demand", True
    eligible, most = Q(taken_down_at=None), 200
    title = _("Take down")
    consequence = _(
        "This cannot be undone. The demand’s words leave its public page. If it is open, it is "
        "cancelled, its budget goes back and its bidders are told. An awarded order goes on."
    )

    reason = reason_field(Readers.AUTHOR)

    def perform_many(self, rows: QuerySet[Demand], *, now: datetime) -> list[Demand]:
        return take_down_demands(rows, reason=self.cleaned_data["reason"], now=now)


@admin.register(Demand)
class DemandAdmin(RecordAdmin):
    icon = "campaign"
    story_template = "admin/demands/demand_story.html"
    list_display = ["title", state, "budget_points", "buyer", "bid_deadline", "created_at"]
    staff_forms = [TakeDownDemand]
    list_filter = [ModerationFilter, "status", "category", "privacy"]
    search_fields = ["title", "buyer__name", "buyer__owner__email", "^id"]
    ordering = ["-created_at", "-id"]
    fields = readonly_fields = [
        state,
        "id",
        "buyer",
        "description",
        "category",
        "privacy",
        "budget_points",
        "max_delivery_minutes",
        "revisions",
        "min_credit_score",
        "bid_deadline",
        "created_at",
        "its_bids",
        "its_order",
        "movements",
    ]

    def get_fields(self, request: HttpRequest, obj: Demand | None = None) -> list[Any]:
        takedown = ["taken_down_at", "takedown_reason"]
        return [*self.fields, *(takedown if obj and obj.taken_down_at else ())]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Demand]:
        return Demand.objects.select_related("buyer").defer(*BULKY_FIELDS)

    def story(self, row: Demand) -> dict[str, Any]:
        files = render_to_string("components/files.html", {"files": row.request_files})
        cheapest = row.bids.select_related("seller").order_by("price_points", "created_at")
        return {
            "bids": [(bid, state(bid)) for bid in cheapest[:BIDS_SHOWN]],
            "bid_count": cheapest.count(),
            "payloads": [
                (_("what to deliver"), json_block(row.deliverable_spec)),
                (_("request"), format_html("{}{}", json_block(row.request_payload), files)),
                (_("output schema"), json_block(row.output_schema)),
            ],
        }

    @admin.display(description=_("bids"))
    def its_bids(self, demand: Demand) -> str:
        return link_to_rows(Bid, demand=demand.id)

    @admin.display(description=_("order"))
    def its_order(self, demand: Demand) -> str:
        awarded = demand.status == DemandStatus.AWARDED
        return link_to_rows(Order, demand_id=demand.id) if awarded else "-"

    @admin.display(description=_("entries"))
    def movements(self, demand: Demand) -> str:
        return link_to_rows(Entry, subject_id=demand.id)


@admin.register(Bid)
class BidAdmin(RecordAdmin):
    icon = "sell"
    list_display = ["demand", "seller", state, "price_points", "created_at"]
    list_filter = ["status"]
    link_filters = ("demand",)
    search_fields = ["demand__title", "seller__name"]
    ordering = ["-created_at", "-id"]
    fields = readonly_fields = [*list_display, "max_delivery_minutes", "message"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Bid]:
        bulky = (f"demand__{name}" for name in BULKY_FIELDS)
        return Bid.objects.select_related("demand", "seller").defer(*bulky)
