import json
import random
from decimal import Decimal

import pytest

from tavern.core import jsontext
from tavern.core.schemas import schema_faults, value_faults

DRAFT_7 = "http://json-schema.org/draft-07/schema#"


def codes(schema, value_text):
    return [fault.code for fault in value_faults(json.dumps(schema), value_text, path=())]


@pytest.mark.parametrize(
    "schema",
    [
        {"$ref": "https://schemas.invalid/a.json"},
        {"$ref": "file:///no/such/file.json"},
        {"$ref": "https://json-schema.org/draft/2020-12/schema"},
        {"properties": {"const": {"$ref": "other.json"}}},
        {"$schema": DRAFT_7, "dependencies": {"const": {"$ref": DRAFT_7}}},
        {"$ref": "#/$defs/missing"},
        {"$ref": "http://["},
        {"$schema": "https://schemas.invalid/meta"},
        {"$schema": 1},
        {"pattern": "(a)\\1"},
        {"pattern": "(?=a)"},
    ],
    ids=json.dumps,
)
def test_outside_references_and_backtracking_patterns_cannot_be_saved(schema):
    assert schema_faults(schema) != []


def test_an_inside_reference_is_followed():
    schema = {"$defs": {"n": {"type": "integer"}}, "items": {"$ref": "#/$defs/n"}}

    assert schema_faults(schema) == schema_faults({"const": {"$ref": "other.json"}}) == []
    assert [fault.path for fault in value_faults(json.dumps(schema), '[1,"2"]', path=("p",))] == [
        ("p", 1)
    ]


@pytest.mark.parametrize(
    ("schema", "value_text", "expected"),
    [
        ({"multipleOf": 0.01}, "19.99", []),
        ({"multipleOf": 0.01}, "19.999", ["multipleOf"]),
        ({"type": "integer"}, "1.0", []),
        ({"maximum": 10**30}, str(10**30 + 1), ["maximum"]),
        ({"pattern": "^(a+)+$"}, json.dumps("a" * 100 + "!"), ["pattern"]),
        ({"pattern": "^a{2,3}$"}, '"aaa"', []),
        ({"uniqueItems": True}, json.dumps([*range(999), 0]), ["uniqueItems"]),
        ({"$schema": DRAFT_7, "items": [{"type": "string"}]}, "[1]", ["type"]),
        (False, "1", ["falseSchema"]),
    ],
    ids=lambda each: str(each)[:30],
)
def test_values_are_judged_exactly(schema, value_text, expected):
    assert codes(schema, value_text) == expected


DOUBLING = {f"d{n}": {"anyOf": [{"$ref": f"#/$defs/d{n + 1}"}] * 2} for n in range(60)}


@pytest.mark.parametrize(
    ("schema", "value"),
    [
        ({"$defs": DOUBLING | {"d60": {"type": "string"}}, "$ref": "#/$defs/d0"}, 1),
        ({"pattern": "[ab]*a[ab]{9000}c"}, "".join(random.Random(1).choices("ab", k=150_000))),
        ({"uniqueItems": True}, [10**30 + n for n in range(7000)]),
        ({"items": {"enum": [*range(12), 0.5]}}, [Decimal("1e-400")] * 9000),
    ],
    ids=["references", "repetition", "uniqueness", "exponents"],
)
def test_a_check_that_would_take_too_long_is_stopped(schema, value):
    assert codes(schema, jsontext.dump(value)) == ["too_complex"]
