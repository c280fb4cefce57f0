"""The desk's page, with no JavaScript."""

import re
from datetime import datetime, timedelta
from functools import partial

import pytest

from relay_billing.models import OrderEvent
from relay_billing.rules.calendar import day_of
from tests.pages.visitor import Visitor
from tests.support.api import PASSWORD, answer
from tests.support.booking import ACCEPTED, Relay, action, details, offers, query
from tests.support.books import race
from tests.support.members import join
from tests.support.news import kinds_told, notices_of

SCHEMA = {
    "type": "object",
    "properties": {"price_cents": {"type": "integer"}, "phone": {"title": "联系电话"}},
    "required": ["price_cents"],
}
TERMS = {"changeable": True, "expires_in_seconds": 1800, "input_schema": SCHEMA}


@pytest.fixture
def shop(relay, clock):
    clock.now = day_of(clock.now)[1] + timedelta(hours=10)
    quote = action("quote", mode="proposals", **TERMS)
    return relay.live_supplier(action(**TERMS), quote, query())


@pytest.fixture
def desk(shop):
    """Opens the page."""
    return partial(Visitor(shop.owner).open, shop.page)


@pytest.fixture
def tonight(shop, clock):
    return day_of(clock.now)[0] + timedelta(hours=19)


def book(shop, guest, time=None, **given):
    given |= {"price_cents": 12_800} | ({"time": time.isoformat()} if time else {})
    return shop.order(guest, input=given).answer()


def start_of(order):
    return datetime.fromisoformat(order.seen["starts_at"])


def test_a_booking_is_confirmed_moved_and_charged_when_they_come(shop, guest, desk, tonight):
    order = book(shop, guest, tonight, phone="138 0013 8000")
    page = desk()
    assert "Time left to answer: 29 min" in page.text
    assert "联系电话 138 0013 8000" in page.text
    assert 'href="tel:+8613800138000"' in page.html

    page = page.press("Confirm the booking", note="靠窗 <5> 号桌")
    assert (start_of(order), order.seen["output"]) == (tonight, {"text": "靠窗 <5> 号桌"})
    assert not page.offers("They did not come")
    page = page.press("Save, and tell", starts_at=f"{tonight:%Y-%m-%d}T19:30")
    assert start_of(order) - tonight == timedelta(minutes=30)
    assert order.seen["output"]["text"].endswith(
        "another time than the one asked for.\n靠窗 <5> 号桌"
    )
    assert (page.holds("starts_at")[-5:], shop.funds) == ("19:30", (10_000, 384))
    assert not page.offers("They came")  # a stray tap would charge it hours early

    assert "No open orders" in page.press("They have come already").text
    assert (order.status, shop.funds) == ("completed", (9_616, 0))
    assert kinds_told(guest.owner) == ["booking_confirmed", "booking_moved"]


def test_a_waiter_answers_and_sees_no_money_of_the_shops(shop, guest, tonight):
    waiter, order = join(shop, "desk"), book(shop, guest, tonight)

    before = Visitor(waiter).open(shop.page)
    confirmed = before.press("Confirm the booking")
    after = confirmed.press("They have come already")

    assert set(re.findall(r"¥[\d.]+", before.html + confirmed.html + after.html)) == {"¥128.00"}
    assert OrderEvent.objects.get(order=order.id, type="completed").by.email == waiter.email
    assert "desk_order" in kinds_told(waiter)


def test_declining_suggests_another_time_and_costs_nothing(shop, guest, desk):
    order = book(shop, guest)

    desk().press("Decline the order", note="八点可以")

    assert order.seen["error"] == {"code": "not_available", "message": "八点可以"}
    assert (notices_of(guest.owner)[0]["quote"], shop.funds) == ("八点可以", (10_000, 0))


def test_an_order_past_its_time_asks_whether_they_came(shop, guest, desk, tonight, clock):
    order = book(shop, guest, tonight).answer(ACCEPTED | details(tonight))
    assert "Nothing was done" in desk().press("They have come", button="no_show").text
    clock.now = tonight + timedelta(minutes=1)

    page = desk()
    assert "Did they come?" in page.text
    page.press("They did not come")

    assert (order.seen["error"]["code"], kinds_told(guest.owner)[-1]) == (
        "no_show",
        "booking_missed",
    )


@pytest.mark.parametrize(
    ("button", "status", "hour"), [("Agree to", "changed", 20), ("Refuse the", "refused", 19)]
)
def test_a_change_is_agreed_to_or_refused(shop, guest, desk, tonight, button, status, hour):
    order = book(shop, guest, tonight).answer(ACCEPTED | details(tonight))
    answer(order.change(price_cents=12_800, time=tonight.replace(hour=20).isoformat()))
    page = desk()
    assert re.search("Waiting for your answer.* 19:00 Beijing time → .* 20:00", page.text)

    page.press(button)

    assert (order.seen["change"]["status"], start_of(order)) == (status, tonight.replace(hour=hour))


