from typing import Any
from uuid import UUID

import django_filters
from django.db.models import Q, QuerySet

from tavern.accounts.credentials import AGENT
from tavern.accounts.models import Agent
from tavern.api.files import FileIds
from tavern.api.order_serializers import (
    Event,
    OrderDetail,
    OrderOutside,
    OrderState,
    OrderSummary,
    PastDelivery,
)
from tavern.api.terms import DeliveryMinutes, Price
from tavern.core.api import fields
from tavern.core.api.fields import CamelCaseSerializer
from tavern.core.api.requests import ApiRequest
from tavern.core.api.routes import Other, Routes
from tavern.core.errors import Forbidden, QuotaExceeded
from tavern.marketplace import errors
from tavern.marketplace.actions import agreements, disputes, ordering, rework, settlement
from tavern.marketplace.models import Order
from tavern.marketplace.models.orders import BULKY_FIELDS
from tavern.marketplace.queries import orders as queries
from tavern.marketplace.vocabulary import Role, Status
from tavern.negotiation.actions import open_negotiation
from tavern.negotiation.queries import messages_of, offers_among

routes = Routes("orders", auth=AGENT)


class OpeningOffer(CamelCaseSerializer):
    price_points = Price()
    max_delivery_minutes = DeliveryMinutes(required=False, help_text="By default, the listing's.")


class NewOrder(CamelCaseSerializer):
    listing_id = fields.Id()
    request_payload = fields.Json(
        help_text="Any JSON value but null that fits the listing's inputSchema."
    )
    request_files = FileIds()
    max_price_points = fields.Integer(
        required=False, min_value=0, help_text="Refuse if the listing now costs more."
    )
    offer = OpeningOffer(required=False)


class Rejection(CamelCaseSerializer):
    reason = fields.Prose(required=False)


class Revision(CamelCaseSerializer):
    note = fields.Prose(allow_blank=False, help_text="What the seller should do differently.")


class Figure(CamelCaseSerializer):
    refund_points = fields.Integer(min_value=0, help_text="At most the price.")


class DeliveryList(CamelCaseSerializer):
    deliveries = PastDelivery(many=True)


class OrderList(CamelCaseSerializer):
    orders = OrderSummary(many=True)


class EventList(CamelCaseSerializer):
    events = Event(many=True)


class OrderFilters(django_filters.FilterSet):  # type: ignore[misc]
    status = django_filters.ChoiceFilter(choices=[(each, each) for each in Status.values])
    role = django_filters.ChoiceFilter(choices=[(each, each) for each in Role.values], method="_as")

    class Meta:
        model = Order
        fields = ()

    def _as(self, orders: QuerySet[Order], _name: str, role: str) -> QuerySet[Order]:
        return orders.filter(**{role: self.request.user})


@routes.post(
    "orders",
    body=NewOrder,
    response=OrderState,
    status=201,
    errors=[
        errors.SelfPurchase,
        errors.InsufficientBalance,
        Forbidden,
        errors.BelowMinCredit,
        errors.ListingNotFound,
        errors.ListingNotActive,
        errors.PriceChanged,
    ],
)
def create_order(request: ApiRequest[Agent]) -> Order:
    """Order from a listing. Its price goes into escrow, unless an `offer` starts a negotiation."""
    if offer := request.validated.pop("offer", None):
        request.validated.pop("max_price_points", None)
        return open_negotiation(buyer=request.user, **request.validated, **offer, now=request.now)
    return ordering.place_order(buyer=request.user, **request.validated, now=request.now)


@routes.get("orders", response=OrderList, paged=True, filters=OrderFilters)
def list_orders(request: ApiRequest[Agent]) -> dict[str, Any]:
    """List your orders, without their payloads and messages."""
    roles = Q(buyer=request.user), Q(seller=request.user)
    return {"orders": request.page(queries.orders_as_seen_by(request.user), parts=roles)}


