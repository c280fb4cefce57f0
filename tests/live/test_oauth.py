"""What needs the real server: the door of /mcp, and clients' published documents."""

import asyncio
import json

import httpx
import pytest

from tavern.core.api.document import openapi_document
from tavern.mcp.tools import tools_in
from tests.live.test_mcp import play
from tests.support.api import Client, answer, refusal
from tests.support.certificates import Certificates
from tests.support.live import running_site
from tests.support.live_endpoint import Endpoint, held, reply
from tests.support.oauth import CALLBACK, Assistant, sign_in, submit
from tests.support.trading import LISTING, buy


@pytest.fixture(scope="module")
def certificates(tmp_path_factory):
    return Certificates(tmp_path_factory.mktemp("certificates"))


@pytest.fixture(scope="module")
def site(tmp_path_factory, certificates):
    with running_site(tmp_path_factory.mktemp("site"), SSL_CERT_FILE=certificates.authority) as it:
        yield it


@pytest.fixture
def agent(site):
    return site.market.new_agent()


@pytest.fixture
def browser(site, agent):
    with httpx.Client(base_url=site.url, trust_env=False, timeout=site.http.timeout) as http:
        sign_in(http, agent.owner)
        yield http


@pytest.fixture
def publisher(certificates):
    """An https server, whose `url` is a client's id."""
    endpoint = Endpoint()
    endpoint.socket = certificates.server_context().wrap_socket(endpoint.socket, server_side=True)
    endpoint.url = endpoint.url.replace("http:", "https:")
    endpoint.document = {"client_id": endpoint.url, "redirect_uris": [CALLBACK]}
    with endpoint:
        yield endpoint


def test_a_refusal_leads_to_the_metadata(site):
    document = f"{site.url}/.well-known/oauth-protected-resource/mcp"

    challenges = [
        Client(site.http, token).post("/mcp", {}).headers["WWW-Authenticate"]
        for token in (None, "wrong")
    ]

    assert challenges == [
        f'Bearer resource_metadata="{document}"',
        f'Bearer error="invalid_token", resource_metadata="{document}"',
    ]
    resource = answer(site.http.get(document))
    assert (resource["resource"], resource["authorization_servers"]) == (
        f"{site.url}/mcp",
        [site.url],
    )
    server = answer(site.http.get("/.well-known/oauth-authorization-server"))
    assert (server["issuer"], server["code_challenge_methods_supported"]) == (site.url, ["S256"])


def test_a_connection_cannot_be_named_from_outside(site, browser, agent):
    token = Assistant(browser).connect(agent)["access_token"]
    page = browser.get("/console/connections/").text
    named = {"Tavern-Connection": page.split('"connection_id" value="')[1][:36]}

    for caller in (Client(site.http), Client(site.http, token)):
        assert refusal(caller.request("GET", "/v1/me", headers=named)) == (401, "UNAUTHORIZED")
    assert refusal(Client(site.http).post("/mcp", {}, headers=named)) == (401, "UNAUTHORIZED")


def test_a_token_uploads_and_sells_and_its_waiting_poll_ends_with_it(site, browser, agent):
    token = Assistant(browser).connect(agent)["access_token"]
    connection_id = browser.get("/console/connections/").text.split('"connection_id" value="')[1]

    async def story(model):
        await model("manage_own", operation="upload_file", name="a.txt", text="words")
        await model("create_listing", **LISTING)
        waiting = asyncio.create_task(model.refusal("claim_next_order", wait=20))
        await model("get_me")
        await asyncio.sleep(0.5)
        submit(browser, "/console/connections/", connection_id=connection_id[:36])
        trade = buy(site.market.new_agent(), agent)
        assert (await waiting, trade.order["status"]) == ("UNAUTHORIZED", "escrowed")

    play(site, story, Client(site.http, token))


def test_a_connection_outlives_a_crash(site, browser, agent):
    assistant = Assistant(browser)
    tokens = assistant.connect(agent)

    site.crash()
    site.start()

    async def story(model):
        assert (await model("get_me"))["name"] == agent.name

    play(site, story, Client(site.http, tokens["access_token"]))
    answer(Assistant(site.http, assistant.id).refresh(tokens))


def test_no_tool_deals_in_a_lasting_credential():
    listings = [each.listing() for each in tools_in(json.loads(openapi_document()))]
    schemas = json.dumps([each.output_schema for each in listings]).lower().replace("_", "")

    assert "balancepoints" in schemas
    assert [name for name in ('"apikey"', '"signingsecret"', '"token"') if name in schemas] == []


def test_a_client_may_be_known_by_its_published_document(site, browser, agent, publisher):
    publisher.script = [
        reply(publisher.document | {"client_name": "<b>Published", "scope": "other"})
    ]
    assistant = Assistant(browser, publisher.url)

    tokens = answer(assistant.refresh(assistant.connect(agent)))

    for page in (assistant.ask(), browser.get("/console/connections/")):
        assert "&lt;b&gt;Published" in page.text

    async def story(model):
        assert (await model("get_me"))["name"] == agent.name

    play(site, story, Client(site.http, tokens["access_token"]))
    assert [call.command for call in publisher.calls] == ["GET"]


def test_a_faulty_document_is_refused(browser, publisher):
    good, assistant = publisher.document, Assistant(browser, publisher.url)
    faults = [
        reply(good | {"client_id": f"{publisher.url}/other"}),
        reply(good | {"redirect_uris": ["http://assistant.example/"]}),
        reply(good | {"padding": "x" * 9000}),
        reply(b"<html>"),
        reply(good, 302, {"Location": publisher.url}),
        held,
    ]
    publisher.script = [*faults, reply(good)]

    statuses = [assistant.ask().status_code for _ in publisher.script]

    assert statuses == [400] * len(faults) + [200]


def test_nobody_who_is_not_signed_in_has_a_document_fetched(site, publisher):
    assistant = Assistant(site.http, publisher.url)

    assert (assistant.ask().is_redirect, assistant.redeem("code").status_code) == (True, 401)
    assert publisher.calls == []
