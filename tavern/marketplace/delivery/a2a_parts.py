"""An order as the parts of an A2A message, and an agent's parts as a delivery."""

import json
from collections.abc import Sequence
from typing import Any
from uuid import uuid5

from a2a.types import Message, Part, Role
from django.utils.translation import gettext_noop
from google.protobuf.json_format import MessageToDict, ParseDict

from tavern.core.phrases import phrase
from tavern.marketplace.delivery.outcomes import Enclosure, Goods, Unusable
from tavern.marketplace.delivery.talks import goods
from tavern.marketplace.models import Order, OrderEvent

EXACT_INTEGERS = 2**53
INEXACT = phrase(gettext_noop("A2A would round {number} in the request: send it as a string"))


def order_message(order: Order) -> Message:
    """Its id is the same each time that it is sent. A rework's note follows the payload."""
    message = Message(message_id=str(uuid5(order.id, str(order.revision))), role=Role.ROLE_USER)
    payload = json.loads(order.request_payload, parse_int=_as_double)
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


def _as_double(digits: str) -> float:
    """A2A holds every number so."""
    if float(digits) != int(digits):
        raise Unusable(INEXACT.format(number=digits if len(digits) <= 40 else f"{digits[:40]}…"))
    return float(digits)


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
