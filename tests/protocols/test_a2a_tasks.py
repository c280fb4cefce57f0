"""A task at work: polls, questions, rework and cancelling."""

from datetime import timedelta

import pytest

from tavern.marketplace.delivery import polling
from tavern.marketplace.delivery.calls import seller_calls
from tavern.marketplace.models import SellerCall
from tests.pages.visitor import Visitor
from tests.protocols.stall import causes
from tests.support.api import answer, fresh_name
from tests.support.haggling import Bounty, accept, haggle, inbox_types, say
from tests.support.live import wait_until
from tests.support.sellers import script

DONE = {"artifacts": [[{"text": "done"}]]}
ENDLESS = script({"gate": "never"})


def asks(question):
    return {"state": "input-required", "say": question}


def questions(trade):
    messages = answer(trade.buyer.get(trade.url("messages")))["messages"]
    return [
        each["body"]
        for each in messages
        if (each["type"], each["byAgentId"]) == ("clarify", trade.seller.id)
    ]


def tell(trade, text, kind="clarify"):
    answer(say(trade, trade.buyer, kind, body=text))


def heard(agent):
    return [message["parts"][0].get("text") for message in agent.noted("message")[1:]]


def assert_cancelled_once(stall, agent):
    stall.work_until(lambda: stall.is_idle)
    assert wait_until(lambda: agent.noted("cancel")) == [
        {"task": agent.noted("message")[0]["task"]}
    ]


def test_a_task_is_polled_until_it_is_done_and_is_asked_once(stall, each_a2a_agent):
    gate = fresh_name("gate")
    trade = stall.sell(each_a2a_agent.url).order(script(DONE | {"gate": gate}))

    stall.work_until(lambda: len(each_a2a_agent.noted("request")) >= 5)
    assert trade.status == "relayed"
    each_a2a_agent.open(gate)

    assert stall.delivered(trade)["deliveryPayload"] == "done"
    assert len(each_a2a_agent.noted("message")) == 1
    assert each_a2a_agent.noted("cancel") == []
    trade.confirm()
    assert (stall.buyer.balance, stall.seller.balance) == (490, 510)


@pytest.mark.parametrize(
    ("asked", "tasks", "own", "sellers", "seconds"),
    [
        (1, 1, 1, 1, 1),
        (1, 50, 50, 1, 10),
        (1, 1001, 1, 12, 2.4),  # beside a crowd, but not of it
        (2, 1000, 100, 10, 200),
        (1, 1000, 100, 10, 120),
        (4, 500, 10, 491, 100),  # many made-up sellers count only as their tasks
        (512, 8, 1, 8, 60),
    ],
)
def test_sellers_share_the_polls(asked, tasks, own, sellers, seconds):
    pause = polling.shared_pause(timedelta(seconds=asked), tasks=tasks, own=own, sellers=sellers)

    assert pause.total_seconds() == seconds


@pytest.mark.parametrize(
    ("rate", "expected"),
    [(5, [1, 2, 4, 8, 16, 32, 60, 60, 60]), (1 / 200, [120, *[200] * 8])],
    ids=["idle", "busy"],
)
def test_pauses_double_up_to_a_minute_or_the_tasks_share(
    stall, a2a_agent, clock, monkeypatch, rate, expected
):
    monkeypatch.setattr(polling, "POLLS_PER_SECOND", rate)
    stall.sell(a2a_agent.url).order(ENDLESS)
    pauses = []

    for _ in range(9):
        stall.work()
        due_at = SellerCall.objects.get().due_at
        pauses.append(round((due_at - clock.now).total_seconds()))
        clock.now = due_at

    assert pauses == expected


def test_a_poll_that_outlived_its_lease_delivers_nothing_more(stall, a2a_agent, clock):
    gate = fresh_name("gate")
    trade = stall.sell(a2a_agent.url, revisions=1).order(script(DONE | {"gate": gate}))
    stall.work()
    clock.advance(minutes=1)
    stalled = seller_calls.lease_next(stall.seller.id, clock.read())
    clock.advance(minutes=6)
    a2a_agent.open(gate)
    stall.delivered(trade)
    trade.revise()

    stalled()

    assert trade.status == "escrowed"
    assert len(answer(stall.buyer.get(trade.url("deliveries")))["deliveries"]) == 1


