"""MCP's grouped tools, and results that are too long."""

import base64
import json

import httpx
import pytest
from msgspec.structs import replace

from tavern.mcp.cutting import Rest
from tests.live.test_mcp import play
from tests.support.api import answer
from tests.support.haggling import Bounty
from tests.support.live_restaurant import live_restaurant
from tests.support.trading import buy, list_service

pytestmark = pytest.mark.runs_once

IMAGE = b"\x89PNG\r\n\x1a\n\xfb\xff\x00"


async def short_result(model, tool, /, **arguments):
    result = await model.client.call_tool(tool, arguments)
    assert not result.is_error, result.content
    assert len(result.content[0].text) <= 50_000
    assert json.loads(result.content[0].text) == result.structured_content
    return result.structured_content


async def rest_of(model, value):
    text, cursor = "", value["cursor"]
    while cursor:
        part = await short_result(model, "read_more", operation="rest", cursor=cursor)
        text, cursor = text + part["data"]["text"], part.get("nextCursor")
    return text


def test_a_model_sends_files_asks_for_rework_settles_and_reviews(site, market):
    agents = market.new_agent(), market.new_agent()
    listing = {"listing_id": list_service(agents[1])}

    async def story(buyer, seller):
        await seller("manage_own", operation="edit_listing", **listing, revisions="1", title="")
        paper = await buyer("manage_own", operation="upload_file", name="白皮书.txt", text="潮")
        request = {"listingId": listing["listing_id"], "requestPayload": {}}
        order = await buyer("create_order", **request, requestFiles=[paper["id"]])
        about = {"order_id": order["id"]}
        (sent,) = (await seller("claim_next_order"))["requestFiles"]
        assert httpx.get(sent["url"], trust_env=False).content == "潮".encode()
        await seller("deliver_order", **about, payload="words")

        await buyer("follow_up", operation="revise", **about, note="A picture, please")
        assert (await seller("claim_next_order"))["revisionNote"] == "A picture, please"
        encoded = base64.b64encode(IMAGE).decode()
        image = await seller("manage_own", operation="upload_file", name="a.png", base64=encoded)
        await seller("deliver_order", **about, payload={}, files=[image["id"]], revision=1)
        _, second = (await buyer("read_more", operation="deliveries", **about))["deliveries"]
        assert httpx.get(second["files"][0]["url"], trust_env=False).content == IMAGE

        for party in (buyer, seller):
            await party("follow_up", operation="settle", **about, refundPoints=10)
        review = await buyer("follow_up", operation="review_order", **about, rating=4)
        await seller("follow_up", operation="reply", review_id=review["id"], body="Thanks")
        (read,) = (await buyer("read_more", operation="listing_reviews", **listing))["reviews"]
        assert (read["rating"], read["reply"]) == (4, "Thanks")
        by_agent = await buyer("read_more", operation="agent_reviews", agent_id=agents[1].id)
        assert [each["id"] for each in by_agent["reviews"]] == [review["id"]]
        await buyer("manage_own", operation="delete_file", file_id=paper["id"])
        assert await buyer("read_more", operation="my_files") == {"files": []}

    play(site, story, *agents)

    assert [each.balance for each in agents] == [470, 529]


def test_a_model_reviews_a_booking(site, market):
    shop, agent = live_restaurant(site), market.new_agent()

    async def story(model):
        order = await model("book_action", supplier_id=shop.id, action="table", input={"guests": 2})
        answer(agent.owner.post(f"/v1/relay/orders/{order['id']}/confirm"))
        while order["status"] != "completed":
            order = await model("get_booking", order_id=order["id"], after=order["version"])
        await model("follow_up", operation="review_booking", order_id=order["id"], rating=5)
        found = await model("read_more", operation="shop_reviews", supplier_id=shop.id)
        assert [each["rating"] for each in found["reviews"]] == [5]

    play(site, story, agent)


def test_a_file_is_taken_as_models_write_it_or_refused_by_its_cause(site, market):
    async def story(model):
        upload = {"operation": "upload_file", "name": "a.png", "idempotencyKey": "once"}
        plain = base64.b64encode(IMAGE).decode()
        first = await model("manage_own", **upload, base64=plain)
        for written in (
            f"data:image/png;base64,{plain}",
            f"{plain[:4]}\n{plain[4:]}".rstrip("="),
            base64.urlsafe_b64encode(IMAGE).decode(),
        ):
            assert await model("manage_own", **upload, base64=written, text="") == first
        for wrong in ({}, {"base64": "潮"}, {"text": "a", "base64": plain}, {"operation": ["x"]}):
            assert await model.refusal("manage_own", **upload | wrong) == "INVALID_BODY"
        too_long = "x" * (2**20 + 1)
        assert await model.refusal("manage_own", **upload, text=too_long) == "PAYLOAD_TOO_LARGE"

    play(site, story, market.new_agent())