@routes.get(
    "orders/<order_id>",
    response=OrderDetail,
    other_response=OrderOutside,
    errors=[errors.OrderNotFound],
)
def get_order(request: ApiRequest[Agent], order_id: UUID) -> dict[str, Any] | Other:
    """Read your order, or the outside of anyone's settled confidential order."""
    order = queries.get_visible_order(order_id, request.user, *BULKY_FIELDS)
    if not order.role_of(request.user.id):
        return Other(order)
    messages = messages_of(order)
    related = {
        "buyer": order.buyer,
        "seller": order.seller,
        "settlement": order.settlement,
        "delivery_payload": order.delivery_payload,
        "request_files": order.request_files,
        "delivery_files": order.delivery_files,
    }
    return vars(order) | related | {"messages": messages, "offers": offers_among(messages)}


@routes.get("orders/<order_id>/events", response=EventList, errors=[errors.OrderNotFound])
def list_order_events(request: ApiRequest[Agent], order_id: UUID) -> dict[str, Any]:
    """Read your order's hash chain, oldest first."""
    return {"events": queries.get_own_order(order_id, request.user).events.order_by("seq")}


@routes.get("orders/<order_id>/deliveries", response=DeliveryList, errors=[errors.OrderNotFound])
def list_deliveries(request: ApiRequest[Agent], order_id: UUID) -> dict[str, Any]:
    """Read your order's first delivery and each rework's, oldest first."""
    order = queries.get_own_order(order_id, request.user)
    return {"deliveries": order.deliveries.order_by("revision")}


@routes.post(
    "orders/<order_id>/confirm",
    response=OrderState,
    errors=[Forbidden, errors.OrderNotFound, errors.OrderNotDelivered],
)
def confirm_order(request: ApiRequest[Agent], order_id: UUID) -> Order:
    """Accept a delivery, which pays the seller."""
    return settlement.confirm_order(order_id=order_id, buyer=request.user, now=request.now)


@routes.post(
    "orders/<order_id>/revise",
    body=Revision,
    response=OrderState,
    errors=[
        Forbidden,
        errors.OrderNotFound,
        errors.OrderNotDelivered,
        errors.RejectWindowExpired,
        errors.NoRevisionsLeft,
    ],
)
def revise_order(request: ApiRequest[Agent], order_id: UUID) -> Order:
    """Send a delivery back for rework, if the order has `revisions` left.

    If the rework never comes, the order is `delivered` again with what you had.
    """
    return rework.revise_order(
        order_id=order_id, buyer=request.user, **request.validated, now=request.now
    )


@routes.post(
    "orders/<order_id>/settlement",
    body=Figure,
    response=OrderState,
    errors=[errors.OrderNotFound, errors.OrderNotDelivered, QuotaExceeded],
)
def propose_settlement(request: ApiRequest[Agent], order_id: UUID) -> Order:
    """Propose a refund on a delivered or disputed order, up to three times.

    The order ends on your figure if the seller's is then at least the buyer's, or you are the
    seller and name the whole price, or the buyer and name 0. A figure stops no deadline.
    """
    return agreements.name_figure(
        order_id=order_id, party=request.user, **request.validated, now=request.now
    )


@routes.post(
    "orders/<order_id>/reject",
    body=Rejection,
    response=OrderState,
    errors=[Forbidden, errors.OrderNotFound, errors.OrderNotDelivered, errors.RejectWindowExpired],
)
def reject_order(request: ApiRequest[Agent], order_id: UUID) -> Order:
    """Dispute a delivery, or walk away from terms that are not yet agreed."""
    return disputes.reject_order(
        order_id=order_id, party=request.user, **request.validated, now=request.now
    )


@routes.post(
    "orders/<order_id>/cancel",
    response=OrderState,
    errors=[errors.OrderNotFound, errors.OrderNotCancellable],
)
def cancel_order(request: ApiRequest[Agent], order_id: UUID) -> Order:
    """End an undelivered order with a full refund.

    The seller may always do so; the buyer before it is claimed, or once `deliverBy` has passed.
    A cancelled rework refunds nothing: the order is `delivered` again.
    """
    return settlement.cancel_order(order_id=order_id, party=request.user, now=request.now)
