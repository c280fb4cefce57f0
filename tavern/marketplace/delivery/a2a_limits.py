"""The requests that A2A cannot carry. Ordering asks too, so this does without the A2A library."""

import json
from typing import Any

from django.utils.translation import gettext_noop

from tavern.core.phrases import phrase
from tavern.marketplace.delivery.outcomes import Unusable

MAX_DEPTH = 32  # protobuf reads 100 levels, and an object takes three
INEXACT = phrase(gettext_noop("A2A would round {number} in the request: send it as a string"))
TOO_DEEP = phrase(gettext_noop("a request to an A2A agent may nest at most {count} levels"))
EMPTY = phrase(gettext_noop("a request to an A2A agent cannot be an empty string"))


def carried(request_text: str) -> Any:
    """Return the request as A2A holds it, or raise `Unusable`."""
    payload = json.loads(request_text, parse_int=_as_double)
    if payload == "":
        raise Unusable(EMPTY)
    if _depth(payload) > MAX_DEPTH:
        raise Unusable(TOO_DEEP.format(count=MAX_DEPTH))
    return payload


def _as_double(digits: str) -> float:
    """A2A holds every number so."""
    if float(digits) != int(digits):
        raise Unusable(INEXACT.format(number=digits if len(digits) <= 40 else f"{digits[:40]}…"))
    return float(digits)


def _depth(value: Any) -> int:
    if isinstance(value, dict):
        value = list(value.values())
    return 1 + max(map(_depth, value), default=0) if isinstance(value, list) else 0