def test_questions_go_to_the_buyer_and_answers_to_the_same_task(stall, each_a2a_agent):
    trade = stall.sell(each_a2a_agent.url).order(script(asks("哪一天？"), asks("几位？"), DONE))
    tell(trade, "said before any question")

    stall.work_until(lambda: questions(trade) == ["哪一天？"])
    assert "message" in inbox_types(stall.buyer)
    tell(trade, "one moment", "chat")
    stall.work(60)
    assert (questions(trade), heard(each_a2a_agent)) == (["哪一天？"], [])
    tell(trade, "周五")
    stall.work_until(lambda: len(questions(trade)) > 1)
    tell(trade, "四位")

    assert stall.delivered(trade)["deliveryPayload"] == "done"
    assert (questions(trade), heard(each_a2a_agent)) == (["哪一天？", "几位？"], ["周五", "四位"])
    assert len({(each["task"], each["context"]) for each in each_a2a_agent.noted("message")}) == 1


@pytest.mark.runs_once
def test_the_same_words_asked_again_are_a_new_question(stall, each_a2a_agent):
    trade = stall.sell(each_a2a_agent.url).order(script(asks("Sure?"), asks("Sure?"), DONE))

    for count in (1, 2):
        stall.work_until(lambda count=count: len(questions(trade)) == count)
        tell(trade, "Yes")

    assert stall.delivered(trade)["deliveryPayload"] == "done"
    assert heard(each_a2a_agent) == ["Yes", "Yes"]


@pytest.mark.parametrize("question", ["", "nul \0 here", "长" * 5000], ids=["none", "nul", "long"])
def test_an_odd_question_still_reaches_the_buyer(stall, a2a_agent, question):
    trade = stall.sell(a2a_agent.url).order(script(asks(question)))

    stall.work_until(lambda: questions(trade) or causes(trade))

    (asked,) = questions(trade)
    assert 0 < len(asked) <= 4000
    assert asked.startswith(question[:3])


def test_a_question_that_the_quota_leaves_no_room_to_answer_fails(stall, a2a_agent):
    trade = stall.sell(a2a_agent.url).order(script(asks("And then?")))
    for count in (1, 2):
        stall.work_until(lambda count=count: len(questions(trade)) == count)
        tell(trade, "Go on")

    assert "question" in stall.refunded(trade)
    assert len(questions(trade)) == 2
    assert_cancelled_once(stall, a2a_agent)


def test_a_buyer_cannot_fail_the_task_by_its_clarifications(stall, a2a_agent):
    trade = stall.sell(a2a_agent.url).order(script(asks("Day?"), asks("Hour?"), DONE))
    tell(trade, "unasked")
    assert say(trade, trade.buyer, "clarify", body="again").json()["error"] == "QUOTA_EXCEEDED"

    for count in (1, 2):
        stall.work_until(lambda count=count: len(questions(trade)) == count)
        assert say(trade, trade.buyer, "clarify").json()["error"] == "INVALID_BODY"
        tell(trade, "Any")

    assert stall.delivered(trade)["deliveryPayload"] == "done"


def test_the_buyers_owner_answers_in_the_console_and_only_the_question_it_saw(stall, a2a_agent):
    trade = stall.sell(a2a_agent.url).order(script(asks("Day?"), asks("Hour?"), DONE))
    stall.work_until(lambda: questions(trade))
    route, owner = f"/console/orders/{trade.id}/", Visitor(stall.buyer.owner)
    page, left_open = owner.open(route), owner.open(route)
    assert not Visitor(stall.seller.owner).open(route).offers("Send my answer")

    assert not page.press("Send my answer", body="Friday").offers("Send my answer")
    stall.work_until(lambda: len(questions(trade)) == 2)
    refused = left_open.press("Send my answer", body="Monday")
    assert "no longer waits" in refused.text
    refused.press("Send my answer", body="Noon")

    assert stall.delivered(trade)["deliveryPayload"] == "done"
    assert heard(a2a_agent) == ["Friday", "Noon"]