def test_a_change_that_its_owner_has_not_confirmed_is_unseen(shop, guest, desk, tonight):
    order, page = book(shop, guest, tonight), desk()
    answer(guest.owner.patch(f"/v1/relay/grants/{guest.id}", {"confirm_each": True}))
    answer(order.change(price_cents=12_800, wish="悄悄话"))

    assert "悄悄话" not in desk().text
    assert "is confirmed" in page.press("Confirm the booking").text


def test_offers_are_made_withdrawn_chosen_and_confirmed(shop, guest, desk, tonight, clock):
    order = shop.order(guest, "quote").answer()
    page = desk().press("Send the offer", title="小包间", price_cents="九十")
    assert ("in digits" in page.text, page.holds("title")) == (True, "小包间")
    page = page.press("Send the offer", price_cents="¥90", note="含茶水")
    page = page.press("Send the offer", title="大包间", price_cents="２００元")
    page = page.press("Withdraw this offer")
    assert not page.offers("Confirm the booking")
    small, large = order.seen["proposals"]
    assert (small["price_cents"], small["detail"], small["status"]) == (9_000, "含茶水", "open")
    assert (large["price_cents"], large["status"]) == (20_000, "withdrawn")

    clock.advance(hours=5)  # far longer than the shop had
    answer(order.select(small["proposal_id"]))
    shop.work()
    desk().press("Confirm the booking", starts_at=tonight.isoformat()).press(
        "They have come already"
    )

    assert (order.status, shop.funds) == ("completed", (9_730, 0))


def test_a_query_is_answered_in_words(shop, guest, desk):
    order = shop.order(guest, "look").answer()

    desk().press("Send the answer", note="还有两桌")

    assert (order.status, order.seen["output"]) == ("completed", {"text": "还有两桌"})


@pytest.mark.parametrize(
    ("given", "shown"),
    [
        ({"at": "2030-01-02T11:00:00Z"}, "2030-01-02T19:00"),
        ({"at": "2030-01-02t19:00"}, "2030-01-02T19:00"),
        ({"day": "2030-01-02", "at": "19:00"}, "2030-01-02T19:00"),
        ({"to": "2030-01-03T09:00", "from": "2030-01-02T19:00"}, "2030-01-02T19:00"),
        ({"at": "2030-13-45T19:00", "far": "9999-12-31T23:59-12:00"}, ""),
        ({"at": "2030-01-02T19:00", "essay": "长" * 20_000}, ""),
    ],
)
def test_the_form_opens_with_the_time_that_was_asked_for(shop, guest, desk, given, shown):
    book(shop, guest, **given)
    assert desk().holds("starts_at") == shown


@pytest.mark.parametrize(
    ("typed", "fault"),
    [("", "required"), ("2001-01-01T19:00", "is past"), ("0001-01-01T00:00", "is past")],
)
def test_a_bad_time_confirms_nothing(shop, guest, desk, typed, fault):
    order = book(shop, guest)

    page = desk().press("Confirm the booking", starts_at=typed, note="靠窗")

    assert (fault in page.text, page.holds("starts_at")) == (True, typed)
    assert order.seen["starts_at"] is None


def test_orders_come_by_what_they_need(shop, guest, desk, tonight, clock):
    def confirmed(**ahead):
        return book(shop, guest).answer(ACCEPTED | details(tonight + timedelta(**ahead)))

    offered = shop.order(guest, "quote").answer(offers(a=100))
    later, tomorrow, today = confirmed(days=9), confirmed(days=1), confirmed()
    past, cancelled, first = confirmed(hours=-9.5), confirmed(), book(shop, guest)
    answer(cancelled.cancel())
    clock.advance(minutes=1)
    second = book(shop, guest)

    shown = re.findall(r"\b[0-9a-f]{8}\b", desk().text)

    orders = [first, second, past, today, tomorrow, later, offered, cancelled]
    assert shown == [order.id[:8] for order in orders]


def test_the_slower_of_two_people_is_told(shop, guest, desk, tonight):
    order = book(shop, guest, tonight)
    one, other = desk(), Visitor(shop.owner).open(shop.page)

    one.press("Confirm the booking")
    again, slower = one.press("Confirm the booking"), other.press("Decline the order")

    assert "Nothing was done" not in again.text
    assert f"{shop.owner.email} answered order {order.id[:8]} first" in slower.text
    assert (order.status, kinds_told(guest.owner)) == ("accepted", ["booking_confirmed"])


