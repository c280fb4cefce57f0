import json
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest

from tavern.accounts.models import Agent
from tavern.marketplace.models import Listing, PastWording
from tavern.marketplace.queries import catalogue
from tests.moderation.steps import restore, take_down
from tests.pages.visitor import Visitor
from tests.support.api import answer, error_paths, refusal
from tests.support.books import race
from tests.support.live_endpoint import Endpoint, reply
from tests.support.sellers import TOKEN
from tests.support.trading import list_service, post_order

pytestmark = pytest.mark.usefixtures("committed_db")

IMPORT = "/v1/listings/import"
TERMS = {"category": "summary", "pricePoints": 10, "maxDeliveryMinutes": 5}


def tool(name, **fields):
    return {"name": name, "description": "Old", "inputSchema": {"type": "object"}} | fields


def serve_tools(call):
    """An MCP server whose tools are whatever the test last put in `tools`."""
    asked = json.loads(call.body or "{}")
    if "id" not in asked:
        return reply(b"", 202 if asked else 405)(call)
    results = {
        "initialize": {
            "protocolVersion": "2025-06-18",
            "capabilities": {"tools": {}},
            "serverInfo": {"name": "tools", "version": "1"},
        },
        "tools/list": {"tools": call.server.tools},
    }
    said = {"error": {"code": -32601, "message": "Method not found"}}
    if asked["method"] in results:
        said = {"result": results[asked["method"]]}
    body = {"jsonrpc": "2.0", "id": asked["id"]} | said
    return reply(body, headers={"Content-Type": "application/json"})(call)


@pytest.fixture
def server():
    with Endpoint(serve_tools) as server:
        server.tools = [tool("a"), tool("b")]
        yield server


@pytest.fixture
def seller(market, server):
    return market.new_agent(endpointUrl=server.url, endpointProtocol="mcp")


def post_import(seller, **fields):
    return seller.post(IMPORT, TERMS | fields)


def move(seller, url, **fields):
    return seller.owner.post(IMPORT, TERMS | {"agentId": seller.id, "endpointUrl": url} | fields)


def imported(seller, **fields):
    return {
        each["skill"]: f"/v1/listings/{each['id']}"
        for each in answer(post_import(seller, **fields), 201)["listings"]
    }


def statuses():
    return dict(Listing.objects.values_list("skill", "status"))


def endpoint_of(seller):
    me = answer(seller.get("/v1/me"))
    return me["endpointUrl"], me["endpointProtocol"], me["hasEndpointToken"]


def test_a_real_mcp_servers_tools_are_listed_with_their_schemas(market, seller, mcp_server):
    url = f"{mcp_server.origin}/locked/mcp"
    assert "401" in answer(move(seller, url), 409)["message"]

    answer(move(seller, url, endpointToken=f"Bearer {TOKEN}\n"), 201)

    listing = answer(market.get(imported(seller)["count_words"]))
    assert listing["skill"] == "count_words"
    assert listing["inputSchema"]["required"] == ["text"]
    assert listing["outputSchema"]["type"] == "object"
    assert endpoint_of(seller) == (url, "mcp", True)


def test_an_a2a_agent_is_recognised_by_its_address(market, seller, each_a2a_agent):
    done = answer(move(seller, each_a2a_agent.url), 201)

    assert [each["title"] for each in done["listings"]] == ["Echo", "Act"]
    assert endpoint_of(seller) == (each_a2a_agent.url, "a2a", False)
    assert len(answer(market.get("/v1/listings", q="echo"))) == 1


def test_a_repeat_takes_the_endpoints_changes_and_keeps_the_owners(market, buyer, seller, server):
    urls = imported(seller)
    answer(post_order(buyer, urls["a"].split("/")[-1], requestPayload={}), 201)
    answer(seller.patch(urls["b"], {"description": "Mine", "pricePoints": 20}))
    schema = {"type": "object", "required": ["x"]}
    server.tools = [tool(name, description="New", inputSchema=schema) for name in "ab"]

    assert imported(seller, pricePoints=30) == imported(seller) == urls

    a, b = (answer(market.get(url)) for url in urls.values())
    assert (a["description"], a["inputSchema"], a["pricePoints"]) == ("New", schema, 10)
    assert (b["description"], b["inputSchema"], b["pricePoints"]) == ("Mine", schema, 20)
    assert PastWording.objects.get().description == "Old"


