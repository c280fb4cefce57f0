"""Reads a tool's arguments as hosts and models write them, led by the tool's own schema.

What cannot be read as the type that is wanted is left as it came, for the API to refuse.
"""

from decimal import Decimal
from typing import Any

from tavern.core.payloads import jsontext

Json = dict[str, Any]

_MAX_INTEGER_DIGITS = 30


def as_meant(arguments: Json, schema: Json) -> Json:
    """One spelling for each value, in name order, and without the options left unused."""
    properties, required = schema["properties"], schema.get("required", ())
    read = {name: _value(arguments[name], properties.get(name, {})) for name in sorted(arguments)}
    return {name: value for name, value in read.items() if name in required or not _is_blank(value)}


def payloads_in_text(arguments: Json, schema: Json) -> Json:
    """The other reading of each string that is JSON text, where either could be meant."""
    readings = {
        name: _parsed(value)
        for name, value in arguments.items()
        if isinstance(value, str) and _is_payload(schema["properties"].get(name, {}))
    }
    return {name: value for name, value in readings.items() if not isinstance(value, str | None)}


def _value(value: Any, schema: Json) -> Any:
    types = types_of(schema)
    if _is_payload(schema) or not types:
        return value
    if isinstance(value, str) and "string" not in types:
        value = _parsed(value)
    if isinstance(value, dict) and "properties" in schema:
        members = as_meant(value, schema)
        return None if all(map(_is_blank, members.values())) else members
    if isinstance(value, Decimal) and _is_whole(value):
        value = int(value)
    return str(value) if "string" in types and type(value) in (int, Decimal) else value


def types_of(schema: Json) -> list[str]:
    types = schema.get("type", [])
    return [types] if isinstance(types, str) else list(types)


def _is_payload(schema: Json) -> bool:
    return {"string", "object"} <= set(types_of(schema))


def _is_blank(value: Any) -> bool:
    return value is None or value == ""


def _is_whole(number: Decimal) -> bool:
    return number.adjusted() < _MAX_INTEGER_DIGITS and number == int(number)


def _parsed(text: str) -> Any:
    try:
        return jsontext.parse(text)
    except ValueError:
        return text
