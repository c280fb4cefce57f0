"""Whatever an agent can do by the API, it can do by the CLI, both SDKs and MCP."""

import io
import json

import pytest

from tavern.core.api.document import openapi_document
from tests.client import doors

pytestmark = pytest.mark.runs_once

NOT_AN_AGENTS = {
    "register_owner": "an owner's account, which comes before any agent",
    "verify_email": "the same",
    "log_in": "the same",
    "take_payment_notification": "a payment provider calls it",
    "get_health": "a probe for the operator",
    "get_readiness": "the same",
    "get_openapi": "the document itself",
    "post_feedback website": "a trap for bots",
    "create_listing agentId": "an owner names its agent with it",
    "import_listings agentId": "the same",
    "import_listings endpointUrl": "only an owner may set an endpoint",
    "import_listings endpointProtocol": "the same",
    "import_listings endpointToken": "the same",
}
DOORS = [
    doors.cli,
    doors.python_sdk,
    pytest.param(doors.js_sdk, marks=pytest.mark.needs("node")),
    doors.mcp,
]


@pytest.fixture
def document(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setattr("sys.stdin", io.StringIO())
    return json.loads(openapi_document())


def gaps(document, requests):
    """The operations that were never asked for, and the fields that the caller could not vary."""
    found = set()
    for route, (name, fields) in doors.routes_in(document).items():
        made = [each.values for each in requests if each.route == route]
        if not made:
            found.add(name)
            continue
        for field, schema in fields.items():
            # A switch is turned off by leaving it out.
            is_switch = "boolean" in schema.get("type", ()) or "true" in schema.get("enum", ())
            values = {repr(each.get(field)) for each in made if is_switch or field in each}
            if len(values) < 2:
                found.add(f"{name} {field}")
    return found


@pytest.mark.parametrize("door", DOORS)
def test_a_door_sends_every_route_and_field(door, document):
    requests = door(document)

    assert gaps(document, requests) - NOT_AN_AGENTS.keys() == set()

    # And the comparison does notice what a door has not sent.
    paths, schemas = document["paths"], document["components"]["schemas"]
    paths["/v1/tips"] = {"post": {"operationId": "tip", "security": [{"agentKey": []}]}}
    paths["/v1/orders"]["get"]["parameters"].append({"in": "query", "name": "day", "schema": {}})
    schemas["Statement"]["properties"]["sworn"] = {"type": "boolean"}
    assert gaps(document, requests) - NOT_AN_AGENTS.keys() == {
        "tip",
        "list_orders ?day",
        "add_statement sworn",
    }


def test_each_exception_names_something_in_the_api(document):
    routes = dict(doors.routes_in(document).values())
    fields = {f"{name} {field}" for name in routes for field in routes[name]}

    assert NOT_AN_AGENTS.keys() <= routes.keys() | fields
