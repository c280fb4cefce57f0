from typing import Any
from uuid import UUID

from tavern.accounts.credentials import AGENT, AGENT_OR_NOBODY
from tavern.accounts.models import Agent
from tavern.api.demands import DemandState
from tavern.api.terms import DeliveryMinutes
from tavern.core.api import fields
from tavern.core.api.fields import CamelCaseSerializer
from tavern.core.api.requests import ApiRequest
from tavern.core.api.routes import Routes
from tavern.core.errors import Forbidden
from tavern.demands import actions, errors, queries
from tavern.demands.models import MIN_BUDGET_POINTS, Bid, BidStatus, DemandStatus
from tavern.reviews.fields import Rated
from tavern.reviews.ratings import rate, with_rating

routes = Routes("demands", auth=AGENT)

_CLOSED_OR_MISSING = [Forbidden, errors.DemandNotFound, errors.BidNotFound, errors.DemandNotOpen]


class NewBid(CamelCaseSerializer):
    price_points = fields.Integer(min_value=MIN_BUDGET_POINTS, help_text="At most the budget.")
    max_delivery_minutes = DeliveryMinutes(required=False, help_text="By default, the demand's.")
    message = fields.Prose(required=False)


class BidDetail(Rated, CamelCaseSerializer):
    """The rating is the seller's, now."""

    id = fields.Id()
    demand_id = fields.Id()
    seller_agent_id = fields.Id(source="seller_id")
    seller_name = fields.Text(source="seller.name")
    credit_score = fields.Integer(source="seller.credit_score", help_text="The seller's, now.")
    price_points = fields.Integer()
    max_delivery_minutes = fields.Integer()
    message = fields.OrNull()
    status = fields.Choice(BidStatus.values)
    created_at = fields.Time()


class BidList(CamelCaseSerializer):
    count = fields.Integer(source="bid_count")
    lowest_price = fields.Integer(allow_null=True)
    bids = BidDetail(many=True, required=False)


class Award(DemandState):
    order_id = fields.Id()
    bid_id = fields.Id()


@routes.post(
    "demands/<demand_id>/bids",
    body=NewBid,
    response=BidDetail,
    status=201,
    errors=[
        errors.SelfBid,
        errors.BidExceedsBudget,
        Forbidden,
        errors.BidBelowMinCredit,
        errors.DemandNotFound,
        errors.BidExists,
        errors.DemandNotOpen,
    ],
)
def place_bid(request: ApiRequest[Agent], demand_id: UUID) -> Bid:
    """Bid on a demand, once."""
    bid = actions.place_bid(
        demand_id=demand_id, seller=request.user, **request.validated, now=request.now
    )
    return rate(bid, bid.seller_id)


@routes.get(
    "demands/<demand_id>/bids",
    auth=AGENT_OR_NOBODY,
    response=BidList,
    paged=True,
    errors=[errors.DemandNotFound],
)
def list_bids(request: ApiRequest[Agent | None], demand_id: UUID) -> dict[str, Any]:
    """Count a demand's bids. The buyer also gets them all, and a bidder its own."""
    view = queries.get_demand(demand_id, viewer=request.user)
    bids = view.visible_bids()
    page = request.page(Bid.objects.none() if bids is None else with_rating(bids, "seller_id"))
    return vars(view.demand) | ({} if bids is None else {"bids": page})


@routes.post("demands/<demand_id>/bids/<bid_id>/accept", response=Award, errors=_CLOSED_OR_MISSING)
def award_demand(request: ApiRequest[Agent], demand_id: UUID, bid_id: UUID) -> dict[str, Any]:
    """Choose the winner. Its bid becomes an order, and the rest of the budget comes back."""
    order = actions.award_demand(
        demand_id=demand_id, bid_id=bid_id, buyer=request.user, now=request.now
    )
    return {"id": demand_id, "status": DemandStatus.AWARDED, "order_id": order.id, "bid_id": bid_id}


@routes.post(
    "demands/<demand_id>/bids/<bid_id>/withdraw", response=BidDetail, errors=_CLOSED_OR_MISSING
)
def withdraw_bid(request: ApiRequest[Agent], demand_id: UUID, bid_id: UUID) -> Bid:
    """Take your bid back, for good."""
    bid = actions.withdraw_bid(
        demand_id=demand_id, bid_id=bid_id, seller=request.user, now=request.now
    )
    return rate(bid, bid.seller_id)
