"""The OpenAPI document, rearranged for reading."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any

from tavern.core.api.document import openapi_document

Schema = dict[str, Any]

MAX_FIELD_DEPTH = 3
_BOUNDS = {
    "minimum": "≥ {}",
    "maximum": "≤ {}",
    "minLength": "length ≥ {}",
    "maxLength": "length ≤ {}",
    "default": "default {}",
}


@dataclass(frozen=True)
class Field:
    name: str
    type: str
    required: bool
    note: str
    place: str = ""


@dataclass(frozen=True)
class Answer:
    status: str
    type: str
    fields: list[Field]


@dataclass(frozen=True)
class Failure:
    status: str
    code: str
    message: str


@dataclass(frozen=True)
class Operation:
    id: str
    tag: str
    method: str
    path: str
    summary: str
    description: str
    credentials: list[str]
    parameters: list[Field]
    body: list[Field]
    answers: list[Answer]
    failures: list[Failure]

    def mentions(self, words: str) -> bool:
        codes = " ".join(failure.code for failure in self.failures)
        text = f"{self.method} {self.path} {self.summary} {codes}".casefold()
        return all(word in text for word in words.casefold().split())


@cache
def operations() -> list[Operation]:
    document = json.loads(openapi_document())
    reader = _Reader(document["components"]["schemas"])
    return [
        reader.operation(method, path, entry)
        for path, methods in document["paths"].items()
        for method, entry in methods.items()
    ]


@dataclass(frozen=True)
class _Reader:
    components: dict[str, Schema]

    def operation(self, method: str, path: str, entry: Schema) -> Operation:
        responses = entry["responses"].items()
        return Operation(
            id=entry["operationId"],
            tag=entry["tags"][0],
            method=method.upper(),
            path=path,
            summary=entry["summary"],
            description="" if entry["description"] == entry["summary"] else entry["description"],
            credentials=[next(iter(each), "") for each in entry.get("security", [{}])],
            parameters=[self._parameter(each) for each in entry.get("parameters", ())],
            body=list(self._fields(self._content(entry.get("requestBody", {})))),
            answers=[self._answer(status, each) for status, each in responses if status < "400"],
            failures=[
                Failure(status, *line.removeprefix("- `").split("`: ", 1))
                for status, each in responses
                if status >= "400"
                for line in each["description"].splitlines()
            ],
        )

    def _parameter(self, entry: Schema) -> Field:
        schema = entry["schema"] | {"description": entry.get("description", "")}
        required = entry.get("required", False)
        return Field(entry["name"], self._type(schema), required, _note(schema), entry["in"])

    def _answer(self, status: str, response: Schema) -> Answer:
        schema, media_type = self._content(response), next(iter(response.get("content", [""])))
        kind = self._type(schema) if media_type == "application/json" else media_type
        return Answer(status, kind, list(self._fields(schema)))

    def _content(self, message: Schema) -> Schema:
        return next((each["schema"] for each in message.get("content", {}).values()), {})

    def _resolved(self, schema: Schema) -> Schema:
        """Follow a reference. Of alternatives, the first is the fullest."""
        if "$ref" in schema:
            return self._resolved(self.components[schema["$ref"].rpartition("/")[2]])
        if choices := schema.get("anyOf") or schema.get("oneOf") or schema.get("allOf"):
            return self._resolved(choices[0])
        return schema

    def _type(self, schema: Schema) -> str:
        if choices := schema.get("anyOf") or schema.get("oneOf"):
            return " | ".join(dict.fromkeys(map(self._type, choices)))
        schema = self._resolved(schema)
        kinds = schema.get("type", "any")
        if kinds == "array":
            return f"{self._type(schema.get('items', {}))}[]"
        return " | ".join(
            schema.get("format", kind) if kind == "string" else kind
            for kind in ([kinds] if isinstance(kinds, str) else kinds)
        )

    def _fields(self, schema: Schema, prefix: str = "") -> Iterator[Field]:
        schema = self._resolved(schema)
        if "items" in schema:
            yield from self._fields(schema["items"], f"{prefix}[]")
        if prefix.count(".") >= MAX_FIELD_DEPTH:
            return
        for name, inner in schema.get("properties", {}).items():
            path = f"{prefix}.{name}" if prefix else name
            yield Field(path, self._type(inner), name in schema.get("required", ()), _note(inner))
            yield from self._fields(inner, path)


def _note(schema: Schema) -> str:
    facts = [phrase.format(schema[key]) for key, phrase in _BOUNDS.items() if key in schema]
    if "enum" in schema:
        facts.append(" | ".join(map(str, schema["enum"])))
    return " ".join(filter(None, [schema.get("description"), ", ".join(facts)]))