def test_two_buttons_at_the_same_moment_give_one_result(committed_db, shop, guest, tonight):
    book(shop, guest, tonight)
    labels = ("Confirm the booking", "Decline the order")
    presses = [partial(Visitor(shop.owner).open(shop.page).press, label) for label in labels]

    pages = race(*presses)

    assert sorted("Nothing was done" in page.text for page in pages) == [False, True]
    assert len(kinds_told(guest.owner)) == 1


@pytest.mark.parametrize("ending", ["cancelled", "expired"])
def test_a_page_left_open_cannot_confirm_an_ended_order(shop, guest, desk, tonight, clock, ending):
    order, page = book(shop, guest, tonight), desk()
    order.cancel() if ending == "cancelled" else clock.advance(minutes=31)

    assert f"It has ended: {ending}" in page.press("Confirm the booking").text


def test_a_desk_reaches_only_its_own_orders(relay, shop, guest, desk, tonight):
    book(shop, guest, tonight)
    theirs = book(relay.live_supplier(), guest)
    server = Relay(relay.market, relay.staff).new_supplier(owner=shop.owner)

    desk().press("Decline the order", order_id=theirs.id)

    assert theirs.status == "accepted"
    assert Visitor(guest.owner).open(shop.page).status == 404
    assert Visitor(shop.owner).open(f"/supplier/{server.id}/desk/").status == 404


def test_news_comes_only_when_an_order_has_changed(shop, guest):
    visitor, order = Visitor(shop.owner), book(shop, guest)
    revision = re.search('data-revision="(.*?)"', visitor.open(shop.page).html)[1]
    assert visitor.open(f"{shop.page}news/", after=revision).status == 204

    answer(order.cancel())
    new = book(shop, guest)

    assert new.id in visitor.open(f"{shop.page}news/", after=revision).html


def test_more_orders_take_no_more_statements(shop, guest, tonight):
    def add_two():
        for order in (book(shop, guest), book(shop, guest).answer(ACCEPTED | details(tonight))):
            answer(order.change(price_cents=12_800, guests=3))
        return visitor.statements_to_open(shop.page)

    visitor = Visitor(shop.owner)
    assert add_two() == add_two()


def test_a_change_that_is_cut_short_says_so_and_needs_a_time(shop, guest, desk, tonight):
    order = book(shop, guest, tonight)
    desk().press("Confirm the booking")
    answer(order.change(price_cents=12_800, note="靠窗" + "。" * 300 + "改成二十位"))
    shop.work()

    assert "too long to show here" in desk().text
    desk().press("Agree to the change", starts_at="")
    assert order.seen["change"]["status"] == "sent"


def test_an_input_of_many_small_fields_is_left_to_the_orders_page(shop, guest, desk):
    book(shop, guest, **{f"field{number}": 1 for number in range(300)})

    assert ("too long to show here" in desk().text, "field1" in desk().text) == (True, False)


def test_a_withdrawn_choice_gives_the_customer_its_time_back(shop, guest, desk, clock):
    order = shop.order(guest, "quote").answer()
    for title in ("大厅", "包间"):
        desk().press("Send the offer", title=title, price_cents="100")
    assert "until an offer is chosen" in order.seen["output"]["text"]
    assert kinds_told(guest.owner) == ["booking_proposals"] * len(kinds_told(guest.owner))
    first, second = (each["proposal_id"] for each in order.seen["proposals"])
    answer(order.select(second))
    shop.work()
    clock.advance(minutes=29)

    desk().press("Withdraw this offer")
    clock.advance(hours=23)

    assert "until an offer is chosen" in order.seen["output"]["text"]
    answer(order.select(first))


def test_a_booking_cancelled_with_no_note_says_that_nothing_is_booked(shop, guest, desk, tonight):
    order = book(shop, guest, tonight)

    desk().press("Confirm the booking").press("Cancel the booking")

    assert "nothing is booked" in order.seen["error"]["message"]
    assert f"{tonight:%Y-%m-%d %H:%M}" in notices_of(guest.owner)[-1]["title"]
    assert kinds_told(guest.owner)[-1] == "booking_called_off"
    assert "has confirmed" not in Visitor(guest.owner).open(f"/console/bookings/{order.id}/").text


def test_an_unanswered_order_is_not_shown_as_taken(shop, guest, desk, tonight):
    book(shop, guest, tonight - timedelta(days=1))

    assert "The time that was asked for has passed" in desk().text
    assert (
        "waiting for the shop"
        in Visitor(shop.owner).open(f"/supplier/{shop.id}/orders/").text.lower()
    )


def test_signing_in_leads_a_shops_people_to_the_shop(shop, guest):
    def landing(person):
        page = Visitor().open("/accounts/login/")
        return page.press("Sign in", username=person.email, password=PASSWORD).path

    assert landing(shop.owner).startswith("/supplier/")
    assert landing(guest.owner) == "/console/"
