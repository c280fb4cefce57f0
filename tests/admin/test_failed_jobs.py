"""A row that raises in background work is put aside, shown to staff, and holds up no other."""

from datetime import timedelta
from uuid import UUID

import pytest
from django.db import OperationalError
from django.utils import timezone

from relay_billing.actions import results
from relay_billing.actions.calls import supplier_calls
from relay_billing.models import Order
from tavern.core.jobs import background
from tavern.core.models import FailedJob, Mail
from tavern.core.outbound.calls import SignedRequest
from tavern.dashboard.backlog import sweep_lag
from tavern.marketplace.delivery.calls import seller_calls
from tests.admin.pages import page_text, staff_log, submit, url
from tests.support.api import answer
from tests.support.booking import ACCEPTED, COMPLETED, SELECTED, action, as_reply, offers
from tests.support.books import run_sweeps
from tests.support.trading import buy, list_service


@pytest.fixture
def shop(clock, relay):
    return relay.live_supplier(action(mode="async"), action("choose", mode="proposals"))


@pytest.fixture
def guest(relay):
    return relay.new_buyer()


@pytest.fixture
def endpoint(monkeypatch):
    """Call it with a party and a reply to work through that party's queue. It keeps the bodies."""

    def work(party, said, calls=supplier_calls):
        def send(request):
            work.sent.append(request.body.decode())
            return as_reply(said)

        with monkeypatch.context() as patch:
            patch.setattr(SignedRequest, "send", send)
            for _ in range(5):
                calls.make_next(UUID(party.id))

    work.sent = []
    return work


def fail(*_, **__):
    raise ValueError("no \0 good")


def spoil(order):
    Order.objects.filter(id=order.id).update(proposal_state_json="{")


def mend(order):
    Order.objects.filter(id=order.id).update(proposal_state_json="{}")


def failures():
    return list(FailedJob.objects.values_list("tries", flat=True))


def test_a_call_that_cannot_be_leased_backs_off_while_the_others_go(clock, shop, guest, endpoint):
    bad, good = shop.order(guest), shop.order(guest)
    spoil(bad)

    endpoint(shop, COMPLETED)
    assert (good.status, failures()) == ("completed", [1])

    for _ in range(15):  # it is tried after 2, 6 and 14 seconds
        clock.advance(seconds=1)
        endpoint(shop, COMPLETED)
    assert failures() == [4]

    mend(bad)
    clock.advance(seconds=16)
    endpoint(shop, COMPLETED)
    assert (bad.status, failures(), len(endpoint.sent)) == ("completed", [], 2)


def test_an_order_whose_answer_cannot_be_recorded_is_not_sent_again(
    monkeypatch, root, shop, guest, endpoint
):
    order = shop.order(guest)
    with monkeypatch.context() as patch:
        patch.setattr(results, "apply_result", fail)
        endpoint(shop, COMPLETED)
    failure = FailedJob.objects.get()
    assert failure.error == "ValueError: no   good"
    assert url(Order, "change", order.id) in page_text(root, url(FailedJob, "change", failure.id))

    assert submit(root, url(FailedJob, "retry", failure.id)).status_code == 302
    endpoint(shop, COMPLETED)

    assert (order.status, failures(), len(endpoint.sent)) == ("unknown", [], 1)


def test_a_choice_whose_answer_cannot_be_recorded_is_not_sent_again(
    monkeypatch, clock, shop, guest, endpoint
):
    order = shop.order(guest, "choose").answer(offers(a=1))
    answer(order.select("a"))
    with monkeypatch.context() as patch:
        patch.setattr(results, "apply_result", fail)
        endpoint(shop, SELECTED)
    assert failures() == [1]

    clock.advance(seconds=70)
    endpoint(shop, ACCEPTED)

    assert sum("proposal.select" in body for body in endpoint.sent) == 1
    assert (order.seen["pending_proposal_id"], failures()) == (None, [])


