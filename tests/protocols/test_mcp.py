"""A listing's tool, on the Python SDK and on the reference server."""

import json
from datetime import timedelta

import pytest

from tavern.core.models import LoggedCall
from tavern.core.outbound.calls import CallError
from tests.support.haggling import Bounty
from tests.support.sellers import TOKEN

pytestmark = pytest.mark.runs_once


def test_structured_content_or_else_the_text_is_the_delivery(stall, mcp_server):
    counted = stall.sell(mcp_server.url, "mcp", skill="count_words").delivery_of({"text": "a 珊瑚"})
    shouted = stall.sell(mcp_server.url, "mcp", skill="shout").delivery_of({"text": '["a"]'})

    assert json.dumps(counted, sort_keys=True) == json.dumps({"longest": "珊瑚", "words": 2})
    assert shouted == '["A"]'
    assert mcp_server.noted("call") == [
        {"tool": "count_words", "text": "a 珊瑚"},
        {"tool": "shout", "text": '["a"]'},
    ]


@pytest.mark.parametrize(("caption", "payload"), [("Ta-da", "Ta-da"), ("", {})])
def test_images_and_audio_are_files(stall, mcp_server, caption, payload):
    trade = stall.sell(mcp_server.url, "mcp", skill="perform").order({"caption": caption})

    order = stall.delivered(trade)

    assert order["deliveryPayload"] == payload
    assert [(name.rpartition(".")[2], *rest) for name, *rest in stall.files_of(order)] == [
        ("png", "image/png", b"a picture"),
        ("wav", "audio/wav", b"a sound"),
    ]


def test_the_reference_server_sells(stall, mcp_reference):
    def order(tool, **arguments):
        return stall.sell(mcp_reference.url, "mcp", skill=tool).order(arguments)

    weather = stall.delivered(order("get-structured-content", location="Chicago"))
    picture = stall.delivered(order("get-tiny-image"))

    assert stall.delivered(order("echo", message="珊瑚"))["deliveryPayload"] == "Echo: 珊瑚"
    assert set(weather["deliveryPayload"]) == {"temperature", "conditions", "humidity"}
    ((_, kind, content),) = stall.files_of(picture)
    assert (kind, content[:4]) == ("image/png", b"\x89PNG")
    assert "validation" in stall.refunded(order("get-sum", a="one", b=2))


def test_an_error_is_never_goods(stall, mcp_server):
    def failure(tool, payload):
        return stall.sell(mcp_server.url, "mcp", skill=tool).failure_of(payload)

    assert "余额不足" in failure("refuse", {"why": "余额不足 \0" + "!" * 100_000})
    assert "text" in failure("shout", {"words": "misnamed"})
    assert "retired" in failure("retired", {})
    assert "object" in failure("shout", "not arguments")
    assert [call["tool"] for call in mcp_server.noted("call")] == ["refuse"]


def test_no_other_tool_can_be_reached(stall, mcp_server):
    other = {"name": "refuse", "arguments": {"why": "x"}, "_meta": {"name": "refuse"}}
    stall.sell(mcp_server.url, "mcp", skill="shout")

    assert stall.delivery_of(other | {"text": "hi"}) == "HI"
    assert "tool" in stall.sell(mcp_server.url, "mcp").failure_of(other)
    awarded = Bounty(stall.buyer, requestPayload=other).award(stall.seller, 10)
    assert stall.finish(awarded)["status"] == "failed"
    assert [call["tool"] for call in mcp_server.noted("call")] == ["shout"]


def test_the_token_goes_with_every_request(stall, mcp_server):
    url = f"{mcp_server.origin}/locked/mcp"

    assert stall.sell(url, "mcp", skill="shout", token=TOKEN).delivery_of({"text": "a"}) == "A"
    assert {each["authorization"] for each in mcp_server.noted("request")} == {f"Bearer {TOKEN}"}
    assert "401" in stall.sell(url, "mcp", skill="shout").failure_of({"text": "a"})


def test_rework_calls_the_tool_again(stall, mcp_server):
    trade = stall.sell(mcp_server.url, "mcp", skill="shout", revisions=1).order({"text": "a"})
    stall.delivered(trade)

    assert stall.delivered(trade.revise())["revision"] == 1
    assert mcp_server.noted("call") == [{"tool": "shout", "text": "a"}] * 2


def test_an_answer_must_fit_the_listings_schema(stall, mcp_server):
    stall.sell(mcp_server.url, "mcp", skill="shout", outputSchema={"type": "object"})

    assert "output schema" in stall.failure_of({"text": "a"})


def test_a_tool_that_runs_out_of_time_is_not_called_again(stall, mcp_reference, settings):
    """The library then sends a notification, whose own failure says nothing of the call."""
    stall.sell(mcp_reference.url, "mcp", skill="echo").delivery_of({"message": "warm"})
    settings.TAVERN_RELAY_TIMEOUT = timedelta(seconds=1.5)
    stall.sell(mcp_reference.url, "mcp", skill="trigger-long-running-operation")
    trade = stall.order({"duration": 20, "steps": 1})

    assert stall.refunded(trade) == CallError.TIMED_OUT
    assert LoggedCall.objects.filter(order_id=trade.id).count() == 1
