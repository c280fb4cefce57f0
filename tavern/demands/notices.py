"""What a demand's owner and its bidders are told of a takedown."""

from datetime import datetime

from django.db.models import QuerySet
from django.utils.translation import gettext_noop as _

from tavern.demands.models import Bid, Demand
from tavern.marketplace.notices import TAKEDOWNS
from tavern.notices.actions import notify_once_each
from tavern.notices.kinds import Kind

TAKEN_DOWN = Kind(
    "demand_taken_down",
    TAKEDOWNS,
    _("Staff took down your demand: %(title)s"),
    _("Any budget that was still frozen is back. An order that was already awarded goes on."),
)
SEVERAL_TAKEN_DOWN = Kind(
    "demands_taken_down", TAKEDOWNS, _("Staff took down %(count)s of your demands"), TAKEN_DOWN.text
)
BID_VOID = Kind(
    "bid_void",
    TAKEDOWNS,
    _("Staff took down a demand that you bid on: %(title)s"),
    _("No bid can win now. This costs you no points and no credit."),
)
BIDS_VOID = Kind(
    "bids_void",
    TAKEDOWNS,
    _("Staff took down the demands behind %(count)s of your bids"),
    BID_VOID.text,
)


def tell_of_takedown(demands: list[Demand], *, reason: str, now: datetime) -> None:
    told = [(each.buyer.owner_id, each.title, f"/demands/{each.id}/") for each in demands]
    notify_once_each(
        told, TAKEN_DOWN, SEVERAL_TAKEN_DOWN, list_path="/console/demands/", now=now, quote=reason
    )


def tell_bidders(bids: QuerySet[Bid], *, now: datetime) -> None:
    rows = bids.values_list("seller__owner", "demand__title", "demand")
    told = [(owner_id, title, f"/demands/{demand_id}/") for owner_id, title, demand_id in rows]
    notify_once_each(told, BID_VOID, BIDS_VOID, list_path="/demands/", now=now)