@pytest.mark.parametrize(
    "step", ["calls.start_work", "requests.decrypt", "results.record_delivery"]
)
def test_a_call_to_a_seller_is_put_aside_at_any_step(
    monkeypatch, clock, market, buyer, endpoint, step
):
    seller = market.new_agent(endpointUrl="https://a.example/")
    listing_id = list_service(seller, maxDeliveryMinutes=60)
    monkeypatch.setattr("django.conf.settings.TAVERN_REQUIRE_SIGNATURE", False)
    bad = buy(buyer, seller, listing_id)
    with monkeypatch.context() as patch:
        patch.setattr(f"tavern.marketplace.delivery.{step}", fail)
        endpoint(seller, {}, seller_calls)
    good = buy(buyer, seller, listing_id)

    endpoint(seller, {}, seller_calls)
    assert (good.status, failures()) == ("delivered", [1])

    clock.advance(minutes=6)
    endpoint(seller, {}, seller_calls)
    assert (bad.status, failures()) == ("delivered", [])


def new_mail(count, subject):
    now = timezone.now()
    Mail.objects.bulk_create(
        Mail(subject=subject, headers={}, due_at=now, created_at=now) for _ in range(count)
    )


def sweep_mail(error=ValueError):
    def send(mail):
        if mail.subject == "bad":
            raise error
        Mail.objects.filter(id=mail.id).update(due_at=None)

    background.sweep(Mail.objects.filter(due_at__lte=timezone.now()).order_by("created_at"), send)


@pytest.mark.parametrize("error", [ValueError, OperationalError])
def test_more_bad_rows_than_a_run_takes_do_not_starve_a_good_one(monkeypatch, db, clock, error):
    monkeypatch.setattr(background, "BATCH_ROWS", 2)
    new_mail(background.MAX_BATCHES * 2, "bad")
    new_mail(1, "good")

    for _ in range(2):
        sweep_mail(error)
        clock.advance(hours=2)

    assert Mail.objects.get(due_at=None).subject == "good"
    assert sorted(failures()) == [1] * 48 + [2] * 2


def test_a_row_leaves_the_queue_when_it_is_no_longer_due(db, clock):
    new_mail(1, "bad")
    sweep_mail()
    sweep_mail()
    assert failures() == [1]

    Mail.objects.update(due_at=None)
    sweep_mail()

    assert failures() == []


def test_a_row_put_aside_is_late_only_once_its_next_try_is(db, clock):
    new_mail(1, "bad")
    for _ in range(20):
        clock.advance(hours=1)
        sweep_mail()
    assert FailedJob.objects.get().retry_at - clock.now <= timedelta(hours=1)

    assert sweep_lag(clock.now + timedelta(minutes=59)).seconds == 0
    assert sweep_lag(clock.now + timedelta(minutes=65)).seconds == 300


def test_staff_see_a_failed_deadline_and_retry_it(clock, browser_of, shop, guest):
    bad, good = (shop.order(guest).answer(ACCEPTED) for _ in range(2))
    spoil(bad)
    clock.advance(days=2)
    run_sweeps()
    failure, listed = FailedJob.objects.get(), url(FailedJob, "changelist")
    reader, fixer = browser_of("view_failedjob"), browser_of("change_failedjob")
    retry = {"action": "retry_many", "_selected_action": failure.id}

    (queue,) = fixer.get("/admin/").context["queues"]
    text = page_text(reader, queue["url"])
    assert (queue["count"], good.status) == (1, "expired")
    assert bad.id in text
    assert "DecodeError" in text

    mend(bad)
    assert reader.post(url(FailedJob, "retry", failure.id), {"reason": "x"}).status_code == 403
    reader.post(listed, retry)
    run_sweeps()
    assert failures() == [1]

    fixer.post(listed, retry)
    run_sweeps()
    assert (Order.objects.get(id=bad.id).status, failures()) == ("expired", [])
    assert staff_log()[-1][0] == fixer.owner.email
