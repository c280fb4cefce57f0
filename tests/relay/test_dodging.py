"""The signs of fee dodging, and the question that users are asked."""

from datetime import timedelta
from importlib import import_module

import pytest
from django.apps import apps
from django.db import connection
from django.test.utils import CaptureQueriesContext

from relay_billing.actions.quality import clear_review, refresh_due_quality
from relay_billing.models import Order, Quality
from relay_billing.rules.dodging import Tally
from tavern.accounts.models import Owner
from tests.pages.visitor import Visitor
from tests.support.api import PASSWORD, OwnerClient, answer, refusal
from tests.support.booking import (
    ACCEPTED,
    COMPLETED,
    SELECTED,
    action,
    details,
    failed,
    offers,
    query,
)
from tests.support.books import run_sweeps
from tests.support.news import kinds_told, sent_to

BOOKED = {"status": "failed", "error": {"code": "not_available", "message": "Booked! code 8841"}}


@pytest.mark.parametrize(
    ("tally", "signs"),
    [
        (Tally(), []),
        (Tally(witnesses=2), []),
        (Tally(witnesses=3), ["happened"]),
        (Tally(fee_orders=19, fee_owners=3), []),
        (Tally(fee_orders=20, fee_owners=2), []),
        (Tally(fee_orders=20, fee_owners=3, paid_orders=3), ["unpaid"]),
        (Tally(fee_orders=20, fee_owners=3, paid_orders=4), []),
        (Tally(fee_orders=21, fee_owners=3, paid_orders=4), ["unpaid"]),
        (Tally(bookings=19, unreported=19), []),
        (Tally(bookings=20, unreported=4), []),
        (Tally(bookings=20, unreported=5), ["unreported"]),
        (Tally(bookings=24, unreported=5), ["unreported"]),
        (Tally(bookings=25, unreported=5), []),
        (Tally(3, 20, 3, 0, 20, 20), ["happened", "unpaid", "unreported"]),
    ],
)
def test_each_sign_at_its_limits(tally, signs):
    assert tally.signs() == signs


@pytest.fixture
def shop(relay, clock):
    return relay.live_supplier(
        action(mode="async"),
        action("choose", mode="proposals"),
        action("early", mode="async", billing="on_accept"),
        action("free", mode="async", billing="none"),
        query(),
    )


@pytest.fixture
def guests(relay):
    return [relay.new_buyer() for _ in range(3)]


@pytest.fixture
def refreshed(shop, clock):
    def figures(**later):
        clock.advance(minutes=5, **later)
        run_sweeps()
        return shop.read("quality")

    return figures


@pytest.fixture
def book(shop, clock):
    def confirmed(guest, *, days=0, **more):
        starts_at = clock.now + timedelta(days=days, hours=1)
        return shop.order(guest, price_cents=100, **more).answer(ACCEPTED | details(starts_at))

    return confirmed


def dodge(shop, guests, times):
    return [
        shop.order(guests[n % len(guests)], price_cents=100).answer(BOOKED) for n in range(times)
    ]


def called_off(booking):
    answer(booking.report(BOOKED))
    return booking


def say(booking, **body):
    return booking.buyer.post(f"{booking.path}/review", body)


def registered(market, email):
    body = {"email": email, "password": PASSWORD, "displayName": "同行"}
    answer(market.post("/v1/owners/register", body), 201)
    return OwnerClient(market.http, email)


def signs():
    return [each.sign for each in Quality.objects.get().dodging_findings]


def clear(shop, staff, clock):
    by = Owner.objects.get(email=staff.email)
    clear_review(supplier_id=shop.id, by=by, now=clock.now, reason="Fully booked")


def test_twenty_failures_that_say_booked_bring_a_review_and_nothing_else(shop, guests, refreshed):
    before = shop.read("balance")
    dodge(shop, guests, 19)
    assert refreshed()["under_review"] is False
    dodge(shop, guests, 1)

    figures = refreshed()

    assert (figures["under_review"], signs()) == (True, ["unpaid"])
    assert (figures["fee_orders_30d"], figures["paid_rate_30d"]) == (20, 0)
    assert (shop.read()["status"], shop.read("balance")) == ("live", before)
    assert (figures["success_rate"], Quality.objects.get().rank) == (1, 9600)


