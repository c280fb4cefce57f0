"""Holds the SDK against the OpenAPI document."""

import ast
import inspect
import json
import re
import sys
from contextlib import suppress
from functools import cache
from typing import get_args, get_type_hints
from urllib.parse import parse_qs, urlsplit

import pytest

from tavern.client import Tavern
from tavern.client.errors import MissingCredential
from tavern.client.session import Resource
from tavern.client.transport import Transport
from tavern.core.api.document import openapi_document
from tests.client import write_shapes

pytestmark = pytest.mark.runs_once

SCHEMES = {"agent_key": "agentKey", "owner_token": "ownerToken", "supplier_key": "supplierKey"}
NOT_FOR_CLIENTS = {("get", "/v1/openapi.json"), ("post", "/v1/relay/payments/{}/notify")}
UNSENT_FIELDS = {
    ("post", "/v1/feedback"): {"website"},  # a trap for bots
}
OPEN_ENDED = {("post", "/v1/relay/callbacks")}
NOT_TEXT = {"limit": 1, "wait": 1, "timeout": 1, "source": b"X"}


class Sent(Exception):
    pass


@cache
def document():
    return json.loads(openapi_document())


def operations():
    return {
        (method, re.sub(r"{\w+}", "{}", path)): operation
        for path, methods in document()["paths"].items()
        for method, operation in methods.items()
    }


def every_argument(method):
    arguments = {}
    hints = get_type_hints(method)
    for name, parameter in inspect.signature(method).parameters.items():
        if parameter.kind is parameter.VAR_KEYWORD:
            for shape in get_args(hints[name]):
                arguments |= dict.fromkeys(shape.__annotations__, "X")
        elif parameter.kind is not parameter.VAR_POSITIONAL:
            arguments[name] = NOT_TEXT.get(name, "X")
    return arguments


@pytest.fixture
def requests(monkeypatch):
    """The first request of every public method, with every argument and each kind of credential."""

    def stop(_, method, target, headers, body, **__):
        fields = json.loads(body) if isinstance(body, bytes) else {}
        raise Sent(method.lower(), urlsplit(target), headers, fields)

    monkeypatch.setattr(Transport, "send", stop)
    found = []
    for kind in SCHEMES:
        tavern = Tavern("http://127.0.0.1", **{kind: SCHEMES[kind]})
        for part in [tavern, *(v for v in vars(tavern).values() if isinstance(v, Resource))]:
            for name, method in inspect.getmembers(part, inspect.ismethod):
                try:
                    with suppress(MissingCredential):
                        # A download goes to a file's own URL, which is no route of the API.
                        name.startswith("_") or name == "download" or method(
                            **every_argument(method)
                        )
                except Sent as sent:
                    verb, target, headers, body = sent.args
                    route = verb, target.path.replace("X", "{}")
                    found.append((route, set(parse_qs(target.query)), headers, set(body)))
    return found


def test_the_sdk_calls_every_route_and_no_other(requests):
    assert {route for route, *_ in requests} == set(operations()) - NOT_FOR_CLIENTS


def test_the_sdk_can_send_every_documented_field_and_sends_no_other(requests):
    for route, query, _, body in requests:
        operation = operations()[route]
        parameters = {p["name"] for p in operation.get("parameters", []) if p["in"] == "query"}
        fields = {
            field
            for name in write_shapes.references(operation.get("requestBody", {}))
            for field in document()["components"]["schemas"][name]["properties"]
        }
        alike = [each for each in requests if each[0] == route]
        assert query <= parameters, route
        assert body <= fields, route
        assert set().union(*(each[1] for each in alike)) == parameters - {"cursor"}, route
        if route not in OPEN_ENDED:
            sent = set().union(*(each[3] for each in alike))
            assert sent == fields - UNSENT_FIELDS.get(route, set()), route


def test_the_sdk_offers_each_route_the_credentials_that_it_takes(requests):
    for route in {route for route, *_ in requests}:
        taken = {scheme for choice in operations()[route].get("security", []) for scheme in choice}
        headers = [each[2] for each in requests if each[0] == route]
        offered = {h["Authorization"].split()[1] for h in headers if "Authorization" in h}
        assert offered == taken, route


def test_every_write_with_a_credential_and_nothing_else_has_an_idempotency_key(requests):
    for route, _, headers, _ in requests:
        is_keyed = "Authorization" in headers and route[0] != "get"
        assert ("Idempotency-Key" in headers) == is_keyed, route


@pytest.mark.parametrize("market", ["points", "relay"])
def test_the_types_are_those_of_the_document(market):
    written = (write_shapes.FOLDER / f"{market}.py").read_text()

    assert written == write_shapes.module(market, document()), write_shapes.__doc__


def test_the_client_needs_only_the_standard_library():
    imported = set()
    for file in write_shapes.FOLDER.parent.rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                imported |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                imported.add(node.module)

    outside = {name.split(".")[0] for name in imported if not name.startswith("tavern.client")}
    assert "json" in outside
    assert outside - sys.stdlib_module_names == {"jwt"}  # only if it is there: see test_verify.py
