"""Closing an account: ending what it left open in both markets, and then erasing it."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.db import transaction
from django.db.models import Q, QuerySet

from relay_billing import models as supplier_market
from relay_billing.actions import ordering
from relay_billing.actions.endings import can_be_called_off
from relay_billing.actions.members import end_memberships
from relay_billing.models.orders import BULKY_FIELDS
from relay_billing.rules import states
from relay_billing.vocabulary import SupplierStatus
from tavern.accounts.actions.owners import deactivate_owner
from tavern.accounts.models import Agent, Owner
from tavern.closing.bookings import erase_latest_bookings, mark_bookings
from tavern.closing.erasure import erase_owner, lock_suppliers
from tavern.closing.errors import AnswersAwaited, MoreToEnd, SuppliersStillOpen
from tavern.core.db.locks import locked
from tavern.core.text import sha256
from tavern.demands import actions as demands
from tavern.demands.models import BULKY_FIELDS as DEMAND_BULK
from tavern.demands.models import Bid, BidStatus, Demand, DemandStatus
from tavern.files.actions.removing import expire_unattached_files
from tavern.marketplace import rules
from tavern.marketplace.actions import disputes, settlement
from tavern.marketplace.models import Order
from tavern.marketplace.queries.owned import orders_of_owner
from tavern.marketplace.vocabulary import Role, Status
from tavern.trust.owner_records import note_stale


@dataclass(frozen=True)
class LooseEnds:
    """What others still count on. Closing ends it all, but must wait for the first two."""

    suppliers: list[supplier_market.Supplier]
    unanswered: list[supplier_market.Order]
    bookings: list[supplier_market.Order]
    demands: list[Demand]
    bids: list[Bid]
    # Each with the owner's agent that may call it off. The others run to their deadlines.
    orders: list[tuple[Order, Agent]]

    @property
    def marks(self) -> set[str]:
        rows = [*self.bookings, *self.demands, *self.bids, *(order for order, _by in self.orders)]
        return {sha256(str(row.pk))[:8] for row in rows}


def loose_ends(owner: Owner, now: datetime) -> LooseEnds:
    bookings = list(_open_bookings(owner).select_related("supplier"))
    taking_bids = _demands(owner, now)
    return LooseEnds(
        suppliers=list(
            owner.suppliers.exclude(status=SupplierStatus.CLOSED).order_by("created_at")
        ),
        unanswered=[each for each in bookings if not can_be_called_off(each, now)],
        bookings=[each for each in bookings if can_be_called_off(each, now)],
        demands=list(taking_bids.filter(buyer__owner=owner).select_related("buyer")),
        bids=list(
            Bid.objects.filter(
                seller__owner=owner,
                status=BidStatus.PENDING,
                demand__in=taking_bids.exclude(buyer__owner=owner).values("id"),
            )
            .select_related("seller", "demand")
            .defer(*(f"demand__{name}" for name in DEMAND_BULK))
        ),
        orders=[
            (order, party)
            for order in _orders_that_can_fail(owner)
            if (party := _who_may_call_off(order, owner, now))
        ],
    )


@transaction.atomic
def close_account(*, owner: Owner, now: datetime, seen: set[str] | None = None) -> None:
    """End the owner's access and what it left open, unless there is more than it has `seen`.

    The books and the orders keep every row, and lose what names the person.
    """
    deactivate_owner(owner=owner)  # first, so that its agents start nothing more
    owner.refresh_from_db()
    if owner.closed_at:
        return  # by a request that was sent at the same time
    # All are locked before any money moves, as an account is never locked before an order.
    to_end: list[QuerySet[Any]] = [
        demands.lock_demands(_demands(owner, now)),
        locked(_orders_that_can_fail(owner)),
        locked(_open_bookings(owner)),
    ]
    for rows in to_end:
        list(rows.values_list("id"))
    ends = loose_ends(owner, now)
    if ends.suppliers:
        raise SuppliersStillOpen
    if ends.unanswered:
        raise AnswersAwaited
    if seen is not None and not ends.marks <= seen:
        raise MoreToEnd
    mark_bookings(owner, now)
    expire_unattached_files(owner, now=now)
    lock_suppliers(owner)
    for bid in ends.bids:
        demands.withdraw_bid(demand_id=bid.demand_id, bid_id=bid.id, seller=bid.seller, now=now)
    for demand in ends.demands:
        demands.cancel_demand(demand_id=demand.id, buyer=demand.buyer, now=now)
    for order, party in ends.orders:
        is_talk = order.status == Status.NEGOTIATING
        call_off = disputes.reject_order if is_talk else settlement.cancel_order
        call_off(order_id=order.id, party=party, now=now, by_owner=True)
    for booking in ends.bookings:
        if now < booking.expires_at:  # or else the next sweep expires it
            ordering.cancel_order(order_id=booking.id, buyer=owner, now=now)
    end_memberships(owner, now)
    erase_latest_bookings(owner, now)
    note_stale(owner.id)  # a later account with its address now inherits its record
    erase_owner(owner, now)


def _open_bookings(owner: Owner) -> QuerySet[supplier_market.Order]:
    return owner.bookings.real().filter(status__in=states.OPEN).defer(*BULKY_FIELDS).order_by("id")


def _demands(owner: Owner, now: datetime) -> QuerySet[Demand]:
    """Those taking bids that the owner's agents posted or bid on."""
    bid_on = Bid.objects.filter(seller__owner=owner, status=BidStatus.PENDING).values("demand")
    return (
        Demand.objects.filter(
            Q(buyer__in=owner.agents.all()) | Q(id__in=bid_on),
            status=DemandStatus.OPEN,
            bid_deadline__gt=now,
        )
        .defer(*DEMAND_BULK)
        .order_by("id")
    )


def _orders_that_can_fail(owner: Owner) -> QuerySet[Order]:
    return orders_of_owner(owner).filter(status__in=rules.CAN_FAIL).order_by("id")


def _who_may_call_off(order: Order, owner: Owner, now: datetime) -> Agent | None:
    for role, party in ((Role.BUYER, order.buyer), (Role.SELLER, order.seller)):
        may = order.status == Status.NEGOTIATING or order.cancellation_by(role, now)
        if may and party.owner_id == owner.id:
            return party
    return None