def test_which_orders_had_a_fee_and_which_brought_it(relay, shop, guests, refreshed):
    guest, own = guests[0], relay.new_buyer(shop.owner)
    answer(shop.order(guest).answer(ACCEPTED).cancel())
    shop.order(guest, "choose").answer(offers(a=100) | {"expires_in_seconds": 60})
    shop.order(guest, "free").answer(BOOKED)
    shop.order(guest, "look").answer(BOOKED)
    shop.order(guest).answer(ACCEPTED)
    shop.order(own).answer(COMPLETED)
    shop.order(own, test=True).answer(BOOKED)
    assert refreshed()["fee_orders_30d"] == 0

    shop.order(guest).answer(COMPLETED)
    called_off(shop.order(guest, "early").answer(ACCEPTED))
    shop.order(guest, "choose").answer(BOOKED)
    refused = shop.order(guest, "choose").answer(offers(a=100) | {"expires_in_seconds": 60})
    answer(refused.select("a"))
    refused.answer(BOOKED)

    figures = refreshed()
    assert (figures["fee_orders_30d"], figures["paid_rate_30d"]) == (4, 0.25)


def test_three_owners_who_say_that_it_took_place(guests, book, refreshed):
    first, second, third = guests
    for guest, happened in [(first, True), (first, True), (second, True), (third, False)]:
        answer(say(called_off(book(guest)), happened=happened), 201)
    paid = book(third)
    answer(paid.report(COMPLETED))
    answer(say(paid, happened=True), 201)
    figures = refreshed()
    assert (figures["happened_owners_30d"], figures["under_review"]) == (2, False)

    talked_out_of = book(third)
    answer(talked_out_of.cancel())
    answer(say(talked_out_of, happened=True), 201)

    assert (refreshed()["happened_owners_30d"], signs()) == (3, ["happened"])


@pytest.mark.parametrize(("signup", "found"), [("open", ["happened", "unpaid"]), ("verified", [])])
def test_owners_who_count_as_one_are_one(
    market, relay, shop, book, refreshed, settings, signup, found
):
    rivals = [relay.new_buyer(registered(market, f"me+{n}@example.com")) for n in range(3)]
    settings.TAVERN_SIGNUP = signup
    dodge(shop, rivals, 17)
    for rival in rivals:
        answer(say(called_off(book(rival)), happened=True), 201)

    refreshed()

    assert signs() == found


@pytest.mark.parametrize(("signup", "status"), [("open", 201), ("verified", 409)])
def test_owners_who_count_as_one_share_their_room_at_a_shop(
    market, relay, shop, settings, signup, status
):
    first, second = (relay.new_buyer(registered(market, f"me+{n}@example.com")) for n in range(2))
    settings.TAVERN_SIGNUP, settings.RELAY_OPEN_ORDERS_PER_USER = signup, 1
    shop.order(first)
    body = {"supplier_id": shop.id, "action": "book", "input": {"price_cents": 100}}

    assert second.post("/v1/relay/orders", body).status_code == status


def test_bookings_that_are_left_to_expire(shop, guests, book, refreshed):
    for _ in range(15):
        answer(book(guests[0]).report(COMPLETED))
    for _ in range(5):
        book(guests[0])
    assert refreshed(days=2)["bookings_30d"] == 15
    refreshed(days=2)

    figures = refreshed()

    assert (figures["bookings_30d"], figures["unreported_rate_30d"]) == (20, 0.25)
    assert (figures["under_review"], signs()) == (True, ["unreported"])


def test_an_order_counts_for_thirty_days(shop, guests, refreshed):
    dodge(shop, guests, 1)
    assert refreshed(days=29, hours=23)["fee_orders_30d"] == 1
    assert refreshed(hours=1)["fee_orders_30d"] == 0


def test_cleared_orders_bring_no_second_review_but_new_ones_do(
    shop, guests, staff, clock, refreshed
):
    dodge(shop, guests, 20)
    refreshed()
    clear(shop, staff, clock)
    assert refreshed()["under_review"] is False

    dodge(shop, guests, 20)

    assert refreshed()["under_review"] is True


def test_an_idle_supplier_is_not_tallied(shop, clock):
    clock.advance(minutes=5)
    with CaptureQueriesContext(connection) as statements:
        refresh_due_quality(now=clock.now)

    assert Quality.objects.get().updated_at == clock.now
    assert [each for each in statements if "COUNT(DISTINCT" in each["sql"]] == []


