"""An order as the parts of an A2A message, and an agent's parts as a delivery."""

import json
from collections.abc import Sequence
from typing import Any
from uuid import uuid5

from a2a.types import Message, Part, Role
from google.protobuf.json_format import MessageToDict, ParseDict

from tavern.marketplace.delivery.a2a_limits import carried
from tavern.marketplace.delivery.outcomes import Enclosure, Goods
from tavern.marketplace.delivery.talks import goods
from tavern.marketplace.models import Order, OrderEvent

EXACT_INTEGERS = 2**53


def order_message(order: Order) -> Message:
    """Its id is the same each time that it is sent. A rework's note follows the payload."""
    message = Message(message_id=str(uuid5(order.id, str(order.revision))), role=Role.ROLE_USER)
    payload = carried(order.request_payload)
    if isinstance(payload, str):
        message.parts.add(text=payload)
    else:
        ParseDict(payload, message.parts.add().data, max_recursion_depth=200)
    if order.revision:
        message.parts.add(text=order.revision_note)
    for file in order.request_files:
        if url := file.url:
            message.parts.add(url=url, filename=file.name, media_type=file.content_type)
    if order.listing and order.listing.skill:
        message.metadata.update({"skill": order.listing.skill})
    return message


def reply_message(answer: OrderEvent) -> Message:
    parts = [Part(text=answer.data["body"])]
    return Message(message_id=answer.data["messageId"], role=Role.ROLE_USER, parts=parts)


def as_goods(parts: Sequence[Part]) -> Goods:
    values, enclosures = _values(parts), list[Enclosure]()
    for part in parts:
        if part.HasField("raw") or part.HasField("url"):
            enclosures.append(Enclosure(part.url or part.raw, part.media_type, part.filename))
    return goods(values[0] if len(values) == 1 else values or {}, enclosures)


def words(message: Message) -> str:
    """What a message says, for a person to read."""
    return "\n".join(
        value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        for value in _values(message.parts)
    ).strip()


def _values(parts: Sequence[Part]) -> list[Any]:
    return [
        part.text if part.HasField("text") else _with_integers(MessageToDict(part.data))
        for part in parts
        if part.HasField("text") or part.HasField("data")
    ]


def _with_integers(value: Any) -> Any:
    """Protobuf reads the agent's 3 as 3.0, and an object's keys in any order."""
    if isinstance(value, dict):
        return {key: _with_integers(value[key]) for key in sorted(value)}
    if isinstance(value, list):
        return [_with_integers(each) for each in value]
    is_whole = isinstance(value, float) and value.is_integer() and abs(value) <= EXACT_INTEGERS
    return int(value) if is_whole else value
