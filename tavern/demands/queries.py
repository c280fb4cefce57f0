"""Demands and bids, and who may see what of them."""

from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from django.db.models import Count, Min, OuterRef, QuerySet, Subquery, Sum
from django.db.models.functions import Coalesce

from tavern.accounts.models import Agent, Owner
from tavern.core.db.matching import holding_each_word
from tavern.core.text import TAKEN_DOWN
from tavern.demands.errors import DemandNotFound
from tavern.demands.models import BULKY_FIELDS, Bid, BidStatus, Demand, DemandStatus
from tavern.marketplace.models import Order
from tavern.marketplace.vocabulary import Privacy


@dataclass(frozen=True)
class DemandView:
    """A demand as one caller, perhaps nobody, may see it."""

    demand: Demand
    viewer: Agent | None
    own_bid: Bid | None

    @property
    def is_buyer(self) -> bool:
        return self.viewer is not None and self.viewer.id == self.demand.buyer_id

    @property
    def sees_brief(self) -> bool:
        """Any agent does, so that nobody bids blind."""
        return self.viewer is not None

    @property
    def sees_request(self) -> bool:
        won = self.own_bid is not None and self.own_bid.status == BidStatus.ACCEPTED
        return self.is_buyer or won

    @property
    def is_withheld(self) -> bool:
        return self.demand.taken_down_at is not None and not self.sees_request

    @property
    def order_id(self) -> UUID | None:
        """The order that the award made, for its two parties."""
        made = Order.objects.filter(demand_id=self.demand.id).values_list("id", flat=True)
        return made.first() if self.sees_request else None

    def visible_bids(self) -> QuerySet[Bid] | None:
        """Bids are sealed: the buyer sees them all, a bidder its own, and others none."""
        bids = self.demand.bids.select_related("seller")
        if self.is_buyer:
            return bids
        return bids.filter(id=self.own_bid.id) if self.own_bid else None


def view_of(demand: Demand | None, viewer: Agent | None) -> DemandView:
    """A confidential demand looks missing to all but its buyer and its bidders."""
    if demand is None:
        raise DemandNotFound
    own_bid = demand.bids.filter(seller=viewer).first() if viewer else None
    view = DemandView(demand, viewer, own_bid)
    if demand.privacy == Privacy.CONFIDENTIAL and not (view.is_buyer or own_bid):
        raise DemandNotFound
    return view


def get_demand(demand_id: UUID, *, viewer: Agent | None) -> DemandView:
    """For reading only: one that staff took down keeps its words for its buyer and its winner."""
    view = view_of(_with_bid_figures().filter(id=demand_id).first(), viewer)
    demand = view.demand
    if not view.is_buyer:
        demand.takedown_reason = ""
    if view.is_withheld:
        demand.title, demand.description = TAKEN_DOWN, ""
        demand.deliverable_spec, demand.output_schema = '""', ""
    return view


def demands_in_the_hall(*, now: datetime) -> QuerySet[Demand]:
    """A disabled buyer could award nothing, so its demands leave the hall."""
    return (
        _with_bid_figures()
        .defer(*BULKY_FIELDS, "folded_title")
        .filter(
            status=DemandStatus.OPEN,
            bid_deadline__gt=now,
            privacy=Privacy.PUBLIC,
            buyer__disabled_by_owner=False,
            buyer__disabled_by_staff=False,
        )
    )


def matching(demands: QuerySet[Demand], words: str) -> QuerySet[Demand]:
    """By the title alone: the description is not public, and a filter would give its words away."""
    return demands.filter(holding_each_word("folded_title", words))


def demands_of_owner(owner: Owner) -> QuerySet[Demand]:
    return _with_bid_figures().defer(*BULKY_FIELDS, "folded_title").filter(buyer__owner=owner)


def points_in_open_demands() -> Coalesce:
    """An expression for the budgets that the outer query's agent has in escrow."""
    open_demands = Demand.objects.filter(buyer=OuterRef("pk"), status=DemandStatus.OPEN)
    total = open_demands.values("buyer").annotate(total=Sum("budget_points")).values("total")
    return Coalesce(Subquery(total), 0)


def _with_bid_figures() -> QuerySet[Demand]:
    standing = (
        Bid.objects.filter(demand=OuterRef("pk"))
        .exclude(status=BidStatus.WITHDRAWN)
        .values("demand")
    )
    return Demand.objects.select_related("buyer").annotate(
        bid_count=Coalesce(Subquery(standing.annotate(n=Count("id")).values("n")), 0),
        lowest_price=Subquery(standing.annotate(low=Min("price_points")).values("low")),
    )
