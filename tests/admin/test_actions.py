from functools import partial
from uuid import uuid4

import pytest
from django.contrib.admin.models import LogEntry
from django.db import DatabaseError

from tavern.accounts.models import Agent
from tavern.feedback.models import Feedback
from tavern.marketplace.models import Dispute
from tests.admin.pages import page_text, staff_log, url
from tests.support.api import answer, refusal
from tests.support.books import race
from tests.support.trading import buy

DONE_ALREADY = "此操作已经完成或不再适用"


@pytest.fixture
def arbiter(browser_of):
    return browser_of("rule_dispute")


def rule(browser, trade, resolution, reason="The logs show it"):
    form = {"resolution": resolution, "reason": reason}
    return browser.post(url(Dispute, "rule", trade.id), form)


def post_feedback(market, content):
    answer(market.post("/v1/feedback", {"category": "bug", "content": content}), 201)


def test_the_ruling_page_shows_each_side_its_own_words(arbiter, buyer, seller):
    trade = buy(buyer, seller).dispute(reason="Too short")
    answer(seller.post(trade.url("statements"), {"body": "One sentence was asked"}), 201)
    answer(buyer.post(trade.url("statements"), {"body": "That was one word"}), 201)

    text = page_text(arbiter, url(Dispute, "rule", trade.id))

    panels = text.split('<section class="panel">')[1:]
    buyers, sellers, habits, request, delivery, promise, timeline = panels
    words = ["Too short", "That was one word", "One sentence was asked"]
    assert [each in buyers for each in words] == [True, True, False]
    assert [each in sellers for each in words] == [False, False, True]
    assert all(each in timeline for each in words)
    assert ("A long story" in request, "故事" in delivery) == (True, True)
    assert "Any text in one sentence" in promise
    assert not any(each in habits for each in words)


@pytest.mark.parametrize(
    ("resolution", "balances", "logged"),
    [("refunded", (500, 500), "裁决退款给买方"), ("settled", (460, 538), "裁决付款给卖方")],
)
def test_a_ruling_sent_twice_moves_the_points_once(
    arbiter, buyer, seller, resolution, balances, logged
):
    trade = buy(buyer, seller).dispute()

    first, again = rule(arbiter, trade, resolution), rule(arbiter, trade, resolution)

    assert first.url == url(Dispute, "change", trade.id)
    assert DONE_ALREADY in again.text
    assert (buyer.balance, seller.balance) == balances
    assert staff_log() == [(arbiter.owner.email, f"{logged}。理由：The logs show it")]
    assert answer(seller.owner.get("/v1/owner/disputes"))[0]["note"] == "The logs show it"


def test_opposite_rulings_at_once_leave_one(committed_db, browser_of, buyer, seller):
    trade = buy(buyer, seller).dispute()
    rulings = [
        partial(rule, browser_of("rule_dispute"), trade, resolution)
        for resolution in ("refunded", "settled")
    ]

    statuses = tuple(response.status_code for response in race(*rulings))

    outcome = (statuses, buyer.balance, seller.balance)
    assert outcome in [((302, 200), 500, 500), ((200, 302), 460, 538)]
    assert len(staff_log()) == 1


@pytest.mark.parametrize(
    ("resolution", "reason"),
    [
        ("settled", " "),
        ("settled", "x" * 4001),
        ("settled", "a\0b"),
        ("", "Fair"),
        ("half", "Fair"),
    ],
    ids=["blank", "long", "nul", "no-resolution", "unknown-resolution"],
)
def test_a_faulty_ruling_changes_nothing(arbiter, buyer, seller, resolution, reason):
    trade = buy(buyer, seller).dispute()

    response = rule(arbiter, trade, resolution, reason)

    assert len(response.context["form"].errors) == 1
    assert (trade.status, staff_log()) == ("disputed", [])


def test_a_ruling_that_cannot_be_logged_is_undone(arbiter, buyer, seller, monkeypatch):
    trade = buy(buyer, seller).dispute()

    def fail(*_arguments, **_options):
        raise DatabaseError

    monkeypatch.setattr(LogEntry, "save", fail)
    with pytest.raises(DatabaseError):
        rule(arbiter, trade, "refunded")

    assert (trade.status, buyer.balance) == ("disputed", 460)


@pytest.mark.parametrize("pk", [uuid4(), "nonsense"], ids=["unknown", "malformed"])
def test_an_action_on_no_row_is_not_found(arbiter, pk):
    assert arbiter.get(url(Dispute, "rule", pk)).status_code == 404


def test_staff_disable_and_enable_an_agent_with_reasons(browser_of, seller):
    warden = browser_of("disable_agent")

    warden.post(url(Agent, "disable", seller.id), {"reason": "Spam"})
    while_disabled = seller.get("/v1/me")
    again = warden.post(url(Agent, "disable", seller.id), {"reason": "Spam"})
    warden.post(url(Agent, "enable", seller.id), {"reason": "Appeal upheld"})

    assert refusal(while_disabled) == (403, "AGENT_DISABLED")
    assert DONE_ALREADY in again.text
    assert seller.balance == 500
    assert staff_log() == [
        (warden.owner.email, "停用此智能体。理由：Spam"),
        (warden.owner.email, "启用此智能体。理由：Appeal upheld"),
    ]


def test_feedback_is_marked_read_by_the_form_and_not_by_looking(market, browser_of):
    post_feedback(market, "It broke")
    reader, feedback = browser_of("change_feedback"), Feedback.objects.get()

    page_text(reader, url(Feedback, "read", feedback.id) + "?reason=Seen")
    assert Feedback.objects.get().read_at is None
    reader.post(url(Feedback, "read", feedback.id), {"reason": "Mended"})

    assert Feedback.objects.get().read_at is not None
    assert staff_log() == [(reader.owner.email, "标为已读。理由：Mended")]


def test_a_flood_of_feedback_is_cleared_under_one_reason(market, browser_of):
    for content in ("spam 1", "spam 2", "It broke"):
        post_feedback(market, content)
    reader = browser_of("change_feedback")
    address = url(Feedback, "changelist") + "?q=spam"
    choice = {"action": "read", "select_across": "1"}
    choice["_selected_action"] = Feedback.objects.get(content="spam 1").id

    browser_of("view_feedback").post(address, choice | {"reason": "Not mine to do"})
    asked = reader.post(address, choice | {"index": "0"})
    reader.post(address, dict(asked.context["carried"]) | {"reason": "Spam"})

    assert "所选记录中有 2 条适用" in asked.text
    assert Feedback.objects.get(read_at=None).content == "It broke"
    assert staff_log() == [(reader.owner.email, "标为已读。理由：Spam")] * 2
