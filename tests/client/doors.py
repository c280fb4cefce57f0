"""Drives each door in every way that it offers, and notes the requests that come out of it.

A door is driven once in each round, with other values, so that a constant does not pass for a
field that the caller can set.
"""

import argparse
import asyncio
import inspect
import json
import re
import subprocess
from contextlib import suppress
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from typing import get_args, get_type_hints
from unittest import mock
from urllib.parse import parse_qsl, urlsplit

import httpx2
from django.conf import settings

from tavern.client import Tavern, TavernError
from tavern.client.cli.main import build_parser
from tavern.client.cli.options import read_json
from tavern.client.session import Resource
from tavern.client.transport import Answer, Transport
from tavern.connections.credentials import SCOPE_KEY
from tavern.mcp.server import build_transport
from tests.support.live import CHECKOUT, PATIENCE_SECONDS

ROUNDS = (1, 2)
AGENT_KEY = "agentKey"
ENDLESS = {"work"}  # a loop over routes that have commands and methods of their own
NUMBERS = {"limit", "wait", "timeout"}


@dataclass(frozen=True)
class Sent:
    route: str  # as in "GET /v1/orders/ID"
    values: dict  # a query's as "?limit", a body's as "offer" and "offer.pricePoints"


def sent(method, target, body):
    url = urlsplit(target)
    values = {f"?{name}": value for name, value in parse_qsl(url.query)}
    if isinstance(body, bytes):
        body = json.loads(body) if body.startswith(b"{") else None
    for name, value in body.items() if isinstance(body, dict) else ():
        values[name] = value
        if isinstance(value, dict):
            values |= {f"{name}.{member}": each for member, each in value.items()}
    return Sent(f"{method} {re.sub(r'/ID[0-9]*', '/ID', url.path)}", values)


def example(schema, n):
    kind = schema.get("type", "string")
    kind = kind if isinstance(kind, str) else kind[0]
    if "properties" in schema:
        return {name: example(each, n) for name, each in schema["properties"].items()}
    examples = {"integer": n, "number": n, "boolean": n == 1, "object": {"a": n}}
    return (examples | {"array": [f"ID{n}"]}).get(kind, f"ID{n}")


class Server:
    """In place of the Python client's network. Its answers lead a call on to its next request."""

    def __init__(self):
        self.requests = []

    def attempt(self, n, call, *arguments, **keywords):
        self._round, self._answers = n, 0
        # No answer here is a true one, so most calls fail once their request has gone.
        with (
            mock.patch.object(Transport, "send", self._send),
            suppress(TavernError, SystemExit, LookupError, TypeError, AttributeError),
        ):
            call(Tavern("http://127.0.0.1", agent_key=AGENT_KEY), *arguments, **keywords)

    def _send(self, method, target, headers, body, **_):
        self.requests.append(sent(method, target, body))
        self._answers += 1
        if self._answers > 4:
            raise TavernError
        row = {"id": "ID", "status": "sent", "version": self._round}
        row |= {"endpointUrl": "ID", "endpointProtocol": "mcp"}
        is_list = re.match(r"/v1/(listings|demands|agents)\?", target)
        link = {"Link": f'<?cursor={self._round}>; rel="next"'}
        return Answer(200, link, json.dumps([] if is_list else row).encode())


def python_sdk(_document):
    server, tavern = Server(), Tavern("http://127.0.0.1")
    parts = {name: part for name, part in vars(tavern).items() if isinstance(part, Resource)}
    for group, part in {"": tavern, **parts}.items():
        for name, method in inspect.getmembers(part, inspect.ismethod):
            if name.startswith("_") or name in {*ENDLESS, "download", "wait"}:
                continue
            for n in ROUNDS:
                server.attempt(n, _call_method, group, name, _every_argument(method, n))
    return server.requests


def _call_method(tavern, group, name, arguments):
    getattr(getattr(tavern, group, tavern), name)(**arguments)


def _every_argument(method, n):
    arguments, hints = {}, get_type_hints(method)
    for name, parameter in inspect.signature(method).parameters.items():
        if parameter.kind is parameter.VAR_KEYWORD:
            for shape in get_args(hints[name]):
                arguments |= dict.fromkeys(shape.__annotations__, f"ID{n}")
        elif hints[name] is bool:
            arguments[name] = n == 1
        else:
            arguments[name] = n if name in NUMBERS else b"1" if name == "source" else f"ID{n}"
    return arguments


