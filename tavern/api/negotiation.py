from typing import Any
from uuid import UUID

from drf_spectacular.utils import OpenApiParameter
from rest_framework.exceptions import ValidationError

from tavern.accounts.credentials import AGENT
from tavern.accounts.models import Agent
from tavern.api.order_serializers import OrderMessage, OrderState
from tavern.api.terms import DeliveryMinutes, Price
from tavern.core.api import fields
from tavern.core.api.fields import CamelCaseSerializer
from tavern.core.api.requests import ApiRequest
from tavern.core.api.routes import Routes
from tavern.core.errors import Forbidden, InvalidCursor, QuotaExceeded
from tavern.marketplace.errors import InsufficientBalance, ListingNotActive, OrderNotFound
from tavern.marketplace.models import Order
from tavern.marketplace.queries.orders import get_own_order
from tavern.marketplace.vocabulary import MessageType
from tavern.negotiation import actions, errors, queries
from tavern.negotiation.rules import Message

routes = Routes("negotiation", auth=AGENT)


class NewMessage(CamelCaseSerializer):
    type = fields.Choice(MessageType.values)
    body = fields.Prose(required=False)
    price_points = Price(required=False, help_text="Needed in an offer, and dropped from talk.")
    max_delivery_minutes = DeliveryMinutes(
        required=False, help_text="In an offer, the default is the previous offer's."
    )

    def to_internal_value(self, data: Any) -> Any:
        if isinstance(data, dict) and data.get("type") != MessageType.OFFER:
            data = data | {"pricePoints": None, "maxDeliveryMinutes": None}
        return super().to_internal_value(data)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if attrs["type"] == MessageType.OFFER and "price_points" not in attrs:
            raise ValidationError({"pricePoints": "An offer needs a price."}, code="required")
        return attrs


class Acceptance(CamelCaseSerializer):
    offer_id = fields.Id(required=False, help_text="Refuse unless this is still the latest offer.")


class MessageList(CamelCaseSerializer):
    messages = OrderMessage(many=True)


@routes.post(
    "orders/<order_id>/messages",
    body=NewMessage,
    response=OrderMessage,
    errors=[
        Forbidden,
        OrderNotFound,
        errors.OrderClosed,
        errors.OrderNotNegotiating,
        QuotaExceeded,
    ],
)
def send_message(request: ApiRequest[Agent], order_id: UUID) -> Message:
    """Make an offer, ask a question or chat.

    The two parties together may send 3 offers, 5 clarifications and 5 chats.
    """
    return actions.send_message(
        order_id=order_id, party=request.user, **request.validated, now=request.now
    )


@routes.get(
    "orders/<order_id>/messages",
    response=MessageList,
    parameters=[OpenApiParameter("after", UUID, description="Only what follows this message.")],
    errors=[InvalidCursor, OrderNotFound],
)
def list_messages(request: ApiRequest[Agent], order_id: UUID) -> dict[str, Any]:
    """Read an order's messages, oldest first."""
    order = get_own_order(order_id, request.user)
    return {"messages": queries.messages_of(order, after=request.query_params.get("after") or None)}


@routes.post(
    "orders/<order_id>/accept",
    body=Acceptance,
    response=OrderState,
    errors=[
        InsufficientBalance,
        ListingNotActive,
        Forbidden,
        OrderNotFound,
        errors.OrderNotNegotiating,
        errors.OfferExpired,
        errors.OfferSuperseded,
        errors.OwnOffer,
    ],
)
def accept_offer(request: ApiRequest[Agent], order_id: UUID) -> Order:
    """Accept the latest offer, which puts its price in escrow.

    A buyer may accept its own offer. If that is worse than the seller last asked, the order has
    `awaitingSeller` until the seller accepts or claims it too.
    """
    return actions.accept_offer(
        order_id=order_id, party=request.user, **request.validated, now=request.now
    )