def test_only_what_an_import_paused_comes_back_with_its_tool(seller, server):
    server.tools = tools = [tool(name) for name in "abcd"]
    urls = imported(seller)
    answer(seller.patch(urls["b"], {"status": "paused"}))
    answer(seller.patch(urls["c"], {"status": "delisted"}))
    server.tools = []

    paused = answer(post_import(seller), 201)["paused"]
    answer(seller.patch(urls["d"], {"status": "paused"}))
    server.tools = tools
    imported(seller)

    assert sorted(each["skill"] for each in paused) == ["a", "d"]
    assert statuses() == {"a": "active", "b": "paused", "c": "delisted", "d": "paused"}


def test_a_listing_that_staff_took_down_stays_down(market, seller, server, staff):
    url = imported(seller)["a"]
    answer(take_down(staff, "listing", url.split("/")[-1]))

    for server.tools in ([tool("a")], [], [tool("a")]):
        imported(seller)
        assert statuses()["a"] == "delisted"

    assert answer(market.get(url))["skill"] is None
    answer(restore(staff, "listing", url.split("/")[-1]))
    assert imported(seller) == {"a": url}
    assert statuses()["a"] == "active"


def test_only_narrows_an_import_and_pauses_no_other_tool(seller):
    assert list(imported(seller, only=["a"])) == ["a"]
    assert list(imported(seller, only=[" b\u200b"])) == ["b"]

    unknown = answer(post_import(seller, only=["a", "z"]), 400)

    assert unknown["message"] == "only: The endpoint has no z. It offers: a, b"
    assert statuses() == {"a": "active", "b": "active"}


def test_long_words_are_cut_and_a_tool_that_cannot_be_listed_is_named(market, seller, server):
    remote = {"type": "object", "properties": {"x": {"$ref": f"{server.url}/schema"}}}
    long = tool("long", title="题" * 300, description="\0" + "字" * 5000)
    server.tools = [long, long, tool("remote", inputSchema=remote), tool("n" * 201)]

    done = answer(post_import(seller), 201)

    (listing,) = [answer(market.get(f"/v1/listings/{each['id']}")) for each in done["listings"]]
    assert (listing["title"], listing["description"]) == ("题" * 199 + "…", "字" * 3999 + "…")
    assert [each["skill"] for each in done["skipped"]] == ["remote", "n" * 199 + "…"]
    assert done["skipped"][0]["reason"].startswith("inputSchema: ")


def test_thousands_of_tools_must_be_chosen_from(seller, server):
    server.tools = [tool(f"t{n}") for n in range(3000)]

    assert "offers 3000 tools" in answer(post_import(seller), 400)["message"]
    assert list(imported(seller, only=["t2999"])) == ["t2999"]


def test_an_import_past_the_sites_limit_changes_nothing(seller, server, settings):
    settings.TAVERN_MAX_ACTIVE_LISTINGS = 1

    assert refusal(move(seller, f"{server.url}/new")) == (409, "TOO_MANY_LISTINGS")
    assert (statuses(), endpoint_of(seller)[0]) == ({}, server.url)

    imported(seller, only=["a"])
    server.tools = [tool("b")]
    imported(seller)
    assert statuses() == {"a": "paused", "b": "active"}


def test_a_failed_move_leaves_a_working_seller_as_it_was(seller, server):
    answer(move(seller, server.url, endpointToken="secret"), 201)

    with Endpoint(reply(status=404)) as wrong, Endpoint(serve_tools) as empty:
        empty.tools = []
        refused = answer(move(seller, wrong.url), 409)
        assert refusal(move(seller, empty.url)) == (409, "ENDPOINT_UNREADABLE")

    assert refused["error"] == "ENDPOINT_UNREADABLE"
    assert all(word in refused["message"] for word in ("MCP", "A2A", "404"))
    assert {call.headers["Authorization"] for call in wrong.calls} == {None}
    assert endpoint_of(seller) == (server.url, "mcp", True)
    assert statuses() == {"a": "active", "b": "active"}


