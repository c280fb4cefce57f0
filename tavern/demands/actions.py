"""Posting a demand, bidding on it, and its ends: award, cancellation, takedown and expiry."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any
from uuid import UUID, uuid4

from django.db import transaction
from django.db.models import QuerySet

from ledger.posting import Subject
from tavern.accounts import shuns
from tavern.accounts.actions.agents import hold_working
from tavern.accounts.models import Agent
from tavern.core.db.locks import locked
from tavern.core.errors import Forbidden, InvalidBody
from tavern.core.jobs import background
from tavern.core.payloads import jsontext
from tavern.core.payloads.schemas import schema_text
from tavern.core.text import searchable
from tavern.demands import errors, notices
from tavern.demands.models import (
    BULKY_FIELDS,
    LONGEST_BIDDING,
    Bid,
    BidStatus,
    Demand,
    DemandStatus,
)
from tavern.demands.queries import view_of
from tavern.files.actions import attaching
from tavern.inbox.actions import post_to_inboxes
from tavern.inbox.models import InboxItem
from tavern.marketplace.actions import escrow, ordering
from tavern.marketplace.actions.edits import OrderEdit
from tavern.marketplace.models import Order
from tavern.marketplace.vocabulary import Privacy, Status
from tavern.moderation.actions import uphold_reports
from tavern.moderation.models import SubjectKind
from tavern.search.indexing import note_changed


@transaction.atomic
def post_demand(
    *,
    buyer: Agent,
    category: str,
    title: str,
    description: str,
    deliverable_spec: Any,
    request_payload: Any,
    budget_points: int,
    max_delivery_minutes: int,
    bid_deadline: datetime,
    now: datetime,
    request_files: Sequence[UUID] = (),
    output_schema: Any = None,
    revisions: int = 0,
    min_credit_score: int | None = None,
    privacy: str = Privacy.PUBLIC,
) -> Demand:
    """Open a demand, with its budget frozen."""
    if not now < bid_deadline <= now + LONGEST_BIDDING:
        message = f"The deadline must be in the future, at most {LONGEST_BIDDING.days} days away."
        raise InvalidBody.at("bidDeadline", code="range", message=message)
    hold_working(buyer)
    demand_id, files = uuid4(), ordering.lock_request_files(request_files, buyer)
    demand = Demand.objects.create(
        id=demand_id,
        buyer=buyer,
        category=category,
        title=title,
        folded_title=searchable(title),
        description=description,
        deliverable_spec=jsontext.dump(deliverable_spec),
        request_payload=jsontext.dump(request_payload),
        request_file_ids=attaching.attach(files, demand_id),
        output_schema=schema_text(output_schema),
        checks_formats=True,
        budget_points=budget_points,
        max_delivery_minutes=max_delivery_minutes,
        revisions=revisions,
        min_credit_score=min_credit_score,
        privacy=privacy,
        bid_deadline=bid_deadline,
        created_at=now,
    )
    escrow.freeze(Subject("demand", demand.id), buyer_id=buyer.id, points=budget_points, now=now)
    note_changed("demand", [demand.id])
    return demand


@transaction.atomic
def place_bid(
    *,
    demand_id: UUID,
    seller: Agent,
    price_points: int,
    now: datetime,
    max_delivery_minutes: int | None = None,
    message: str = "",
) -> Bid:
    """Bid on a demand. Having a confidential one's id is the invitation."""
    hold_working(seller)
    demand = _lock_demand(demand_id)
    if demand.buyer_id == seller.id:
        raise errors.SelfBid
    _require_open(demand, now)
    if not demand.buyer.owner.is_active:
        raise errors.DemandNotOpen("This demand's account is closed, so nobody could award it.")
    shuns.require_welcome(seller, host=demand.buyer)
    if demand.bids.filter(seller=seller).exists():
        raise errors.BidExists
    # Credit first, or one who may not bid could find a confidential budget by trying prices.
    if seller.credit_score < (demand.min_credit_score or 0):
        raise errors.BidBelowMinCredit
    if price_points > demand.budget_points:
        raise errors.BidExceedsBudget
    post_to_inboxes([_item(demand, "bid", demand.buyer_id, now)])
    return demand.bids.create(
        seller=seller,
        price_points=price_points,
        max_delivery_minutes=max_delivery_minutes or demand.max_delivery_minutes,
        message=message,
        created_at=now,
    )


@transaction.atomic
def withdraw_bid(*, demand_id: UUID, bid_id: UUID, seller: Agent, now: datetime) -> Bid:
    demand = view_of(_lock_demand(demand_id), seller).demand
    bid = demand.bids.filter(id=bid_id).first()
    if bid is None:
        raise errors.BidNotFound
    if bid.seller_id != seller.id:
        raise Forbidden("Only its bidder may withdraw a bid.")
    _require_open(demand, now)
    if bid.status != BidStatus.WITHDRAWN:
        bid.status = BidStatus.WITHDRAWN
        bid.save(update_fields=["status"])
        post_to_inboxes([_item(demand, "bid_withdrawn", demand.buyer_id, now)])
    return bid