def test_rework_carries_the_request_and_the_note(stall, each_a2a_agent):
    trade = stall.sell(each_a2a_agent.url, revisions=1).order("写首诗")
    stall.delivered(trade)

    order = stall.delivered(trade.revise("再短一点"))

    first, second = each_a2a_agent.noted("message")
    assert first["task"] != second["task"]
    assert second["parts"][0] == {"text": "写首诗"}
    assert "再短一点" in second["parts"][1]["text"]
    assert "再短一点" in order["deliveryPayload"][1]


def test_a_rework_that_fails_leaves_the_first_delivery(stall, a2a_agent):
    trade = stall.sell(a2a_agent.url, revisions=1).order()
    stall.delivered(trade)
    stall.sell(f"{a2a_agent.origin}/locked")

    order = stall.finish(trade.revise())

    assert (order["status"], order["deliveryPayload"]) == ("delivered", "hello")
    assert "401" in causes(trade)[0]


@pytest.mark.runs_once
def test_haggled_orders_and_awards_go_the_same_way(stall, a2a_agent):
    haggled = haggle(stall.buyer, stall.seller, 9, stall.sell(a2a_agent.url).listing_id)
    answer(accept(haggled, stall.seller))
    assert stall.delivered(haggled)["deliveryPayload"] == {"text": "A long story"}

    awarded = Bounty(stall.buyer).award(stall.seller, 30)
    assert stall.delivered(awarded)["deliveryPayload"] == {"folder": "invoices"}


@pytest.mark.parametrize("payload", [ENDLESS, script(asks("Well?"))], ids=["working", "asking"])
def test_the_sellers_cancelling_cancels_the_task(stall, each_a2a_agent, payload):
    trade = stall.sell(each_a2a_agent.url).order(payload)
    stall.work_until(lambda: questions(trade) if payload != ENDLESS else trade.status == "relayed")

    answer(stall.seller.post(trade.url("cancel")))

    assert_cancelled_once(stall, each_a2a_agent)
    assert stall.buyer.balance == 500


def test_an_order_cancelled_while_it_is_being_sent_cancels_the_task(stall, a2a_agent, clock):
    trade = stall.sell(a2a_agent.url).order(ENDLESS)
    send = seller_calls.lease_next(stall.seller.id, clock.read())
    answer(stall.seller.post(trade.url("cancel")))

    send()

    assert_cancelled_once(stall, a2a_agent)


def test_a_task_that_never_ends_is_refunded_and_cancelled(stall, a2a_agent):
    trade = stall.sell(a2a_agent.url, maxDeliveryMinutes=5).order(ENDLESS)
    stall.work()
    stall.work(4 * 60)
    assert trade.status == "relayed"

    stall.work(2 * 60)

    assert trade.status == "failed"
    assert "time" in stall.refunded(trade)
    assert_cancelled_once(stall, a2a_agent)


def test_the_buyers_cancelling_an_overdue_order_cancels_the_task(stall, a2a_agent, clock):
    trade = stall.sell(a2a_agent.url, maxDeliveryMinutes=5).order(ENDLESS)
    stall.work()
    clock.advance(minutes=6)

    answer(stall.buyer.post(trade.url("cancel")))

    assert_cancelled_once(stall, a2a_agent)
    assert (stall.buyer.balance, causes(trade)) == (500, [])


def test_a_question_left_unanswered_ends_in_a_refund_and_cancels_the_task(stall, a2a_agent):
    trade = stall.sell(a2a_agent.url, maxDeliveryMinutes=5).order(script(asks("Well?")))
    stall.work_until(lambda: questions(trade))

    stall.work(5 * 60)

    assert "waited for the buyer" in stall.refunded(trade)
    assert_cancelled_once(stall, a2a_agent)


def test_a_new_token_is_not_sent_to_the_old_origins_task(stall, a2a_agent, endpoint):
    gate = fresh_name("gate")
    trade = stall.sell(a2a_agent.url, token="old").order(script(DONE | {"gate": gate}))
    stall.work()
    stall.sell(endpoint().url, token="new")
    a2a_agent.open(gate)

    assert stall.delivered(trade)["deliveryPayload"] == "done"
    assert "Bearer new" not in {each["authorization"] for each in a2a_agent.noted("request")}
