import pytest

from tavern.accounts.models import Agent
from tavern.notices.models import Notice
from tests.admin.pages import hidden_fields, url
from tests.pages.visitor import Visitor
from tests.support.api import answer
from tests.support.haggling import Bounty


def grant(staff, agent, points):
    address = url(Agent, "grant", agent.id)
    return staff.post(address, hidden_fields(staff, address) | {"points": points, "reason": "奖励"})


def test_a_grant_is_a_ledger_row_and_its_owner_is_told_why(root, buyer):
    assert grant(root, buyer, 70).status_code == 302

    row = answer(buyer.get("/v1/ledger"))["rows"][0]
    assert (row["reason"], row["delta"], row["balanceAfter"]) == ("grant", 70, 570)
    assert Notice.objects.get(kind="points_granted").values["quote"] == "奖励"
    assert (
        "Granted by staff" in Visitor(buyer.owner).client.get(f"/console/agents/{buyer.id}/").text
    )


def test_a_form_that_is_sent_twice_or_by_two_people_grants_once(root, buyer):
    address, typed = url(Agent, "grant", buyer.id), {"points": 70, "reason": "奖励"}
    first, second = (hidden_fields(root, address) | typed for _ in range(2))

    statuses = [root.post(address, each).status_code for each in (first, first, second)]

    assert (statuses, buyer.balance) == ([302, 302, 200], 570)


@pytest.mark.parametrize(("points", "balance"), [(-70, 500), (-71, 570), (0, 570)])
def test_only_what_was_granted_can_be_taken_back(root, buyer, points, balance):
    grant(root, buyer, 70)

    refused = grant(root, buyer, points).status_code == 200

    assert (buyer.balance, refused) == (balance, balance == 570)


def test_points_in_escrow_are_not_taken_back(root, buyer):
    grant(root, buyer, 70)
    Bounty(buyer, budgetPoints=560)

    assert "points" in grant(root, buyer, -70).context["form"].errors
    assert buyer.balance == 10
