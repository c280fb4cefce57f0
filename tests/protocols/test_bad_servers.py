"""Servers that misbehave. Each order ends in a refund, and its seller can read why."""

import gc
import gzip
import json
import socket
import time
from datetime import timedelta

import psutil
import pytest

from tavern.core.outbound import addresses
from tavern.core.outbound.calls import CallError
from tests.protocols.stall import causes
from tests.support.api import answer
from tests.support.live_endpoint import reply
from tests.support.sellers import script

pytestmark = pytest.mark.runs_once

JSON = {"Content-Type": "application/json"}
each_protocol = pytest.mark.parametrize("protocol", ["a2a", "mcp"])


def card(url, binding="JSONRPC"):
    interface = {"url": url, "protocolBinding": binding, "protocolVersion": "1.0"}
    return reply({"name": "Odd", "supportedInterfaces": [interface]}, headers=JSON)


def rpc(**outcome):
    def step(call):
        asked = json.loads(call.body)["id"]
        reply({"jsonrpc": "2.0", "id": asked} | outcome, headers=JSON)(call)

    return step


def task(state, **fields):
    return {"id": "t", "contextId": "c", "status": {"state": f"TASK_STATE_{state}"}} | fields


def tool_result(**fields):
    return rpc(result={"resultType": "complete", "content": []} | fields)


def good_answer(text):
    return rpc(result=task("COMPLETED", artifacts=[{"artifactId": "a", "parts": [{"text": text}]}]))


def stream(piece, pause):
    def step(call):
        call.begin(200, {"Content-Type": "text/event-stream"})
        while not call.server.released.is_set():
            call.wfile.write(piece)
            time.sleep(pause)

    return step


@pytest.fixture
def odd_seller(stall, endpoint):
    """Sells a server that opens as its protocol says, and then takes steps. The last repeats."""

    def start(protocol, *steps, tool=None, **options):
        def serve(call):
            method = json.loads(call.body or "{}").get("method")
            if protocol == "a2a" and not method:
                return card(server.url)(call)
            if method == "server/discover":
                versions = {"supportedVersions": ["2026-07-28"], "capabilities": {"tools": {}}}
                return tool_result(ttlMs=0, cacheScope="private", **versions)(call)
            if method == "tools/list":
                tools = [{"name": "odd", "inputSchema": {"type": "object"}} | (tool or {})]
                return tool_result(ttlMs=0, cacheScope="private", tools=tools)(call)
            server.asked.append(method)
            return steps[min(len(server.asked), len(steps)) - 1](call)

        server = endpoint(serve)
        server.asked = []
        stall.sell(server.url, protocol, skill="odd", **options)
        return server

    return start


@pytest.fixture
def dead_url():
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{unheard.getsockname()[1]}/"


def test_a_card_is_followed_to_another_origin_without_the_token(stall, a2a_agent, endpoint):
    signpost, shelf = endpoint(card(f"{a2a_agent.origin}/rpc")), endpoint(reply(b"\xff"))
    payload = script({"artifacts": [[{"url": shelf.url}]]})

    order = stall.delivered(stall.sell(signpost.url, token="secret").order(payload))

    assert stall.files_of(order)[0][2] == b"\xff"
    assert signpost.calls[0].headers["Authorization"] == "Bearer secret"
    assert {each["authorization"] for each in a2a_agent.noted("request")} == {None}
    assert shelf.calls[0].headers["Authorization"] is None


@pytest.mark.parametrize("names", ["card", "file"])
def test_a_private_address_that_a_server_names_is_not_called(
    names, stall, endpoint, odd_seller, settings
):
    """The seller is on loopback too, so private addresses are allowed until it has answered."""
    private = endpoint()

    def then_forbid(step):
        def forbidding(call):
            settings.TAVERN_ALLOW_PRIVATE_ENDPOINTS = False
            step(call)

        return forbidding

    settings.TAVERN_ALLOW_PRIVATE_ENDPOINTS = True
    if names == "card":
        stall.sell(endpoint(then_forbid(card(private.url))).url)
    else:
        message = {"messageId": "m", "role": "ROLE_AGENT", "parts": [{"url": private.url}]}
        odd_seller("a2a", then_forbid(rpc(result={"message": message})))

    assert CallError.FORBIDDEN in stall.failure_of()
    assert private.calls == []


