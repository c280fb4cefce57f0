"""Quality figures, automatic suspension and the review flag."""

from types import SimpleNamespace
from uuid import UUID

import pytest
from django.utils import timezone

from relay_billing.actions import calls
from relay_billing.actions.quality import clear_review
from tavern.accounts.models import Owner
from tavern.core.outbound import Mishap
from tests.support.api import answer, refusal
from tests.support.booking import ACCEPTED, COMPLETED, SELECTED, action, failed, offers
from tests.support.books import run_sweeps


@pytest.fixture
def shop(relay, clock):
    return relay.live_supplier(action(mode="async"), action("choose", mode="proposals"))


@pytest.fixture
def refreshed(shop, clock):
    def figures():
        clock.advance(minutes=5)
        run_sweeps()
        return shop.read("quality")

    return figures


def serve(shop, buyer, *answers):
    return [shop.order(buyer, price_cents=100).answer(said) for said in answers]


def test_only_the_suppliers_own_faults_count_against_it(relay, shop, guest, clock, refreshed):
    serve(shop, guest, COMPLETED, failed("not_available"), failed("invalid_input"))
    answer(shop.order(guest).answer(ACCEPTED).cancel())
    soon = {"expires_in_seconds": 60}
    shop.order(guest, "choose").answer(offers(a=1) | soon)
    # Failures, of which the last three are time-outs too.
    serve(shop, guest, failed(), 500, Mishap.TIMED_OUT, ACCEPTED | soon)
    abandoned = shop.order(guest, "choose").answer(offers(a=1))
    answer(abandoned.select("a"))
    abandoned.answer(SELECTED | soon)
    # Not counted at all: the owner's own order, and one that the platform lost.
    serve(shop, relay.new_buyer(shop.owner), COMPLETED)
    shop.order(guest).call()
    clock.advance(seconds=65)
    shop.answer_all(500)
    run_sweeps()

    figures = refreshed()

    assert (figures["orders_24h"], figures["success_rate"], figures["timeout_rate"]) == (
        10,
        0.5,
        0.3,
    )
    clock.advance(hours=24)
    assert refreshed()["success_rate"] is None


def test_a_low_success_rate_suspends_until_staff_resume(shop, guest, refreshed, mailoutbox):
    (running,) = serve(shop, guest, ACCEPTED)
    serve(shop, guest, *[COMPLETED] * 15, *[failed()] * 4)
    assert (refreshed()["success_rate"], shop.read()["status"]) == (0.8, "live")
    serve(shop, guest, failed())

    refreshed()
    refreshed()

    assert (shop.read()["status"], shop.listed) == ("suspended", [])
    assert "76.2%" in shop.read()["status_reason"]
    assert ["76.2%" in mail.body for mail in mailoutbox] == [True]
    assert refusal(shop.try_order(guest)) == (404, "ACTION_NOT_FOUND")
    assert answer(running.report(COMPLETED))["applied"] is True
    answer(shop.staff_post("resume"))
    assert (refreshed()["orders_24h"], shop.read()["status"]) == (0, "live")


@pytest.mark.parametrize(("seconds", "status"), [(30, "live"), (30.001, "suspended")])
def test_a_p95_over_30_seconds_suspends(shop, guest, refreshed, monkeypatch, seconds, status):
    stopwatch = SimpleNamespace(seconds=0, monotonic=lambda: stopwatch.seconds)
    monkeypatch.setattr(calls, "time", stopwatch)

    def slowly(_request):
        stopwatch.seconds += seconds
        return COMPLETED

    serve(shop, guest, *[COMPLETED] * 18, slowly, slowly)

    assert refreshed()["first_answer_p95_ms"] == round(seconds * 1000)
    assert shop.read()["status"] == status


def dispute_every_fifth_day(shop, buyer, clock, *, times):
    for _ in range(times):
        answer(serve(shop, buyer, COMPLETED)[0].dispute(), 201)
        run_sweeps()
        assert shop.read("quality")["under_review"] is False
        clock.advance(days=5)


def test_thirty_days_of_disputes_start_a_review_that_staff_clear(
    shop, guest, staff, clock, refreshed
):
    dispute_every_fifth_day(shop, guest, clock, times=6)
    clock.advance(minutes=-5, seconds=-1)
    assert refreshed()["under_review"] is False

    assert refreshed()["under_review"] is True

    by = Owner.objects.get(email=staff.email)
    clear_review(supplier_id=UUID(shop.id), by=by, now=timezone.now(), reason="已沟通")
    assert (refreshed()["under_review"], shop.read()["status"]) == (False, "live")


def test_one_refresh_at_ten_percent_starts_the_thirty_days_again(shop, guest, clock, refreshed):
    dispute_every_fifth_day(shop, guest, clock, times=3)
    serve(shop, guest, *[COMPLETED] * 9)
    assert refreshed()["dispute_rate_7d"] == 0.1
    clock.advance(minutes=5)

    dispute_every_fifth_day(shop, guest, clock, times=5)

    assert refreshed()["under_review"] is False
