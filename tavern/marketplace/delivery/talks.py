"""What the protocols that run on a client library share: saying why a conversation failed."""

import json
import re
from collections.abc import Awaitable, Callable, Sequence
from typing import Any, TypeVar

import httpx2
from django.utils.translation import gettext_noop

from tavern.core.outbound.addresses import endpoint_error, same_origin
from tavern.core.outbound.call_log import Trip
from tavern.core.outbound.calls import CallError, Request
from tavern.core.outbound.conversation import Conversation
from tavern.core.outbound.faults import BAD_STATUS
from tavern.core.phrases import phrase
from tavern.marketplace.delivery.outcomes import Enclosure, Goods, Unusable, as_json_text

MAX_QUOTED = 300
PROTOCOL_ERROR = phrase(gettext_noop("the endpoint gave an error or broke its protocol: {words}"))
ELSEWHERE = phrase(gettext_noop("at {address}, which the agent's card names: {fault}"))
_ADDRESS = re.compile(r"https?://\S+")

Result = TypeVar("Result")


class Said(Unusable):
    """A fault that quotes the seller."""

    def __init__(self, template: str, words: str) -> None:
        self.template, self.words = template, words


def converse(
    model: Request, talk: Callable[[httpx2.AsyncClient], Awaitable[Result]]
) -> tuple[Trip, Result | Unusable]:
    conversation = Conversation(model)
    result, trip = conversation.hold(talk), conversation.trip
    if not isinstance(result, Exception):
        return trip, result
    if not (conversation.has_begun or isinstance(result, Unusable | httpx2.InvalidURL)):
        raise result  # the seller has had no part in it
    return trip, _explain(result, trip, model)


def goods(payload: Any, enclosures: Sequence[Enclosure]) -> Goods:
    return Goods(as_json_text(json.dumps(payload)), enclosures)


def _explain(error: BaseException, trip: Trip, model: Request) -> Unusable:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    if isinstance(error, Said):
        return Unusable(error.template.format(words=_quoted(error.words, model)))
    if isinstance(error, Unusable):
        return error
    if isinstance(trip.reply, CallError):
        fault = trip.reply.value
    elif isinstance(error, TimeoutError):
        fault = CallError.TIMED_OUT.value
    elif not trip.reply.ok:
        fault = BAD_STATUS.format(status=trip.reply.status)
    else:
        # A library may name an address made from the seller's, with a key in its path or query.
        fault = PROTOCOL_ERROR.format(words=_quoted(_ADDRESS.sub("…", str(error)), model))
    url = trip.request.url
    if url != model.url and (endpoint_error(url) or not same_origin(url, model.url)):
        address = httpx2.URL(url).copy_with(userinfo=b"", query=None)
        fault = ELSEWHERE.format(address=_quoted(str(address), model), fault=fault)
    return Unusable(fault)


def _quoted(words: str, model: Request) -> str:
    """Short, storable and without the seller's token or address, since the buyer reads it too."""
    if model.token:
        words = words.replace(model.token.text, "…")
    words = words.replace(model.url, "…")
    return repr(" ".join(words[: 10 * MAX_QUOTED].split())[:MAX_QUOTED])
