"""Writes the SDK's types from the OpenAPI document.

Run `python -m tests.client.write_shapes` after changing the API.
"""

import json
import os
import re
from pathlib import Path

FOLDER = Path(__file__).resolve().parents[2] / "tavern/client/shapes"
HEADER = '''"""The {market} market's JSON. Written by `python -m tests.client.write_shapes`."""

from __future__ import annotations

from typing import Any, NotRequired, TypedDict
'''
# Request bodies that the SDK takes whole. Other requests are spelled out as parameters.
BODIES = {"points": [], "relay": ["GrantChange", "PricingChange", "SupplierChange"]}
PLAIN = {"string": "str", "integer": "int", "number": "float", "boolean": "bool", "null": "None"}
PLAIN |= {"object": "dict[str, Any]"}


def references(schema):
    return re.findall(r'"#/components/schemas/(\w+)"', json.dumps(schema))


def annotation(schema, schemas):
    if "$ref" in schema:
        (name,) = references(schema)
        return name if "properties" in schemas[name] else annotation(schemas[name], schemas)
    kinds = schema.get("type", [])
    choices = [
        f"list[{annotation(schema.get('items', {}), schemas)}]" if kind == "array" else PLAIN[kind]
        for kind in ([kinds] if isinstance(kinds, str) else kinds)
    ] or [
        annotation(each, schemas)
        for word in ("oneOf", "anyOf", "allOf")
        for each in schema.get(word, [])
    ]
    return "Any" if not choices or "Any" in choices else " | ".join(dict.fromkeys(choices))


def fields(name, schemas):
    lines = []
    for field, schema in schemas[name]["properties"].items():
        kind = annotation(schema, schemas)
        is_required = field in schemas[name].get("required", [])
        lines.append(f"    {field}: {kind if is_required else f'NotRequired[{kind}]'}\n")
    return lines


def module(market, document):
    schemas = document["components"]["schemas"]
    names = set(BODIES[market])
    for path, operations in document["paths"].items():
        if path.startswith("/v1/relay/") == (market == "relay"):
            for operation in operations.values():
                answers = operation["responses"]
                names.update(references([answers[code] for code in answers if code < "300"]))
    while more := set(references([schemas[name] for name in names])) - names:
        names |= more
    shapes = {name: fields(name, schemas) for name in names if "properties" in schemas[name]}
    text, written = HEADER.format(market=market), []
    for name in sorted(shapes, key=lambda name: (len(shapes[name]), name)):
        # A shape that adds to a large one extends it. Small ones overlap by chance.
        bases = [each for each in written if set(shapes[each]) < set(shapes[name])]
        base = bases[-1] if bases and len(shapes[bases[-1]]) > 6 else "TypedDict"
        own = [line for line in shapes[name] if line not in shapes.get(base, [])]
        text += f"\n\nclass {name}({base}):\n" + "".join(own)
        written.append(name)
    return text


if __name__ == "__main__":
    import django

    os.environ.setdefault("TAVERN_DATA_DIR", str(FOLDER.parents[2] / ".venv/lint-data"))
    os.environ["DJANGO_SETTINGS_MODULE"] = "tavern.settings"
    django.setup()
    from tavern.core.api.document import openapi_document

    for market in BODIES:
        (FOLDER / f"{market}.py").write_text(module(market, json.loads(openapi_document())))
