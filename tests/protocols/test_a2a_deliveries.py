"""What goes to an A2A agent, and what its answers become."""

import json
from base64 import b64encode

import pytest

from tests.support.api import answer
from tests.support.files import PAPER, PNG, upload
from tests.support.haggling import accept
from tests.support.live_endpoint import reply
from tests.support.sellers import TOKEN, script

pytestmark = pytest.mark.runs_once

TEXT, DATA = {"text": "一句话"}, {"data": {"pages": 3, "tags": ["a", None, 1.5]}}
PICTURE = {"raw": b64encode(PNG).decode(), "filename": "图.png", "mediaType": "image/png"}


def test_a_string_goes_as_text_and_an_object_as_data(stall, each_a2a_agent):
    stall.sell(each_a2a_agent.url)
    payloads = ["珊瑚 🐢\n\0", '{"looks": "like JSON"}', DATA["data"]]

    deliveries = [stall.delivery_of(payload) for payload in payloads]

    sent = [message["parts"] for message in each_a2a_agent.noted("message")]
    assert sent == [[{"text": payloads[0]}], [{"text": payloads[1]}], [DATA]]
    assert json.dumps(deliveries, sort_keys=True) == json.dumps(payloads)  # 3 is not 3.0


def test_other_json_goes_as_data_too(stall, a2a_agent):
    stall.sell(a2a_agent.url)
    payloads = [[1, "two"], 7, False, {}]

    assert json.dumps([stall.delivery_of(payload) for payload in payloads]) == json.dumps(payloads)


def nested(levels):
    return {"a": nested(levels - 1)} if levels else 1


def test_what_a2a_cannot_carry_is_refused_when_ordering(stall, a2a_agent):
    listing_id = stall.sell(a2a_agent.url).listing_id

    for payload, why in [([2**53 + 1], str(2**53 + 1)), (nested(33), "32 levels"), ("", "empty")]:
        body = {"listingId": listing_id, "requestPayload": payload}
        refused = answer(stall.buyer.post("/v1/orders", body), 400)
        assert why in refused["message"]

    assert stall.buyer.balance == 500
    assert stall.delivery_of(nested(32)) == nested(32)


def test_an_integer_is_not_rounded_for_a_seller_that_has_moved_to_a2a(stall, a2a_agent):
    stall.sell(a2a_agent.url, "plain")
    trade = stall.order([2**53 + 1], offer={"pricePoints": 10})
    stall.sell(a2a_agent.url)
    answer(accept(trade, stall.seller))

    assert str(2**53 + 1) in stall.refunded(trade)
    assert a2a_agent.noted("message") == []


def test_one_part_is_its_value_and_several_are_an_array(stall, each_a2a_agent):
    stall.sell(each_a2a_agent.url)
    both = [TEXT["text"], DATA["data"]]

    for turn, delivery in [
        ({"message": [TEXT]}, TEXT["text"]),
        ({"message": [TEXT, DATA]}, both),
        ({"artifacts": [[DATA]], "say": "All done!"}, DATA["data"]),
        ({"artifacts": [[TEXT], [DATA]]}, both),
    ]:
        assert stall.delivery_of(script(turn)) == delivery


def test_a_task_with_no_artifact_delivers_its_last_words_or_fails(stall, a2a_agent):
    stall.sell(a2a_agent.url)

    assert stall.delivery_of(script({"say": "42"})) == "42"
    assert stall.failure_of(script({}))


def test_files_go_both_ways(stall, each_a2a_agent, endpoint):
    shelf = endpoint(reply(b"a,b\n", headers={"Content-Type": "text/csv"}))
    linked = {"url": shelf.url, "filename": "table.csv", "mediaType": "text/csv"}
    payload = script({"artifacts": [[PICTURE, TEXT], [linked]]})

    trade = stall.sell(each_a2a_agent.url).order(payload, requestFiles=[upload(stall.buyer)])
    order = stall.delivered(trade)

    ((_, sent),) = (message["parts"] for message in each_a2a_agent.noted("message"))
    assert stall.download(sent.pop("url")) == PAPER
    assert sent == {"filename": "paper.pdf", "mediaType": "application/pdf"}
    assert order["deliveryPayload"] == TEXT["text"]
    assert stall.files_of(order) == [
        ("图.png", "image/png", PNG),
        ("table.csv", "text/csv", b"a,b\n"),
    ]


def test_a_file_alone_comes_beside_an_empty_payload(stall, a2a_agent):
    nameless = {"raw": PICTURE["raw"], "mediaType": "image/png"}

    order = stall.delivered(stall.sell(a2a_agent.url).order(script({"message": [nameless]})))

    ((name, kind, content),) = stall.files_of(order)
    assert (order["deliveryPayload"], name[-4:], kind, content) == ({}, ".png", "image/png", PNG)


def test_the_address_may_be_the_cards_and_the_binding_rest(stall, a2a_agent):
    for path in ("/", "/.well-known/agent-card.json", "/rest"):
        assert stall.sell(a2a_agent.origin + path).delivery_of(path) == path


def test_the_token_goes_with_every_request_and_into_no_log(stall, a2a_agent):
    trade = stall.sell(f"{a2a_agent.origin}/locked", token=TOKEN).order()

    assert stall.delivered(trade)["deliveryPayload"] == "hello"
    assert {each["authorization"] for each in a2a_agent.noted("request")} == {f"Bearer {TOKEN}"}
    assert TOKEN not in stall.call_log(trade).html
    assert "401" in stall.sell(f"{a2a_agent.origin}/locked", token="a-guess").failure_of()


def test_a_task_that_does_not_complete_is_never_goods(stall, each_a2a_agent):
    stall.sell(each_a2a_agent.url)

    for state, named in [
        ("failed", "fail"),
        ("rejected", "reject"),
        ("auth-required", "sign-in"),
        ("canceled", "cancel"),
    ]:
        turn = {"state": state, "say": "<b>模型太忙</b>", "artifacts": [[TEXT]]}
        cause = stall.failure_of(script(turn))
        assert named in cause
        assert turn["say"] in cause


def test_an_agents_exception_is_never_goods(stall, each_a2a_agent):
    assert "out of credit" in stall.sell(each_a2a_agent.url).failure_of(
        script({"crash": "out of credit"})
    )
    assert len(each_a2a_agent.noted("message")) == 1


def test_an_answer_must_fit_the_output_schema(stall, a2a_agent):
    stall.sell(a2a_agent.url, outputSchema={"properties": {"pages": {"type": "integer"}}})

    assert stall.delivery_of({"pages": 3}) == {"pages": 3}
    assert "output schema" in stall.failure_of({"pages": "three"})