def cli(_document):
    """It writes files in the current folder."""
    server = Server()
    for n in ROUNDS:
        Path(f"ID{n}").write_text("1")
        for parser in commands(build_parser()).values():
            for words in _command_lines(parser, n):
                with suppress(SystemExit):
                    unset = dict.fromkeys(["url", "key", "token", "profile", "owner_token"])
                    options = parser.parse_args(words, argparse.Namespace(json=True, **unset))
                    server.attempt(n, options.run, options)
    return server.requests


def commands(parser, prefix=""):
    found = {}
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for word, each in action.choices.items():
                found |= commands(each, f"{word} ") or {prefix + word: each}
    return found


def _command_lines(parser, n):
    """What is required, with up to two options: some choose what the command does."""
    if parser.prog.split()[-1] in {*ENDLESS, "register", "login"}:
        return
    own = [each for each in parser._actions if each.default is not argparse.SUPPRESS]
    needed = [word for each in own if each.required for word in _words(each, n)]
    options = [_words(each, n) for each in own if not each.required]
    for count in range(3):
        for chosen in combinations(options, count):
            yield needed + [word for words in chosen for word in words]


def _words(action, n):
    value = {int: str(n), float: str(n), read_json: f'{{"a": {n}}}'}.get(action.type, f"ID{n}")
    if action.choices:
        value = list(action.choices)[n % len(action.choices)]
    return action.option_strings[:1] + ([] if action.nargs == 0 else [value])


def js_sdk(document):
    inputs = {
        route: [example({"properties": _as_input(fields)}, n) for n in ROUNDS]
        for route, (_, fields) in routes_in(document).items()
    }
    printed = subprocess.check_output(
        ["node", "test/survey.js", json.dumps(inputs)],
        cwd=CHECKOUT / "sdk",
        timeout=PATIENCE_SECONDS,
    )
    return [
        sent(*request["line"].split(), request["body"])
        for call in json.loads(printed)
        if call["credential"] in (AGENT_KEY, None)
        for request in call["sent"]
    ]


def _as_input(fields):
    return {name.lstrip("?"): schema for name, schema in fields.items() if "." not in name}


def mcp(document):
    """A host that knows only the list of tools calls each with every argument in its schema."""
    requests = []

    async def api(scope, receive, send):
        target = f"{scope['path']}?{scope['query_string'].decode()}"
        requests.append(sent(scope["method"], target, (await receive())["body"]))
        await send({"type": "http.response.start", "status": 204, "headers": []})
        await send({"type": "http.response.body"})

    transport = build_transport(api, json.dumps(document).encode())

    async def door(scope, receive, send):
        await transport.handle_request(scope | {SCOPE_KEY: None}, receive, send)

    async def main():
        host = httpx2.AsyncClient(
            transport=httpx2.ASGITransport(door),
            base_url=settings.TAVERN_BASE_URL,
            headers={"Authorization": f"Bearer {AGENT_KEY}"},
        )

        async def ask(method, **params):
            message = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
            return (await host.post("/mcp", json=message)).json()["result"]

        async with transport.run(), host:
            for tool in (await ask("tools/list"))["tools"]:
                schema = tool["inputSchema"]
                for choice in schema["properties"].get("operation", {}).get("enum", [None]):
                    for n in ROUNDS:
                        arguments = example(schema, n) | {"operation": choice, "base64": None}
                        await ask("tools/call", name=tool["name"], arguments=arguments)

    asyncio.run(main())
    return requests


def routes_in(document):
    """Each route that takes an agent's key or no credential, with its operation's id and fields."""

    def resolved(schema):
        (schema,) = schema.get("allOf", [schema])
        name = schema.get("$ref", "").rpartition("/")[2]
        return resolved(document["components"]["schemas"][name]) if name else schema

    def members(schema):
        choices = map(resolved, schema.get("oneOf", [schema]))
        found = {name: each for one in choices for name, each in one.get("properties", {}).items()}
        return {name: resolved(each) for name, each in found.items()}

    routes = {}
    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            if all(way and AGENT_KEY not in way for way in operation["security"]):
                continue
            queries = (each for each in operation.get("parameters", []) if each["in"] == "query")
            fields = {f"?{each['name']}": each["schema"] for each in queries}
            for media in operation.get("requestBody", {}).get("content", {}).values():
                for name, schema in members(media["schema"]).items():
                    inner = members(schema)
                    fields[name] = {"properties": inner} if inner else schema
                    fields |= {f"{name}.{member}": each for member, each in inner.items()}
            route = f"{method.upper()} {re.sub(r'{[^}]+}', 'ID', path)}"
            routes[route] = operation["operationId"], fields
    return routes
