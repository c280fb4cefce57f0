import io
import zipfile

import pytest

from tavern.accounts.models import Agent
from tavern.core.db.encryption import decrypt
from tavern.core.models import IdempotencyKey
from tavern.ops.reencryption import reseal
from tests.pages.visitor import Visitor
from tests.support.api import PASSWORD, answer, error_paths, refusal

URL, TOKEN = "https://tools.example/mcp", "open-sesame"


@pytest.fixture
def seller(market):
    return market.new_agent(endpointUrl=URL, endpointProtocol="mcp", endpointToken=TOKEN)


def change(seller, **fields):
    return seller.owner.patch(f"/v1/agents/{seller.id}", fields)


def token_of(seller):
    stored = Agent.objects.get(id=seller.id).encrypted_endpoint_token
    return stored and decrypt(stored)


@pytest.mark.parametrize(
    ("fields", "token", "protocol"),
    [
        ({"endpointToken": "Authorization: bearer  new\u200b\r\n"}, "new", "mcp"),
        ({"endpointToken": ""}, "", "mcp"),
        ({"endpointToken": None, "endpointProtocol": "a2a"}, TOKEN, "a2a"),
        ({"endpointUrl": "https://TOOLS.example:443/other"}, TOKEN, "mcp"),
        ({"endpointUrl": "http://tools.example/mcp"}, "", "mcp"),
        ({"endpointUrl": "https://tools.example:8443/mcp"}, "", "mcp"),
        ({"endpointUrl": "https://other.example/", "endpointToken": "new"}, "new", "mcp"),
        ({"endpointUrl": None}, "", "plain"),
    ],
)
def test_a_token_belongs_to_its_origin(seller, fields, token, protocol):
    shown = answer(change(seller, **fields))

    assert token_of(seller) == token
    assert (shown["hasEndpointToken"], shown["endpointProtocol"]) == (bool(token), protocol)


def test_a_token_that_could_not_be_sent_is_refused(seller):
    for token in ("a\r\nX-Other: b", "two words", "令牌", "Bearer ", "x" * 8001):
        assert error_paths(change(seller, endpointToken=token)) == [["endpointToken"]]

    assert error_paths(change(seller, endpointUrl="", endpointToken="a")) == [["endpointToken"]]
    assert token_of(seller) == TOKEN


def test_staff_cannot_set_them_along_with_a_stop(seller, staff):
    for field in ({"endpointToken": "theirs"}, {"endpointProtocol": "a2a"}):
        response = staff.patch(f"/v1/agents/{seller.id}", {"disabled": True} | field)
        assert refusal(response) == (403, "FORBIDDEN")


def test_the_token_is_shown_and_kept_nowhere_in_the_clear(seller):
    url, body = f"/v1/agents/{seller.id}", {"endpointToken": TOKEN}
    changed = seller.owner.request("PATCH", url, body, headers={"Idempotency-Key": "k"})
    export = zipfile.ZipFile(io.BytesIO(seller.owner.get("/v1/owner/export").content))

    rows = [*Agent.objects.values(), *IdempotencyKey.objects.values()]
    seen = str([answer(changed), rows, [export.read(name) for name in export.namelist()]])

    assert TOKEN not in seen
    assert seen.count(Agent.objects.get().encrypted_endpoint_token) == 1


def test_the_console_keeps_replaces_and_removes_the_token(seller):
    page = Visitor(seller.owner).open(f"/console/agents/{seller.id}/")

    page = page.press("Save the settings")
    assert (token_of(seller), page.holds("endpoint_protocol")) == (TOKEN, "mcp")
    assert "no space" in page.press("Save the settings", endpoint_token="a b").fault(
        "endpoint_token"
    )
    page = page.press("Save the settings", endpoint_token="Bearer another-one")
    assert token_of(seller) == "another-one"
    assert "another-one" not in page.html
    page = page.press("Save the settings", removes_token="on")
    assert token_of(seller) == ""
    assert "A token is saved" not in page.text


def test_the_token_moves_to_a_new_secret_key(seller, settings):
    settings.SECRET_KEY, settings.SECRET_KEY_FALLBACKS = "new" * 20, [settings.SECRET_KEY]
    reseal(replace_unreadable=False)
    settings.SECRET_KEY_FALLBACKS = []

    assert token_of(seller) == TOKEN


def test_closing_the_account_erases_the_token(seller):
    Visitor(seller.owner).open("/accounts/close/").press("Close my account", password=PASSWORD)

    assert token_of(seller) == ""