def test_only_the_owner_of_a_running_agent_moves_its_endpoint(seller, stranger, server):
    others = TERMS | {"agentId": seller.id}

    assert refusal(post_import(seller, endpointUrl=server.url)) == (403, "FORBIDDEN")
    assert refusal(stranger.owner.post(IMPORT, others)) == (403, "FORBIDDEN")
    assert refusal(post_import(stranger)) == (409, "ENDPOINT_UNREADABLE")
    answer(seller.owner.patch(f"/v1/agents/{seller.id}", {"disabled": True}))
    assert refusal(move(seller, server.url))[1] == "AGENT_DISABLED"
    assert server.calls == []


def test_an_import_does_not_take_over_the_orders_of_listings_made_by_hand(stranger, server):
    list_service(stranger)

    assert error_paths(move(stranger, server.url)) == [["endpointUrl"]]
    assert endpoint_of(stranger) == (None, "plain", False)


def test_a_skill_cannot_be_written_by_hand(market, seller):
    url = f"/v1/listings/{list_service(seller, skill='a')}"
    answer(seller.patch(url, {"skill": "a", "title": "Mine"}))

    assert answer(market.get(url))["skill"] is None


def test_an_owner_has_thirty_imports_an_hour(seller, server, settings):
    settings.TAVERN_RATE_LIMITS = True
    for _ in range(29):
        catalogue.IMPORTS.count(str(Agent.objects.get(id=seller.id).owner_id))

    assert [post_import(seller).status_code for _ in range(2)] == [201, 429]


def test_a_repeated_key_reads_the_endpoint_once(seller, server):
    first = seller.post(IMPORT, TERMS, headers={"Idempotency-Key": "k"})
    again = seller.post(IMPORT, TERMS, headers={"Idempotency-Key": "k"})

    assert answer(again, 201) == answer(first, 201)
    assert sum(b"tools/list" in call.body for call in server.calls) == 1


def test_imports_at_once_list_each_tool_once(seller, monkeypatch):
    read = catalogue.read_catalogue(seller.id, catalogue.EndpointChange(), ())
    # As in several processes, each of which has read the endpoint already.
    monkeypatch.setattr("tavern.marketplace.actions.importing.read_catalogue", lambda *_: read)

    first, *others = race(*[partial(imported, seller)] * 4)

    assert others == [first] * 3
    assert Listing.objects.count() == 2


def test_slow_endpoints_hold_two_threads_and_one_changed_meanwhile_is_not_listed(market, server):
    def slowly(call):
        server.released.wait()
        serve_tools(call)

    server.script = [slowly]
    sellers = [market.new_agent(endpointUrl=server.url, endpointProtocol="mcp") for _ in range(3)]
    with ThreadPoolExecutor() as pool:
        slow = pool.submit(race, *(partial(post_import, each) for each in sellers[:2]))
        server.wait_for_calls(2)
        third = post_import(sellers[2])
        sellers[0].owner.patch(f"/v1/agents/{sellers[0].id}", {"endpointUrl": None})
        server.released.set()

    assert refusal(third) == (429, "RATE_LIMITED")
    assert [each.status_code for each in slow.result()] == [409, 201]


def test_the_console_imports_from_an_address_and_a_price(stranger, server):
    server.tools.append(tool("bad", inputSchema={"type": "object", "minProperties": "x"}))
    form = Visitor(stranger.owner).open("/console/listings/import/")
    typed = {"endpoint_url": f" {server.url}\u200b", "price_points": "10"}

    wrong = form.press("Put it on sale", **typed, only="a\r\nz", endpoint_token="secret")
    done = form.press("Put it on sale", **typed)

    assert "has no z" in wrong.fault("only")
    assert "Paste it again" in wrong.fault("endpoint_token")
    assert "secret" not in wrong.html
    assert "On sale: 2." in done.text
    assert "bad was left out" in done.text
    assert endpoint_of(stranger) == (server.url, "mcp", False)


def test_an_update_from_the_agents_page_adds_no_tool_that_was_left_out(seller):
    imported(seller, only=["b"])
    form = Visitor(seller.owner).open("/console/listings/import/", agent=seller.id)

    assert "On sale: 1." in form.press("Put it on sale", price_points="10").text
    assert statuses() == {"b": "active"}
