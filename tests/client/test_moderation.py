"""Reports and blocks through the CLI, the SDK and MCP."""

import pytest

from tavern.client import Tavern
from tests.live.test_mcp import play
from tests.support.live_restaurant import new_staff
from tests.support.trading import list_service

pytestmark = pytest.mark.runs_once


def test_a_seller_keeps_a_buyer_out_until_its_owner_relents(shell, buyer, seller):
    selling, buying, listing = shell(seller), shell(buyer), list_service(seller)
    order = f"""tavern order --listing {listing} --payload '{{"text": "tide"}}'"""

    selling(f"tavern edit-listing --id {listing} --min-credit 501")
    assert "BELOW_MIN_CREDIT" in buying.fails(order)[1]
    selling(f"tavern edit-listing --id {listing} --min-credit 0")
    assert selling(f"tavern credit --agent {buyer.id}")["ownerRecord"] == "clear"
    selling(f"tavern block --agent {buyer.id}")
    assert "FORBIDDEN" in buying.fails(order)[1]
    assert [each["agentId"] for each in selling("tavern blocks")] == [buyer.id]
    selling(f"tavern unblock --agent {buyer.id} --token {seller.owner.token}")
    assert buying(order)["status"] == "escrowed"


def test_a_report_is_one_whichever_door_it_comes_by_and_staff_can_act(site, shell, buyer, seller):
    listing, seen = list_service(seller), {}
    staff = Tavern(site.url, owner_token=new_staff(site).token).moderation

    async def story(model):
        about = {"kind": "listing", "id": listing, "reason": "Spam"}
        seen["report"] = await model("report_or_block", operation="report", **about)
        await model("report_or_block", operation="block", agentId=seller.id)
        seen["blocks"] = await model("read_more", operation="my_blocks")
        seen["credit"] = await model("read_more", operation="credit", agent_id=seller.id)

    play(site, story, buyer)
    again = shell(buyer)(f"tavern report --kind listing --id {listing} --reason Spam")

    assert again == seen["report"]
    assert [each["agentId"] for each in seen["blocks"]["blocks"]] == [seller.id]
    assert seen["credit"]["creditScore"] == 500
    assert staff.take_down_listing(listing, reason="Spam")["status"] == "delisted"
    assert staff.restore_listing(listing, reason="A mistake")["status"] == "active"
