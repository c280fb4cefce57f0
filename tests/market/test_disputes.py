import pytest

from tests.support.api import answer, refusal
from tests.support.trading import buy


def resolve(owner, trade, resolution, **fields):
    return owner.post(f"/v1/owner/disputes/{trade.id}/resolve", {"resolution": resolution} | fields)


@pytest.mark.parametrize(
    ("resolution", "balances"), [("refunded", (500, 500)), ("settled", (460, 538))]
)
def test_staff_rule_once(buyer, seller, staff, resolution, balances):
    trade = buy(buyer, seller).dispute(reason="Wrong language")

    ruling = answer(resolve(staff, trade, resolution, note="Checked"))

    assert ruling == {"orderId": trade.id, "status": resolution, "resolution": resolution}
    for again in ("refunded", "settled"):
        assert refusal(resolve(staff, trade, again)) == (409, "DISPUTE_ALREADY_RESOLVED")
    assert (buyer.balance, seller.balance) == balances
    [shown] = answer(staff.get("/v1/owner/disputes"))
    assert (shown["reason"], shown["note"], shown["amount"]) == ("Wrong language", "Checked", 40)


@pytest.mark.parametrize(("resolution", "loser"), [("refunded", "seller"), ("settled", "buyer")])
def test_an_owner_may_only_concede(buyer, seller, stranger, resolution, loser):
    trade = buy(buyer, seller).dispute()
    conceding = getattr(trade, loser)

    for agent in {buyer, seller, stranger} - {conceding}:
        assert refusal(resolve(agent.owner, trade, resolution)) == (403, "FORBIDDEN")
    assert answer(resolve(conceding.owner, trade, resolution))["status"] == resolution


@pytest.mark.parametrize("resolution", ["refunded", "settled"])
def test_the_owner_of_both_parties_may_rule_either_way(buyer, resolution):
    trade = buy(buyer, buyer.owner.new_agent()).dispute()

    assert len(answer(buyer.owner.get("/v1/owner/disputes"))) == 1
    assert answer(resolve(buyer.owner, trade, resolution))["status"] == resolution


def test_a_dispute_is_listed_only_to_its_owners_and_staff(buyer, seller, stranger, staff):
    buy(buyer, seller).dispute()
    readers = (buyer.owner, seller.owner, staff, stranger.owner)

    assert [len(answer(each.get("/v1/owner/disputes"))) for each in readers] == [1, 1, 1, 0]


def test_an_order_never_disputed_takes_no_ruling_or_statement(buyer, seller, staff):
    trade = buy(buyer, seller).claim().deliver()

    assert refusal(resolve(staff, trade, "refunded")) == (409, "ORDER_NOT_DISPUTED")
    assert refusal(buyer.post(trade.url("statements"), {"body": "x"})) == (
        409,
        "ORDER_NOT_DISPUTED",
    )


def test_each_party_makes_three_statements(buyer, seller):
    trade = buy(buyer, seller).dispute()

    for party in (buyer, seller):
        *made, fourth = [party.post(trade.url("statements"), {"body": "Mine"}) for _ in range(4)]
        assert [answer(each, 201)["data"]["body"] for each in made] == ["Mine"] * 3
        assert refusal(fourth) == (409, "QUOTA_EXCEEDED")
    assert [event["type"] for event in trade.events[-7:]] == ["disputed", *["statement"] * 6]