@each_protocol
def test_the_address_that_is_dialled_is_judged_too(
    protocol, stall, endpoint, settings, monkeypatch
):
    """As when a name that looks public resolves to a private address."""
    private = endpoint()
    stall.sell(private.url, protocol, skill="odd")
    settings.TAVERN_ALLOW_PRIVATE_ENDPOINTS = False
    monkeypatch.setattr(addresses, "_is_plainly_private", lambda host: False)

    assert CallError.UNREACHABLE in stall.failure_of({})
    assert private.calls == []


def test_a_card_that_leads_nowhere(stall, endpoint, dead_url):
    other = endpoint()

    for step, why in [
        (card(other.url.replace("//", "//me:hunter2@")), CallError.FORBIDDEN),
        (card(other.url.replace("http", "ftp")), CallError.FORBIDDEN),
        (card(dead_url), CallError.UNREACHABLE),
        (card(other.url, "GRPC"), "card"),
        (reply(b"<html>Welcome!</html>"), "card"),
        (reply([]), "card"),
        (reply(status=404), "404"),
    ]:
        cause = stall.sell(endpoint(step).url).failure_of()
        assert why in cause
        assert "hunter2" not in cause
    assert other.calls == []


@each_protocol
def test_a_redirect_is_not_followed(protocol, stall, endpoint, odd_seller):
    other = endpoint()
    redirect = reply(status=307, headers={"Location": other.url})

    odd_seller(protocol, redirect)
    assert "307" in stall.failure_of({})
    assert "307" in stall.sell(endpoint(redirect).url, protocol, skill="odd").failure_of({})
    assert other.calls == []


@each_protocol
def test_an_endless_stream_is_cut_by_size_or_by_time(protocol, stall, odd_seller, settings, caplog):
    odd_seller(protocol, stream(b": " + b"x" * 65_000 + b"\n\n", 0))
    assert CallError.OVERSIZED in stall.failure_of({})

    settings.TAVERN_RELAY_TIMEOUT = timedelta(seconds=0.5)
    server = odd_seller(protocol, stream(b": still here\n\n", 0.05))
    assert CallError.TIMED_OUT in stall.failure_of({})

    sockets = psutil.Process().net_connections()
    assert [each for each in sockets if each.raddr == server.server_address] == []
    gc.collect()
    assert [each.message for each in caplog.records if each.name == "asyncio"] == []


@each_protocol
def test_the_size_cap_counts_what_an_answer_unpacks_to(protocol, stall, odd_seller):
    packed = gzip.compress(b" " * 9 * 2**20)
    odd_seller(protocol, reply(packed, headers=JSON | {"Content-Encoding": "gzip"}))

    assert CallError.OVERSIZED in stall.failure_of({})


@each_protocol
def test_what_is_not_a_result_is_never_goods_nor_asked_for_again(protocol, stall, odd_seller):
    for step, why in [
        (rpc(error={"code": -32603, "message": "no GPU \0"}), "no GPU"),
        (reply("Sorry", status=500), "500"),
        (reply(b"Sorry", headers=JSON), ""),
        (reply(b"[" * 100_000, headers=JSON), ""),
        (rpc(result={"task": 7, "content": 7}), ""),
        (rpc(result={}), ""),
        (lambda call: None, CallError.DROPPED),
    ]:
        server = odd_seller(protocol, step)
        assert why in stall.failure_of({})
        assert len(server.asked) == 1


@each_protocol
def test_an_error_that_repeats_the_token_does_not_show_it(protocol, stall, odd_seller):
    error = rpc(error={"code": -32603, "message": "sk-s3cret has expired"})
    odd_seller(protocol, error, token="sk-s3cret")
    trade = stall.order({})

    assert "has expired" in stall.refunded(trade)
    assert "s3cret" not in json.dumps(trade.events) + stall.call_log(trade).html


def test_the_buyer_is_not_shown_a_key_in_the_sellers_address(stall, endpoint):
    server = endpoint(reply(b"<html>", headers=JSON))

    cause = stall.sell(f"{server.url}?key=sesame").failure_of()

    assert "card" in cause
    assert "sesame" not in cause


