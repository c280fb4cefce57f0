"""What can come of one turn with a seller's endpoint, whatever its protocol."""

from collections.abc import Sequence
from datetime import timedelta
from typing import Any, NamedTuple

from tavern.core.outbound.call_log import Trip
from tavern.core.payloads import jsontext
from tavern.core.server.spool import Spool


class Unusable(Exception):
    """The seller's answer is no delivery; the text says why."""


class Enclosure(NamedTuple):
    """A file that came with an answer. Text as its `content` is the URL to fetch it from."""

    content: Spool | bytes | str
    content_type: str
    name: str = ""


class Goods(NamedTuple):
    payload_text: str
    enclosures: Sequence[Enclosure] = ()


class AtWork(NamedTuple):
    """The seller has begun. `task` is given back to the protocol at its next turn."""

    task: dict[str, Any]
    pause: timedelta
    awaits_buyer: bool = False
    new_question: str = ""
    is_news: bool = False  # worth a line in the call log
    fault: str = ""  # why the task could not be looked at this time


Outcome = Goods | AtWork | Unusable


class Turn(NamedTuple):
    trip: Trip
    outcome: Outcome


class Skill(NamedTuple):
    """An A2A skill or an MCP tool."""

    name: str
    title: str
    description: str
    input_schema: Any
    output_schema: Any = None


def as_json_text(text: str) -> str:
    """Raise `NotJson`, or `Unusable` for JSON that is past the platform's limits."""
    try:
        return jsontext.dump(jsontext.parse(text))
    except jsontext.Unstorable as error:
        raise Unusable(str(error)) from None
