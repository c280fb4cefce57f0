"""Fits a long result into a model's context, and reads back what was left out.

What is cut keeps the shape that the tool's output schema promises. Nothing is stored: a cursor
names the read that has the whole value, and that read is made again with the caller's own key.
"""

import base64
from collections.abc import Container, Iterator
from typing import Annotated, Any

import msgspec

from tavern.core.errors import InvalidCursor
from tavern.core.payloads import jsontext
from tavern.core.text import sha256
from tavern.mcp.arguments import Json

MAX_RESULT = 50_000
# The room that `data` gets, tried in turn until the notes on what is cut fit beside it.
ROOMS = (44_000, 22_000, 11_000, 0)
NEVER_CUT = 2_000  # so ids, times and URLs stay whole

Count = Annotated[int, msgspec.Meta(ge=0)]
Place = tuple[str | int, ...]


class Rest(msgspec.Struct, frozen=True, array_like=True):
    """What is left of the value at `path` in the result of `tool`, without its first `rows`."""

    path: Place
    rows: Count
    offset: Count
    length: Count
    tool: str = ""
    arguments: Json = {}
    digest: str = ""  # not of rows, whose files have new URLs at each read

    @classmethod
    def from_cursor(cls, cursor: Any) -> "Rest":
        try:
            return msgspec.json.decode(base64.urlsafe_b64decode(cursor + "=="), type=cls)
        except (TypeError, ValueError, RecursionError):
            raise InvalidCursor(
                "Pass a `cursor` exactly as a result that was cut gave it."
            ) from None

    def cursor(self) -> str:
        return base64.urlsafe_b64encode(jsontext.encode(self)).decode().rstrip("=")

    def next_part(self, data: Any) -> tuple[str, "Rest | None"]:
        try:
            for step in self.path:
                data = data[step]
            text = _text(data[self.rows :] if self.rows else data)
        except (LookupError, TypeError):
            text = ""
        if len(text) != self.length or (self.digest and self.digest != _digest(text)):
            raise InvalidCursor("That result has changed since it was cut. Ask for it again.")
        part = _start(text[self.offset : self.offset + ROOMS[0]], ROOMS[0])
        end = self.offset + len(part)
        return part, msgspec.structs.replace(self, offset=end) if end < len(text) else None


class Cutter:
    def __init__(self, payload_names: Container[str]) -> None:
        """`payload_names` are the fields that hold users' own JSON, and not the API's objects."""
        self._payload_names = payload_names
        self.left_out: list[Rest] = []

    def cut(self, value: Any, room: int, path: Place = ()) -> Any:
        room = max(room, NEVER_CUT)
        if _size(value) <= room:
            return value
        if isinstance(value, str) or (path and path[-1] in self._payload_names):
            text = _text(value)
            start = _start(text, room)
            self.left_out.append(Rest(path, 0, len(start), len(text), digest=_digest(text)))
            return start if isinstance(value, str) else {"cut": start}
        if isinstance(value, dict):
            return self._shared(value, room, path)
        if not isinstance(value, list):
            return value
        if len(value) * NEVER_CUT <= room:
            return list(self._shared(dict(enumerate(value)), room, path).values())
        rows = 0
        while (room := room - _size(value[rows]) - 1) > 0:
            rows += 1
        self.left_out.append(Rest(path, rows, 0, _size(value[rows:])))
        return value[:rows]

    def _shared(self, members: dict[Any, Any], room: int, path: Place) -> dict[Any, Any]:
        """Small members stay whole, and the large ones share the room that is left."""
        kept = dict(members)
        for done, name in enumerate(sorted(members, key=lambda name: _size(members[name]))):
            kept[name] = self.cut(members[name], room // (len(members) - done), (*path, name))
            room -= _size(kept[name])
        return kept


def payload_names_in(schema: Any) -> Iterator[str]:
    if isinstance(schema, dict):
        properties = schema.get("properties", {})
        yield from (name for name, each in properties.items() if _takes_any_object(each))
        schema = [*properties.values(), *(schema[word] for word in schema if word != "properties")]
    for each in schema if isinstance(schema, list) else ():
        yield from payload_names_in(each)


def _takes_any_object(schema: Json) -> bool:
    if choices := [each for word in ("anyOf", "oneOf", "allOf") for each in schema.get(word, ())]:
        return any(map(_takes_any_object, choices))
    return "object" in schema.get("type", "object") and "properties" not in schema


def _start(text: str, room: int) -> str:
    """As much of the text as fits in `room` once it is written as a JSON string."""
    text = text[:room]
    while (size := _size(text)) > room:
        text = text[: len(text) * room // size]
    return text


def _text(value: Any) -> str:
    return value if isinstance(value, str) else jsontext.dump(value)


def _digest(text: str) -> str:
    return sha256(text)[:16]


def _size(value: Any) -> int:
    return len(jsontext.dump(value))
