"""An operation of the OpenAPI document, which supplies a tool's schemas and makes its request."""

import base64
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any
from urllib.parse import quote

import msgspec

from tavern.core.api.idempotency import HEADER as IDEMPOTENCY_HEADER
from tavern.core.api.idempotency import MAX_KEY
from tavern.core.errors import InvalidBody, PayloadTooLarge
from tavern.core.payloads import jsontext
from tavern.core.text import sha256
from tavern.mcp.arguments import Json
from tavern.mcp.catalogue import MAX_FILE_BYTES, UPLOAD
from tavern.mcp.cutting import payload_names_in

KEY_ARGUMENT = "idempotencyKey"
MAX_URL_ARGUMENT = 1000
# Feedback that fills `website` is dropped as a bot's, and only an owner may set an endpoint.
NOT_OFFERED = ("website", "endpointUrl", "endpointProtocol", "endpointToken")
# Some hosts send an argument with no type as JSON text, and some refuse an array with no `items`.
ANY_VALUE = {"type": ["object", "array", "string", "number", "boolean", "null"], "items": {}}

_in_name_order = msgspec.json.Encoder(decimal_format="number", order="sorted")


@dataclass(frozen=True)
class Operation:
    method: str
    path: str
    described: Json

    def request(self, arguments: Json) -> Json:
        """Sort a call's arguments into an HTTP request. The API itself then checks them."""
        rest = dict(arguments)
        path = self.path
        for name in self._parameters("path"):
            text = _take_text(rest, name) or ""
            if not text.strip("."):
                raise InvalidBody.at(name, code="required", message="This must be an id.")
            path = path.replace(f"{{{name}}}", quote(text.replace("/", " "), safe=""))
        for name, schema in self._parameters("query").items():
            if schema["type"] == "array" and isinstance(rest.get(name), list):
                rest[name] = ",".join(map(str, rest[name]))
        query = {name: _take_text(rest, name) for name in self._parameters("query")}
        key = _take_text(rest, KEY_ARGUMENT)
        # Some hosts order an object's members at random, and a retry must be the same request.
        body = jsontext.encode(rest) if key is None else _in_name_order.encode(rest)
        return {
            "method": self.method,
            "url": path,
            "params": {name: text for name, text in query.items() if text is not None},
            "headers": {} if key is None else {IDEMPOTENCY_HEADER: _as_header(key)},
            "content": body if "requestBody" in self.described else None,
        }

    def _parameters(self, place: str) -> dict[str, Json]:
        return {
            each["name"]: each["schema"] | {"description": each.get("description", "")}
            for each in self.described.get("parameters", ())
            if each["in"] == place
        }

    @cached_property
    def input_schema(self) -> Json:
        body = _json_schema(self.described.get("requestBody", {}))
        fields = {
            name: schema if "type" in schema else ANY_VALUE | schema
            for name, schema in body.get("properties", {}).items()
            if name not in NOT_OFFERED
        }
        properties = self._parameters("path") | self._parameters("query") | fields
        if "cursor" in properties:
            properties["cursor"]["description"] = "An earlier result's nextCursor."
        if key := self._parameters("header").get(IDEMPOTENCY_HEADER):
            advice = "Make up a new one for each intent, and reuse it when you retry."
            properties[KEY_ARGUMENT] = key | {"description": advice}
        required = [*self._parameters("path"), *body.get("required", ())]
        return {"type": "object", "properties": properties, "required": required}

    @cached_property
    def output_shapes(self) -> list[Json]:
        return [
            _json_schema(response) or {"type": "null"}
            for status, response in self.described["responses"].items()
            if status.startswith("2")
        ]

    @cached_property
    def payload_names(self) -> set[str]:
        return set(payload_names_in(self.output_shapes))


class Upload(Operation):
    """The API takes a file's raw bytes, which a model writes as text or as base64."""

    @cached_property
    def input_schema(self) -> Json:
        schema = super().input_schema
        content = {
            "text": {"type": "string", "description": "A text file's content, stored as UTF-8."},
            "base64": {"type": "string", "description": "Or any file's bytes."},
        }
        return schema | {"properties": schema["properties"] | content}

    def request(self, arguments: Json) -> Json:
        rest = dict(arguments)
        content = _file_content(rest.pop("text", None), rest.pop("base64", None))
        if len(content) > MAX_FILE_BYTES:
            raise PayloadTooLarge(
                f"This tool takes a file of at most {MAX_FILE_BYTES:,} bytes."
                " Send a larger one with `tavern upload`, or to POST /v1/files."
            )
        return super().request(rest) | {"content": content}


def operations_in(document: Json) -> Callable[[str], Operation]:
    """Gives the operation that has an id."""
    components = document["components"]["schemas"]
    by_id = {
        described["operationId"]: (method.upper(), path, described)
        for path, methods in document["paths"].items()
        for method, described in methods.items()
    }

    def operation(operation_id: str) -> Operation:
        method, path, described = by_id[operation_id]
        kind = Upload if operation_id == UPLOAD else Operation
        return kind(method, path, _inlined(described, components))

    return operation


def _file_content(text: Any, encoded: Any) -> bytes:
    if isinstance(text, str) and encoded is None:
        return text.encode()
    if not (isinstance(encoded, str) and text is None):
        message = "Give the content as a string, in either `text` or `base64`."
        raise InvalidBody.at("text", code="required", message=message)
    # It may come as a data: URL, in lines, unpadded, or in the alphabet for URLs.
    digits = "".join(encoded.rpartition(";base64,")[2].split()).rstrip("=")
    try:
        return base64.b64decode(digits + "=" * (-len(digits) % 4), b"-_", validate=True)
    except ValueError:
        raise InvalidBody.at("base64", code="invalid", message="This is not base64.") from None


def _take_text(arguments: Json, name: str) -> str | None:
    """Remove an argument that travels in the URL or a header, where all is short text."""
    value = arguments.pop(name, None)
    if value is None:
        return None
    if isinstance(value, dict | list):
        raise InvalidBody.at(name, code="invalid", message="This must be a string or a number.")
    text = value if isinstance(value, str) else jsontext.dump(value)
    if len(text) > MAX_URL_ARGUMENT:
        message = f"This may hold at most {MAX_URL_ARGUMENT} characters."
        raise InvalidBody.at(name, code="max_length", message=message)
    return text


def _as_header(key: str) -> str:
    """A header is ASCII. A key that only its escapes would make too long goes as its hash."""
    escaped = quote(key, safe=" :/")
    return sha256(key) if len(key) <= MAX_KEY < len(escaped) else escaped


def _json_schema(holder: Json) -> Json:
    """Of its one media type."""
    return next((each["schema"] for each in holder.get("content", {}).values()), {})


def _inlined(node: Any, components: Json) -> Any:
    """A tool's schema must stand alone, so each reference gives way to what it names."""
    if isinstance(node, list):
        return [_inlined(each, components) for each in node]
    if not isinstance(node, dict):
        return node
    if "$ref" in node:
        return _inlined(components[node["$ref"].rpartition("/")[2]], components)
    return {
        name: _inlined(value, components)
        for name, value in node.items()
        if name != "x-spec-enum-id"  # the generator's own note, and a keyword that no host knows
    }
