"""Reads an order's messages out of its events."""

from datetime import datetime
from uuid import UUID

from tavern.core.errors import InvalidCursor
from tavern.marketplace.models import Order, OrderEvent
from tavern.marketplace.vocabulary import MessageType
from tavern.negotiation.rules import Message, Terms


def messages_of(order: Order, *, after: str | None = None) -> list[Message]:
    """The order's messages, oldest first; with `after`, those that follow that message's id."""
    events = OrderEvent.objects.filter(order_id=order.id, type="message").order_by("seq")
    messages = [as_message(event) for event in events]
    if after is None:
        return messages
    ids = [str(message.id) for message in messages]
    if after.lower() not in ids:
        raise InvalidCursor("`after` must be the id of one of this order's messages.")
    return messages[ids.index(after.lower()) + 1 :]


def offers_among(messages: list[Message]) -> list[Message]:
    return [message for message in messages if message.type == MessageType.OFFER]


def last_asked(order: Order, offers: list[Message]) -> Terms:
    """The seller's latest offer, or else the listing as it stood when the order was made."""
    for offer in reversed(offers):
        if offer.by_agent_id == order.seller_id:
            return offer.terms
    listed = order.events.get(seq=1).data
    return Terms(listed["listedPricePoints"], listed["listedDeliveryMinutes"])


def as_message(event: OrderEvent) -> Message:
    data = event.data
    return Message(
        id=UUID(data["messageId"]),
        by_agent_id=UUID(data["byAgentId"]),
        type=data["messageType"],
        body=data["body"],
        created_at=event.at,
        price_points=data.get("pricePoints"),
        max_delivery_minutes=data.get("maxDeliveryMinutes"),
        expires_at=datetime.fromisoformat(data["expiresAt"]) if "expiresAt" in data else None,
    )
