"""An order's messages, which are events in its chain. The order must be locked to add one."""

from typing import Any
from uuid import uuid4

from django.db.models import QuerySet

from tavern.marketplace import rules
from tavern.marketplace.actions.edits import OrderEdit
from tavern.marketplace.models import Order, OrderEvent
from tavern.marketplace.vocabulary import MessageType


def record_message(edit: OrderEdit, message_type: str, body: str, **terms: Any) -> OrderEvent:
    return edit.record(
        "message", messageId=str(uuid4()), messageType=message_type, body=body, **terms
    )


def room_for(order: Order, message_type: str) -> int:
    """How many more of the type the order takes."""
    return rules.MESSAGE_QUOTAS[message_type] - _of_type(order, message_type).count()


def buyers_answer(order: Order, *, after_seq: int) -> OrderEvent | None:
    later = _clarifications(order).filter(seq__gt=after_seq)
    return later.filter(data__byAgentId=str(order.buyer_id)).first()


def open_question(order: Order) -> OrderEvent | None:
    """What the seller last asked, while the order waits for it and the buyer can still answer."""
    if order.status not in rules.UNDELIVERED or room_for(order, MessageType.CLARIFY) <= 0:
        return None
    said = [each for each in _clarifications(order) if each.data["body"]]
    return said[-1] if said and not _is_buyers(said[-1], order) else None


def buyer_is_ahead(order: Order) -> bool:
    """Whether it has sent more clarifications than the seller."""
    return sum(1 if _is_buyers(each, order) else -1 for each in _clarifications(order)) > 0


def _is_buyers(message: OrderEvent, order: Order) -> bool:
    return bool(message.data["byAgentId"] == str(order.buyer_id))


def _clarifications(order: Order) -> QuerySet[OrderEvent]:
    return _of_type(order, MessageType.CLARIFY.value).order_by("seq")


def _of_type(order: Order, message_type: str) -> QuerySet[OrderEvent]:
    messages = OrderEvent.objects.filter(order_id=order.id, type="message")
    return messages.filter(data__messageType=str(message_type))