def test_staff_see_the_evidence_for_as_long_as_the_review_lasts(
    shop, guests, staff, book, refreshed
):
    dodge(shop, guests, 17)
    for guest in guests:
        answer(say(called_off(book(guest)), happened=True, comment="We ate there"), 201)
    refreshed()
    assert refreshed(days=40)["under_review"] is True

    text = Visitor(staff).open(f"/admin/relay_billing/supplier/{shop.id}/change/").html

    assert "0 of 20 orders with a fee brought it" in text
    assert "3 users say that a booking took place" in text
    assert (text.count("Booked! code 8841"), text.count("We ate there")) == (23, 6)
    assert guests[0].owner.email in text


def test_the_shop_sees_its_figures_and_orders_but_not_who_answered(shop, guests, book, refreshed):
    (failure,) = dodge(shop, guests, 1)
    cancelled = [book(guest) for guest in guests]
    for booking in cancelled:
        answer(booking.cancel())
        answer(say(booking, happened=True), 201)
    refreshed()

    page = Visitor(shop.owner).open(f"/supplier/{shop.id}/quality/")

    assert "3 users say that a booking took place" in page.text
    assert failure.id in page.html
    assert not any(booking.id in page.html for booking in cancelled)


def test_the_migration_reads_from_stored_timelines_what_new_orders_record(
    shop, guests, book, clock
):
    guest = guests[0]
    book(guest)
    called_off(book(guest))
    called_off(shop.order(guest, "choose").answer(offers(a=100)))
    taken_back = shop.order(guest, "choose").answer(offers(a=100))
    answer(taken_back.select("a"))
    taken_back.answer(SELECTED | details(clock.now.replace(microsecond=0) + timedelta(hours=5)))
    answer(taken_back.withdraw("a"))
    clock.advance(hours=1)
    called_off(taken_back)
    rows = Order.objects.order_by("id").values_list("ended_at", "booked_for", "unchosen")
    recorded = list(rows)
    Order.objects.update(ended_at=None, booked_for=None, unchosen=False)

    import_module("relay_billing.migrations.0023_fee_dodging").note_how_orders_went(apps, None)

    assert list(rows.all()) == recorded
    assert [sum(map(bool, column)) for column in zip(*recorded, strict=True)] == [3, 3, 1]


def questions(guest):
    events = answer(guest.get("/v1/events?include=bookings"))["events"]
    in_inbox = [each["type"] for each in events].count("booking_question")
    assert kinds_told(guest.owner).count("booking_question") == in_inbox
    return in_inbox


def test_a_user_is_asked_once_after_the_time_and_answers_in_one_press(guests, book, refreshed):
    guest = guests[0]
    booking, user = called_off(book(guest)), Visitor(guest.owner)
    path = f"/console/bookings/{booking.id}/"
    refreshed(hours=3)
    assert questions(guest) == 0
    refreshed(hours=1)
    refreshed(days=1)
    assert questions(guest) == 1
    (mail,) = [each for each in sent_to(guest.owner.email) if "实际发生了吗" in each.subject]
    assert path in mail.body
    assert "Did these bookings take place?" in user.open("/console/").text

    assert "that the booking took place" in user.open(path).press("It took place").text

    assert refreshed()["happened_owners_30d"] == 1
    assert "Did these bookings take place?" not in user.open("/console/").text


def test_who_is_asked(relay, shop, guests, book, refreshed):
    forgotten, cancelling, others = guests
    own = relay.new_buyer(shop.owner)
    book(forgotten)
    answer(book(cancelling).cancel())
    answer(book(others).report(COMPLETED))
    answer(say(called_off(book(others)), rating=1), 201)
    shop.order(others).answer(failed())
    called_off(book(own))

    refreshed(days=4)
    refreshed()

    assert [questions(each) for each in (forgotten, cancelling, others, own)] == [1, 1, 0, 0]


def test_a_booking_that_ended_long_before_its_time_takes_an_answer_for_a_week(
    guests, book, refreshed
):
    prompt, late = (called_off(book(guest, days=60)) for guest in guests[:2])
    refreshed(days=59)
    assert refusal(say(prompt, happened=True)) == (409, "NOT_REVIEWABLE")
    refreshed(days=2)

    assert refusal(say(prompt, happened=True, rating=1)) == (409, "NOT_REVIEWABLE")
    answer(say(prompt, happened=True), 201)

    assert refreshed(days=7)["happened_owners_30d"] == 1
    assert refusal(say(late, happened=True)) == (409, "NOT_REVIEWABLE")