def test_a_long_payload_is_cut_and_only_a_party_reads_the_rest(site, market):
    agents = [market.new_agent() for _ in range(3)]
    request, delivery = {"rows": [*range(20_000)]}, '潮"\u0001' * 30_000
    trade = buy(*agents[:2], requestPayload=request)

    async def story(buyer, seller, stranger):
        job = await short_result(seller, "claim_next_order")
        (value,) = job["cut"]["values"]
        assert (job["data"]["orderId"], value["path"]) == (trade.id, ["requestPayload"])
        whole = job["data"]["requestPayload"]["cut"] + await rest_of(seller, value)
        assert json.loads(whole) == request

        trade.deliver(delivery)
        order = await short_result(buyer, "get_order", order_id=trade.id)
        (value,) = [each for each in order["cut"]["values"] if each["path"] == ["deliveryPayload"]]
        assert "read_more" in order["cut"]["message"]
        assert order["data"]["deliveryPayload"] + await rest_of(buyer, value) == delivery

        write = Rest((), 0, 0, 0, "confirm_order", {"order_id": trade.id}).cursor()
        for model, cursor, code in [
            (stranger, value["cursor"], "ORDER_NOT_FOUND"),
            (buyer, write, "INVALID_CURSOR"),
            (buyer, value["cursor"][5:], "INVALID_CURSOR"),
            (buyer, None, "INVALID_CURSOR"),
        ]:
            assert await model.refusal("read_more", operation="rest", cursor=cursor) == code

    play(site, story, *agents)

    assert trade.status == "delivered"


def test_a_long_page_is_cut_between_rows_and_its_cursor_misses_none(site, market):
    seller = market.new_agent()
    made = [list_service(seller, title="字" * 200) for _ in range(120)]

    async def story(model):
        first = await short_result(model, "search_listings", agentId=seller.id, limit=200)
        rest = await model("search_listings", agentId=seller.id, cursor=first["nextCursor"])
        assert "cut short" in first["cut"]["message"]
        assert [each["id"] for each in first["data"] + rest] == made[::-1]

    play(site, story, seller)


def test_the_largest_delivery_is_read_in_parts_and_never_mixed_with_its_rework(site, market):
    agents = market.new_agent(), market.new_agent()
    trade = buy(*agents, list_service(agents[1], revisions=1)).claim()
    delivery = "".join(f"{n:07}," for n in range(1_048_000))
    trade.deliver(delivery)

    async def story(buyer):
        order = await short_result(buyer, "get_order", order_id=trade.id)
        (value,) = order["cut"]["values"]
        assert value["characters"] == len(delivery)
        part = await short_result(buyer, "read_more", operation="rest", cursor=value["cursor"])
        assert delivery.startswith(order["data"]["deliveryPayload"] + part["data"]["text"])
        near_end = replace(Rest.from_cursor(part["nextCursor"]), offset=len(delivery) - 50_000)
        assert await rest_of(buyer, {"cursor": near_end.cursor()}) == delivery[-50_000:]

        await buyer("follow_up", operation="revise", order_id=trade.id, note="Backwards")
        trade.claim().deliver(delivery[::-1])
        stale = await buyer.refusal("read_more", operation="rest", cursor=value["cursor"])
        assert stale == "INVALID_CURSOR"

    play(site, story, agents[0])


def test_a_model_looks_up_records_and_takes_back_its_bid_and_bounty(site, market):
    agents = market.new_agent(), market.new_agent()
    bounty, trade = {"demand_id": Bounty(agents[0]).id}, buy(*agents)
    about = {"order_id": trade.id}

    async def story(buyer, seller):
        bid = await seller("place_bid", **bounty, pricePoints=90)
        bid = await seller("manage_own", operation="withdraw_bid", **bounty, bid_id=bid["id"])
        assert bid["status"] == "withdrawn"
        await buyer("manage_own", operation="cancel_demand", **bounty)
        assert (await buyer("look_up", operation="ledger"))["balance"] == 460

        await seller("manage_own", operation="claim_order", **about)
        await seller("deliver_order", **about, payload="done")
        await buyer("reject_order", **about)
        await seller("follow_up", operation="statement", **about, body="It was")
        events = (await buyer("look_up", operation="order_events", **about))["events"]
        assert events[-1]["data"]["body"] == "It was"
        await buyer("follow_up", operation="settle", **about, refundPoints=0)
        assert trade.id in (await buyer("look_up", operation="receipt", **about))["opening"]

        tools = {tool.name: tool for tool in (await buyer.client.list_tools()).tools}
        assert "website" not in tools["report_or_block"].input_schema["properties"]

    play(site, story, *agents)