def test_a_fault_of_ours_before_any_request_is_not_the_sellers(stall, endpoint, monkeypatch):
    trade = stall.sell(endpoint().url).order()
    monkeypatch.setattr("tavern.marketplace.delivery.a2a.A2ACardResolver", None)

    with pytest.raises(TypeError):
        stall.work()

    assert (trade.status, causes(trade)) == ("relayed", [])


def test_a_plain_endpoint_gets_its_token_too(stall, endpoint):
    server = endpoint(lambda call: reply(dict(call.headers), 403)(call))
    trade = stall.sell(server.url, "plain", token="sk-s3cret").order()

    assert "403" in stall.refunded(trade)
    assert server.calls[0].headers["Authorization"] == "Bearer sk-s3cret"
    assert "Bearer *********" in stall.call_log(trade).text


def test_a_busy_server_is_tried_again(stall, odd_seller):
    odd_seller("mcp", reply(status=503), tool_result(structuredContent={"n": 10**30}))

    assert stall.delivery_of({}) == {"n": 10**30}


def test_a_result_that_breaks_its_tools_own_schema(stall, odd_seller):
    schema = {"type": "object", "required": ["total"]}
    step = tool_result(structuredContent={"sum": 1})
    odd_seller("mcp", step, tool={"outputSchema": schema}, outputSchema=schema)

    assert "schema" in stall.failure_of({})


def test_a_tools_schema_cannot_make_us_fetch_or_spin(stall, odd_seller, endpoint):
    other, slow = endpoint(), {"pattern": "^(a+)+$"}

    for schema in ({"$ref": other.url}, {"properties": {"text": slow}}):
        step = tool_result(structuredContent={"text": "a" * 28 + "!"})
        odd_seller("mcp", step, tool={"outputSchema": {"type": "object"} | schema})
        assert stall.delivery_of({}) == {"text": "a" * 28 + "!"}
    assert other.calls == []


def test_a_result_nested_too_deep(stall, odd_seller):
    odd_seller("mcp", tool_result(structuredContent=json.loads('{"a":' * 70 + "1" + "}" * 70)))

    assert "64" in stall.failure_of({})


def test_an_agent_that_is_away_for_a_poll_does_not_lose_its_task(stall, odd_seller):
    begun = rpc(result={"task": task("WORKING")})
    server = odd_seller("a2a", begun, reply(status=502), lambda call: None, good_answer("done"))

    assert stall.delivery_of("hello") == "done"
    assert server.asked == ["SendMessage", "GetTask", "GetTask", "GetTask"]


def test_an_agent_that_has_forgotten_its_task_is_not_asked_anew(stall, odd_seller):
    forgotten = rpc(error={"code": -32001, "message": "Task not found"})
    server = odd_seller("a2a", rpc(result={"task": task("WORKING")}), forgotten)

    assert "not found" in stall.failure_of()
    assert server.asked.count("SendMessage") == 1


def test_a_task_that_cannot_be_cancelled_is_let_go(stall, odd_seller):
    begun, working = rpc(result={"task": task("WORKING")}), rpc(result=task("WORKING"))
    server = odd_seller("a2a", begun, working, reply(status=500))
    trade = stall.order()
    stall.work()

    answer(stall.seller.post(trade.url("cancel")))
    stall.work_until(lambda: stall.is_idle)

    assert (server.asked, causes(trade)) == (["SendMessage", "GetTask", "CancelTask"], [])


def test_files_past_a_limit_leave_nothing_stored(stall, a2a_agent, endpoint, settings):
    settings.TAVERN_MAX_FILE_MB = 1
    small = {"raw": "aGk="}
    stall.sell(a2a_agent.url)

    for parts, why in [
        ([small] * 11, "10"),
        ([small, {"url": endpoint(reply(status=404)).url}], "404"),
        ([small, {"url": endpoint(stream(b"text, " * 10_000, 0)).url}], CallError.OVERSIZED_FILE),
    ]:
        assert why in stall.failure_of(script({"message": parts}))
    assert answer(stall.seller.get("/v1/files"))["files"] == []
