"""What the desk answers by itself, and who is told."""

from datetime import datetime, timedelta

import pytest

from relay_billing.desk.hours import answer_by
from relay_billing.models import Call
from relay_billing.rules.calendar import SHANGHAI, day_of
from tests.pages.visitor import Visitor
from tests.relay.test_bots import send
from tests.support.api import answer
from tests.support.booking import (
    ACCEPTED,
    CHANGED,
    COMPLETED,
    ROOT,
    action,
    details,
    failed,
    offers,
)
from tests.support.books import run_sweeps
from tests.support.fake_bots import FakeBot
from tests.support.news import kinds_told, notices_of, sent_to

EVERY_DAY = [1, 2, 3, 4, 5, 6, 7]
TERMS = {"changeable": True, "expires_in_seconds": 1800}


def period(opens, closes, days=EVERY_DAY):
    return {"days": days, "opens": opens, "closes": closes}


def at(text):
    """In June 2026, whose first day is a Monday."""
    return datetime.fromisoformat(f"2026-06-{text}").replace(tzinfo=SHANGHAI)


def deadline_of(order):
    return datetime.fromisoformat(order.seen["expires_at"]).astimezone(SHANGHAI)


def told_at_the_desk(shop):
    shop.work()
    return [kind for kind in kinds_told(shop.owner) if kind.startswith("desk_")]


@pytest.fixture
def shop(relay, clock):
    return relay.live_supplier(action(**TERMS), action("quote", mode="proposals", **TERMS))


@pytest.mark.parametrize(
    ("hours", "start", "deadline"),
    [
        ([], "01 03:00", "01 04:00"),
        ([period("11:00", "14:00")], "01 03:00", "01 12:00"),
        ([period("11:00", "14:00")], "01 13:00", "01 14:00"),
        ([period("11:00", "14:00"), period("17:00", "21:00")], "01 13:40", "01 17:40"),
        ([period("11:00", "14:00", [3])], "01 13:00", "03 12:00"),
        ([period("18:00", "02:00", [7])], "01 00:30", "01 01:30"),
        ([period("18:00", "02:00")], "01 01:30", "01 18:30"),
        ([period("00:00", "24:00")], "01 23:30", "02 00:30"),
        ([period("09:00", "09:00")], "01 08:30", "01 09:30"),
        ([period("11:00", "11:40"), period("11:10", "11:30")], "01 10:00", "02 11:20"),
        ([period("11:00", "11:01", [1])], "01 10:00", "30 00:00"),
    ],
)
def test_an_hour_is_counted_only_while_the_shop_is_open(hours, start, deadline):
    assert answer_by(at(start), timedelta(hours=1), hours, at("30 00:00")) == at(deadline)


def test_an_order_placed_at_night_waits_for_the_morning_and_says_so(shop, guest, clock):
    answer(shop.owner.patch(shop.path, {"hours": [period("11:00", "21:00")]}))
    clock.now = day_of(clock.now)[1] + timedelta(hours=2)

    order = shop.order(guest).answer()

    seen, deadline = order.seen, f"{clock.now.astimezone(SHANGHAI):%Y-%m-%d} 11:30"
    assert (seen["status"], seen["starts_at"]) == ("accepted", None)
    assert f"{deadline_of(order):%Y-%m-%d %H:%M}" == deadline
    assert all(
        words in seen["output"]["text"] for words in ("not yet confirmed", "尚未确认", deadline)
    )
    assert kinds_told(guest.owner) == []
    page = Visitor(guest.owner).open(f"/console/bookings/{order.id}/").text
    assert "nothing is booked" in page
    assert "尚未确认" not in page


def test_a_selection_starts_the_clock_again_and_is_no_confirmation(shop, guest, clock):
    order = shop.order(guest, "quote").answer(offers(a=9_000))
    clock.advance(minutes=29)
    answer(order.select("a"))

    seen = order.answer().seen

    assert (seen["status"], seen["starts_at"]) == ("selected", None)
    assert timedelta(minutes=29) < deadline_of(order) - clock.now < timedelta(minutes=31)
    assert f"{deadline_of(order):%H:%M}" in seen["output"]["text"]
    assert "nothing is booked" in Visitor(guest.owner).open(f"/console/bookings/{order.id}/").text