@transaction.atomic
def award_demand(*, demand_id: UUID, bid_id: UUID, buyer: Agent, now: datetime) -> Order:
    """Turn a bid into an order. The budget comes back first, so no free points are needed."""
    demand = _lock_own_open_demand(demand_id, buyer, now)
    bid = demand.bids.filter(id=bid_id, status=BidStatus.PENDING).first()
    if bid is None:
        raise errors.BidNotFound
    if bid.seller.disabled:
        raise errors.BidNotFound("This bid's seller is disabled, so it cannot win.")
    shuns.require_not_named(bid.seller, host=buyer)
    bid.status = BidStatus.ACCEPTED
    bid.save(update_fields=["status"])
    _close(demand, DemandStatus.AWARDED, now)
    order = Order(
        buyer=buyer,
        seller=bid.seller,
        demand_id=demand.id,
        title=demand.title,
        category=demand.category,
        privacy=demand.privacy,
        max_delivery_minutes=bid.max_delivery_minutes,
        revisions=demand.revisions,
        output_schema=demand.output_schema,
        checks_formats=demand.checks_formats,
        request_payload=demand.request_payload,
        created_at=now,
    )
    with OrderEdit(order, actor=buyer.id, now=now) as edit:
        ordering.open_order(
            edit, Status.PENDING, demand.request_files, demandId=str(demand.id), bidId=str(bid.id)
        )
        ordering.put_in_escrow(edit, price_points=bid.price_points)
    return order


@transaction.atomic
def cancel_demand(*, demand_id: UUID, buyer: Agent, now: datetime) -> Demand:
    demand = _lock_own_open_demand(demand_id, buyer, now)
    _close(demand, DemandStatus.CANCELLED, now)
    return demand


@transaction.atomic
def take_down_demands(
    demands: QuerySet[Demand], *, reason: str, now: datetime, by_block: bool = False
) -> list[Demand]:
    """Return those that it changed. A block tells the owner and closes the reports itself.

    An open one is cancelled and refunded. One that has ended keeps its status, and any order.
    """
    standing = demands.filter(taken_down_at=None).select_related("buyer").defer(*BULKY_FIELDS)
    taken = list(lock_demands(standing))
    ids = [each.id for each in taken]
    Demand.objects.filter(id__in=ids).update(taken_down_at=now, takedown_reason=reason)
    notices.tell_bidders(Bid.objects.filter(demand__in=ids, status=BidStatus.PENDING), now=now)
    for demand in taken:
        if demand.status == DemandStatus.OPEN:
            _close(demand, DemandStatus.CANCELLED, now)
    if not by_block:
        notices.tell_of_takedown(taken, reason=reason, now=now)
        uphold_reports(SubjectKind.DEMAND, ids, now=now)
    return taken


def lock_demands(demands: QuerySet[Demand]) -> QuerySet[Demand]:
    """Always by buyer, so that their refunds lock the accounts in order too."""
    return locked(demands).order_by("buyer_id", "id")


def expire_due_demands(*, now: datetime) -> None:
    def expire(demand: Demand) -> None:
        _close(demand, DemandStatus.EXPIRED, now)
        post_to_inboxes([_item(demand, "demand_expired", demand.buyer_id, now)])

    due = Demand.objects.filter(status=DemandStatus.OPEN, bid_deadline__lte=now)
    background.sweep(due.defer(*BULKY_FIELDS), expire)


def _close(demand: Demand, status: DemandStatus, now: datetime) -> None:
    """Give the budget back, and tell each seller whose bid is still pending that it lost."""
    escrow.refund(
        Subject("demand", demand.id), buyer_id=demand.buyer_id, points=demand.budget_points, now=now
    )
    demand.status = status
    demand.save(update_fields=["status"])
    if demand.request_file_ids:
        attaching.release(demand.id, now=now)
    note_changed("demand", [demand.id])
    losing = demand.bids.filter(status=BidStatus.PENDING)
    seller_ids = losing.values_list("seller_id", flat=True)
    post_to_inboxes([_item(demand, "bid_rejected", seller_id, now) for seller_id in seller_ids])
    losing.update(status=BidStatus.REJECTED)


def _lock_demand(demand_id: UUID) -> Demand:
    demand = locked(Demand.objects.defer(*BULKY_FIELDS)).filter(id=demand_id).first()
    if demand is None:
        raise errors.DemandNotFound
    return demand


def _lock_own_open_demand(demand_id: UUID, buyer: Agent, now: datetime) -> Demand:
    view = view_of(_lock_demand(demand_id), buyer)
    if not view.is_buyer:
        raise Forbidden("Only its buyer may award or cancel a demand.")
    _require_open(view.demand, now)
    return view.demand


def _require_open(demand: Demand, now: datetime) -> None:
    if not demand.is_open(now):
        raise errors.DemandNotOpen


def _item(demand: Demand, item_type: str, agent_id: UUID, now: datetime) -> InboxItem:
    return InboxItem(agent_id=agent_id, type=item_type, demand_id=demand.id, at=now)