def test_an_offer_that_is_withdrawn_as_it_is_chosen_stays_withdrawn(shop, guest):
    order = shop.order(guest, "quote").answer(offers(a=9_000))
    answer(order.select("a"))
    answer(order.withdraw("a"))

    assert order.answer().status == "accepted"


@pytest.mark.parametrize("overtakes", [True, False])
@pytest.mark.parametrize("completes", [True, False])
def test_no_confirmation_leaves_not_yet_standing(shop, guest, clock, overtakes, completes):
    order = shop.order(guest) if overtakes else shop.order(guest).answer()

    answer(order.report(COMPLETED if completes else ACCEPTED | details(clock.now)))

    assert order.answer().seen["output"] == {"text": "店家已确认。 The shop has confirmed."}


def test_a_time_confirms_nothing_before_an_offer_is_chosen(shop, guest, clock):
    order = shop.order(guest, "quote").answer(offers(a=9_000))

    answer(order.report(ACCEPTED | details(clock.now)))

    assert "not yet confirmed" in order.seen["output"]["text"]


@pytest.mark.parametrize(
    ("result", "kind"), [(CHANGED, "unconfirmed_changed"), (failed(), "unconfirmed_change_refused")]
)
def test_the_answer_to_a_change_is_no_confirmation(shop, guest, result, kind):
    order = shop.order(guest).answer()
    answer(order.change(guests=3))

    order.answer(result, "task.change")

    assert kinds_told(guest.owner) == [kind]


def test_the_shop_is_told_once_of_each_thing_that_a_customer_does(shop, guest, clock):
    order = shop.order(guest, "quote").answer(offers(a=9_000))
    answer(order.select("a"))
    order.answer(ACCEPTED | details(clock.now + timedelta(days=1)))
    answer(order.change(guests=3))
    order.answer()
    answer(order.cancel())
    clock.advance(minutes=2)

    assert told_at_the_desk(shop) == [
        "desk_order",
        "desk_selection",
        "desk_change",
        "desk_booking_cancelled",
    ]
    assert notices_of(shop.owner)[-1]["url"].endswith(shop.page)
    assert sum(shop.page in mail.body for mail in sent_to(shop.fields["contact_email"])) == 4


def test_its_group_is_told_too_but_not_what_the_customer_wrote(committed_db, shop, guest):
    with FakeBot("wecom", "") as group:
        answer(shop.owner.patch(shop.path, {"bot": group.details}))
        shop.order(guest, input={"price_cents": 100, "phone": "13800138000"}).answer()
        send(shop)

    [text] = group.texts
    assert "新订单" in text
    assert "13800138000" not in text


def test_the_desk_is_not_polled_again_and_again(shop, guest, clock):
    shop.order(guest).answer()
    clock.advance(minutes=2)
    shop.work()

    assert not Call.objects.exists()
    assert [each["type"] for each in shop.read("calls")["calls"]] == ["action.invoke"]


def test_a_shop_that_lets_orders_run_out_is_suspended_like_any_other(relay, shop, clock):
    for buyer in [relay.new_buyer() for _ in range(4)] * 5:
        shop.order(buyer, price_cents=100)
    shop.work()
    for minutes in (31, 5):
        clock.advance(minutes=minutes)
        run_sweeps()

    assert (shop.read("quality")["timeout_rate"], shop.read()["status"]) == (1, "suspended")
    assert shop.funds == (10_000, 0)
    assert told_at_the_desk(shop).count("desk_neglected") == 20


def test_a_draft_takes_test_orders_at_its_desk(relay, clock):
    shop = relay.new_supplier(action())
    order = shop.order(relay.new_buyer(shop.owner), test=True).answer()

    page = Visitor(shop.owner).open(shop.page)
    page = page.press("Confirm the booking", starts_at=clock.now.isoformat()).press("They came")

    assert (order.status, shop.statement) == ("completed", [])
    assert told_at_the_desk(shop) == ["desk_order"]
    assert answer(shop.owner.get(f"{ROOT}/suppliers/{shop.id}/quality"))["orders_24h"] == 0
