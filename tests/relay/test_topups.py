import threading
from datetime import datetime, timedelta
from functools import partial
from uuid import uuid4

import pytest
from django.db import connections, transaction
from django.utils import timezone

from relay_billing.actions.topups import mark_dealt_with, start_topup
from relay_billing.models import Supplier, TopUp
from relay_billing.payments import merchants
from relay_billing.payments.errors import TooManyPendingTopUps
from relay_billing.queries.topups import open_channels
from tavern.core.db.slow_work import atomically
from tests.support.api import answer, error_paths, refusal
from tests.support.books import audit_breaks, race, run_sweeps
from tests.support.fake_payments import FAKES

pytestmark = pytest.mark.usefixtures("committed_db")  # no provider is called in a transaction


def only(channel):
    return pytest.mark.parametrize("provider", [channel], indirect=True)


@pytest.fixture(params=FAKES)
def provider(request, tmp_path, monkeypatch, settings, relay):
    with FAKES[request.param](tmp_path) as fake:
        for name, value in fake.environment.items():
            monkeypatch.setenv(name, value)
        settings.RELAY_WECHAT = merchants.read_wechat()
        settings.RELAY_ALIPAY = merchants.read_alipay()
        relay.set_pricing(online_topup=True)
        yield fake


@pytest.fixture
def shop(relay):
    return relay.new_supplier()


@pytest.fixture
def ask(shop, provider):
    return partial(shop.post, "topups", amount_cents=12_345, channel=provider.channel)


@pytest.fixture
def topup_id(clock, ask):
    return answer(ask(), 201)["id"]


@pytest.fixture
def start(shop, provider):
    fields = {"amount_cents": 500, "channel": provider.channel}
    return partial(start_topup, supplier=Supplier.objects.get(), now=timezone.now(), **fields)


def waiting_for_staff():
    return [each.concern for each in TopUp.objects.exclude(waiting_since=None)]


def status(shop, topup_id):
    return shop.read(f"topups/{topup_id}")["status"]


def sweep_after(clock, **span):
    clock.advance(**span)
    run_sweeps()


def assert_never_asked_again(provider, clock):
    provider.calls.clear()
    sweep_after(clock, hours=1)
    assert provider.calls == []


def test_a_paid_code_is_credited_once_however_often_it_is_notified(market, shop, provider, ask):
    started = answer(ask(), 201)
    order = provider.order(started["id"])
    assert (started["status"], order.cents, shop.funds) == ("pending", 12_345, (0, 0))
    assert started["code_url"].endswith(order.number)
    assert abs(order.expires_at - datetime.fromisoformat(started["expires_at"])).seconds == 0

    notification = provider.pay(started["id"])
    replies = [notification.send(market.http) for _ in range(3)]

    assert [(each.status_code, each.text) for each in replies] == [(200, "success")] * 3
    assert status(shop, started["id"]) == "paid"
    assert shop.statement == [("topup", 12_345)]
    assert shop.read("ledger")["rows"][0]["note"].endswith(order.payment_id)


def test_staff_cannot_credit_an_online_payment_again_by_its_number(
    market, shop, provider, topup_id
):
    provider.pay(topup_id).send(market.http)
    order = provider.order(topup_id)

    for voucher in (order.payment_id, f" {order.payment_id}\u200b", order.number, topup_id):
        again = shop.staff_post("topups", amount_cents=order.cents, voucher=voucher)
        assert refusal(again) == (409, "VOUCHER_USED")

    assert shop.statement == [("topup", order.cents)]


@pytest.mark.parametrize("number", ["the provider's", "ours", "ours with hyphens"])
def test_a_payment_that_staff_credited_by_its_number_is_not_credited_again(
    market, shop, provider, clock, topup_id, number
):
    notification, order = provider.pay(topup_id), provider.order(topup_id)
    voucher = {"the provider's": order.payment_id, "ours": order.number}.get(number, topup_id)
    answer(shop.staff_post("topups", amount_cents=order.cents, voucher=voucher), 201)

    sweep_after(clock, seconds=11)
    assert notification.send(market.http).text == "success"

    assert (shop.statement, waiting_for_staff()) == ([("topup", 12_345)], ["paid_late"])


@only("wechat")
def test_a_notification_racing_staff_who_credit_another_shop_credits_once(
    market, relay, shop, provider, ask
):
    other = relay.new_supplier()
    for _ in range(5):
        topup_id = answer(ask(), 201)["id"]
        notify = partial(provider.pay(topup_id).send, market.http)
        voucher = provider.order(topup_id).payment_id
        race(notify, partial(other.staff_post, "topups", amount_cents=12_345, voucher=voucher))

    assert shop.statement + other.statement == [("topup", 12_345)] * 5


def test_notifications_racing_the_sweeps_credit_once(market, shop, provider, clock, topup_id):
    notify = partial(provider.pay(topup_id).send, market.http)
    clock.advance(seconds=11)

    replies = race(notify, notify, notify, run_sweeps)

    assert [each.text for each in replies[:3]] == ["success"] * 3
    assert shop.statement == [("topup", 12_345)]


def test_a_notification_during_the_sweeps_query_credits_once(
    market, shop, provider, clock, topup_id
):
    notify = partial(provider.pay(topup_id).send, market.http)
    replies = []
    provider.on_request = lambda: replies.extend(race(notify))

    sweep_after(clock, seconds=11)

    assert [each.text for each in replies] == ["success"]
    assert shop.statement == [("topup", 12_345)]


def test_money_is_credited_after_everything_was_closed_and_switched_off(
    relay, shop, provider, clock, topup_id
):
    provider.is_down = True
    sweep_after(clock, minutes=15)
    assert status(shop, topup_id) == "closed"
    answer(shop.post("close"))
    relay.set_pricing(online_topup=False)

    assert provider.pay(topup_id).send(relay.market.http).text == "success"

    assert answer(shop.owner.get(f"{shop.path}/topups/{topup_id}"))["status"] == "paid"
    assert answer(shop.owner.get(f"{shop.path}/balance"))["balance_cents"] == 12_345


def test_a_forged_or_garbled_notification_credits_nothing(market, shop, provider, topup_id):
    notification = provider.pay(topup_id)
    provider.signer = "stranger"
    replies = [provider.notification(topup_id).send(market.http)]
    for body in (notification.body + b"0", b"", b"\xff", b"sign=%00", b"a=1&" * 999):
        notification.body = body
        replies.append(notification.send(market.http))
    replies.append(market.post(f"/v1/relay/payments/{provider.channel}/notify", {}))

    assert {refusal(each) for each in replies} == {(400, "INVALID_NOTIFICATION")}
    assert shop.statement == []


MISMATCHES = {
    "wechat": [
        {"mchid": "1900000002"},
        {"appid": "wx0000000000000002"},
        {"amount": {"total": 12_344, "currency": "CNY"}},
        {"amount": {"total": 12_345, "currency": "HKD"}},
    ],
    "alipay": [{"seller_id": "20882"}, {"app_id": "20212"}, {"total_amount": "123.44"}],
}


def test_a_payment_must_match_merchant_app_amount_and_order(market, shop, provider, topup_id):
    def notify(**change):
        return refusal(provider.notification(topup_id, **change).send(market.http))

    provider.pay(topup_id)

    assert {notify(**each) for each in MISMATCHES[provider.channel]} == {(409, "PAYMENT_MISMATCH")}
    assert notify(out_trade_no=uuid4().hex) == (404, "TOPUP_NOT_FOUND")
    assert notify(out_trade_no="another_shop_1") == (404, "TOPUP_NOT_FOUND")
    assert (shop.statement, waiting_for_staff()) == ([], ["mismatch"])


@only("wechat")
def test_wechat_notifications_need_our_keys_and_a_fresh_time(market, shop, provider, topup_id):
    unknown_serial = provider.pay(topup_id)
    unknown_serial.headers["Wechatpay-Serial"] = "7F00AB12"
    probe = provider.notification(topup_id)
    probe.headers["Wechatpay-Signature"] = "WECHATPAY/SIGNTEST/abcd"
    refused = [
        unknown_serial,
        probe,
        provider.notification(topup_id, age_seconds=302),
        provider.notification(topup_id, age_seconds=-302),
        provider.notification(topup_id, apiv3_key="x" * 32),
    ]

    assert {refusal(each.send(market.http)) for each in refused} == {(400, "INVALID_NOTIFICATION")}
    assert (shop.statement, provider.calls) == ([], ["create"])  # and no certificate download
    provider.notification(topup_id, age_seconds=298).send(market.http)
    assert shop.statement == [("topup", 12_345)]


@only("alipay")
def test_alipay_news_of_a_scan_or_a_close_is_no_payment(market, shop, provider, topup_id):
    def notify(**change):
        return provider.notification(topup_id, **change).send(market.http).text

    provider.pay(topup_id)

    assert notify(trade_status="WAIT_BUYER_PAY") == "success"
    assert notify(trade_status="TRADE_CLOSED") == "success"
    assert (shop.statement, waiting_for_staff()) == ([], [])
    assert notify(trade_status="TRADE_FINISHED") == "success"
    assert shop.statement == [("topup", 12_345)]


def test_the_sweep_backs_off_and_finds_a_payment_that_was_never_notified(
    shop, provider, clock, topup_id
):
    queries = []
    for seconds in (9, 2, 9, 380, 99, 2):
        sweep_after(clock, seconds=seconds)
        queries.append(provider.calls.count("query"))
    assert queries == [0, 1, 1, 2, 2, 3]

    provider.pay(topup_id)
    sweep_after(clock, minutes=3)
    sweep_after(clock, hours=1)

    assert shop.statement == [("topup", 12_345)]
    assert provider.calls.count("query") == 4


def test_an_expired_code_is_closed_at_the_provider_and_then_left(shop, provider, clock, topup_id):
    provider.order(topup_id).state = "scanned"

    sweep_after(clock, minutes=15)
    sweep_after(clock, hours=1)

    assert (status(shop, topup_id), provider.order(topup_id).state) == ("closed", "closed")
    assert provider.calls == ["create", "query", "close"]


def test_a_payment_between_the_query_and_the_close_is_found(shop, provider, clock, topup_id):
    provider.on_request = lambda: provider.calls[-1] == "query" and provider.pay(topup_id)

    sweep_after(clock, minutes=15)
    assert (status(shop, topup_id), provider.calls[-1]) == ("closed", "close")
    sweep_after(clock, minutes=4)

    assert shop.statement == [("topup", 12_345)]


@only("alipay")
def test_an_unscanned_code_is_asked_about_for_as_long_as_it_could_be_paid(
    shop, provider, clock, topup_id, ask
):
    abandoned_id = answer(ask(), 201)["id"]
    sweep_after(clock, hours=4)
    assert status(shop, topup_id) == "closed"

    provider.pay(topup_id)
    sweep_after(clock, hours=2)
    provider.calls.clear()
    sweep_after(clock, hours=1)

    assert (status(shop, topup_id), status(shop, abandoned_id)) == ("paid", "closed")
    assert provider.calls == []


def test_a_payment_made_before_a_long_outage_is_found_after_it(shop, provider, clock, topup_id):
    provider.pay(topup_id)
    provider.is_down = True
    sweep_after(clock, days=2)
    provider.is_down = False

    sweep_after(clock, minutes=31)

    assert shop.statement == [("topup", 12_345)]


def test_the_sweep_steps_over_a_wrong_amount_and_distrusts_a_forged_answer(
    shop, provider, clock, topup_id, ask
):
    sound_id = answer(ask(amount_cents=700), 201)["id"]
    provider.order(topup_id).cents = 1
    provider.pay(topup_id)
    provider.pay(sound_id)
    provider.signer = "stranger"
    sweep_after(clock, minutes=1)
    assert shop.statement == []
    provider.signer = "provider"

    sweep_after(clock, minutes=1)

    assert (shop.statement, waiting_for_staff()) == ([("topup", 700)], ["mismatch"])
    assert "¥0.01" in TopUp.objects.get(id=topup_id).report
    assert_never_asked_again(provider, clock)


@only("alipay")
@pytest.mark.parametrize(
    ("charset", "label"), [("GBK", "GBK"), ("utf-8", "utf-8"), ("GBK", "utf-8"), ("utf-8", "GBK")]
)
def test_alipay_is_understood_in_either_charset(market, shop, provider, clock, ask, charset, label):
    provider.charset, provider.content_type = charset, f"text/html;charset={label}"
    notified, queried = (answer(ask(amount_cents=cents), 201)["id"] for cents in (100, 200))

    assert provider.pay(notified).send(market.http).text == "success"
    provider.pay(queried)
    sweep_after(clock, seconds=11)

    assert sorted(shop.statement) == [("topup", 100), ("topup", 200)]


def test_a_refund_found_by_a_query_goes_to_the_staff_and_older_news_credits_nothing(
    market, shop, provider, clock, topup_id
):
    delayed = provider.pay(topup_id)
    provider.refund(topup_id)

    sweep_after(clock, seconds=11)

    assert delayed.send(market.http).text == "success"
    assert (status(shop, topup_id), shop.statement) == ("closed", [])
    assert waiting_for_staff() == ["refunded"]
    assert_never_asked_again(provider, clock)


@only("alipay")
def test_a_partly_refunded_payment_is_not_credited_in_full(market, shop, provider, clock, topup_id):
    provider.pay(topup_id)
    provider.notification(topup_id, refund_fee="1.00").send(market.http)
    provider.notification(topup_id, seller_id="20882").send(market.http)

    sweep_after(clock, seconds=11)

    assert (shop.statement, waiting_for_staff()) == ([], ["refunded"])
    assert_never_asked_again(provider, clock)


def test_a_refund_of_a_credited_payment_goes_to_the_staff_once(market, shop, provider, topup_id):
    provider.pay(topup_id).send(market.http)
    refund = provider.refund(topup_id)

    assert refund.send(market.http).text == "success"
    assert (status(shop, topup_id), waiting_for_staff()) == ("paid", ["refunded"])
    mark_dealt_with(topup_id=topup_id, report_seen=TopUp.objects.get().report)
    refund.send(market.http)

    assert (shop.statement, waiting_for_staff()) == ([("topup", 12_345)], [])


@pytest.mark.parametrize("failure", ["SYSTEM_ERROR", "INVALID_REQUEST"])
def test_a_topup_that_gets_only_errors_holds_up_no_other_and_ends_with_the_staff(
    market, shop, provider, clock, ask, failure
):
    failing = [answer(ask(), 201)["id"] for _ in range(3)]
    for each in failing:
        provider.order(each).failure = failure
    clock.advance(seconds=1)
    provider.pay(answer(ask(amount_cents=700), 201)["id"])

    sweep_after(clock, seconds=11)
    assert (shop.statement, waiting_for_staff()) == ([("topup", 700)], [])
    sweep_after(clock, days=8)
    assert waiting_for_staff() == ["unanswered"] * 3
    assert_never_asked_again(provider, clock)

    mark_dealt_with(topup_id=failing[0], report_seen=TopUp.objects.get(id=failing[0]).report)
    provider.pay(failing[0]).send(market.http)
    assert shop.statement == [("topup", 700)]
    assert sorted(waiting_for_staff()) == ["paid_late", "unanswered", "unanswered"]


@only("wechat")
def test_a_silent_provider_costs_a_sweep_two_time_outs(settings, shop, provider, clock, ask):
    for _ in range(3):
        provider.pay(answer(ask(amount_cents=700), 201)["id"])
    settings.RELAY_PAYMENT_TIMEOUT = timedelta(seconds=0.1)
    test_is_over = threading.Event()
    provider.on_request = partial(test_is_over.wait, 30)

    sweep_after(clock, seconds=11)
    test_is_over.set()

    assert TopUp.objects.filter(next_query_at__lte=timezone.now()).count() == 1


@only("wechat")
def test_a_topup_whose_channel_lost_its_keys_ends_with_the_staff(settings, clock, topup_id):
    settings.RELAY_WECHAT = None

    sweep_after(clock, days=8)

    assert (waiting_for_staff(), TopUp.objects.get().next_query_at) == (["unanswered"], None)


@only("wechat")
def test_an_order_that_wechat_does_not_know_is_left_when_it_expires(
    shop, provider, clock, topup_id
):
    provider.orders.clear()
    sweep_after(clock, seconds=11)
    assert status(shop, topup_id) == "pending"

    sweep_after(clock, minutes=15)

    assert (status(shop, topup_id), waiting_for_staff()) == ("closed", [])
    assert_never_asked_again(provider, clock)


@only("wechat")
def test_wechats_other_states(shop, provider, clock, ask):
    started = {state: answer(ask(), 201)["id"] for state in ("paying", "declined", "revoked")}
    for state, each in started.items():
        provider.order(each).state = state

    sweep_after(clock, seconds=11)

    assert [status(shop, each) for each in started.values()] == ["pending", "pending", "closed"]


@only("wechat")
def test_a_stored_topup_with_no_code_closes_without_a_query(shop, provider, clock, topup_id):
    TopUp.objects.update(code_url="", next_query_at=None)

    sweep_after(clock, minutes=15)

    assert (status(shop, topup_id), provider.calls) == ("closed", ["create"])


def test_a_provider_that_fails_gives_a_clear_refusal_and_leaves_nothing_pending(provider, ask):
    provider.most_cents = 10_000
    assert refusal(ask()) == (502, "PAYMENT_PROVIDER_REFUSED")
    provider.is_down = True
    assert refusal(ask()) == (503, "PAYMENT_PROVIDER_UNAVAILABLE")
    provider.stop()
    assert refusal(ask()) == (503, "PAYMENT_PROVIDER_UNAVAILABLE")

    assert not TopUp.objects.exists()


def test_a_silent_provider_is_given_up_on(settings, provider, topup_id, ask):
    settings.RELAY_PAYMENT_TIMEOUT = timedelta(seconds=0.1)
    test_is_over = threading.Event()
    provider.on_request = partial(test_is_over.wait, 30)

    reply = ask()
    test_is_over.set()

    assert refusal(reply) == (503, "PAYMENT_PROVIDER_UNAVAILABLE")


@only("wechat")
def test_only_four_requests_wait_for_a_slow_provider(provider, ask):
    fifth = []
    all_waiting = threading.Barrier(4, action=lambda: fifth.extend(race(ask)))
    provider.on_request = partial(all_waiting.wait, 30)

    assert [each.status_code for each in race(ask, ask, ask, ask)] == [201] * 4
    assert refusal(fifth[0]) == (503, "PAYMENT_PROVIDER_UNAVAILABLE")


def test_the_connection_is_given_back_before_a_call(provider, clock, ask):
    callers, seen = connections["default"], []
    provider.on_request = lambda: seen.append(callers.connection)

    answer(ask(), 201)
    sweep_after(clock, seconds=11)

    assert seen == [None, None]


@only("wechat")
def test_no_provider_is_called_from_inside_a_transaction(provider, start):
    with pytest.raises(RuntimeError, match="inside a transaction"), transaction.atomic():
        start()

    assert provider.calls == []


def test_a_topup_within_a_larger_action_is_ordered_once(provider, start):
    topup = atomically(start)

    assert provider.calls == ["create"]
    assert TopUp.objects.get().code_url == provider.order(topup.id).code


def test_two_sendings_of_one_key_at_once_show_one_code_that_scans(shop, provider):
    body = {"amount_cents": 500, "channel": provider.channel}
    send = partial(shop.owner.post, f"{shop.path}/topups", body, headers={"Idempotency-Key": "k"})
    provider.on_request = partial(threading.Barrier(2).wait, 30)

    first, second = (answer(each, 201) for each in race(send, send))

    assert first == second == answer(send(), 201)
    assert first["code_url"] == provider.order(TopUp.objects.get().id).code


@only("wechat")
def test_the_limit_is_checked_again_once_the_provider_has_answered(monkeypatch, provider, start):
    monkeypatch.setattr("relay_billing.actions.topups.MAX_PENDING", 1)

    def overtake():
        provider.on_request = lambda: None
        race(start)

    provider.on_request = overtake

    with pytest.raises(TooManyPendingTopUps):
        start()
    assert TopUp.objects.count() == 1


@only("wechat")
def test_a_topup_is_its_own_suppliers_alone(relay, shop, provider, start):
    topup, other = start(), relay.new_supplier()
    body = {"amount_cents": 500, "channel": "wechat"}

    assert refusal(other.owner.get(f"{shop.path}/topups/{topup.id}"))[1] == "SUPPLIER_NOT_FOUND"
    assert refusal(other.owner.get(f"{other.path}/topups/{topup.id}"))[1] == "TOPUP_NOT_FOUND"
    assert refusal(other.owner.post(f"{shop.path}/topups", body))[1] == "SUPPLIER_NOT_FOUND"
    assert refusal(shop.key.post(f"{shop.path}/topups", body))[1] == "UNAUTHORIZED"


@only("wechat")
def test_a_topup_needs_the_switch_the_keys_an_amount_and_an_open_supplier(
    relay, market, shop, provider, ask
):
    assert open_channels() == ["wechat"]
    assert refusal(ask(channel="alipay")) == (409, "ONLINE_TOPUP_OFF")
    assert refusal(market.post("/v1/relay/payments/alipay/notify")) == (409, "ONLINE_TOPUP_OFF")
    assert refusal(market.post("/v1/relay/payments/cash/notify")) == (404, "NOT_FOUND")
    assert error_paths(ask(amount_cents=0, channel="cash")) == [["amount_cents"], ["channel"]]
    relay.set_pricing(online_topup=False)
    assert (open_channels(), refusal(ask())) == ([], (409, "ONLINE_TOPUP_OFF"))
    answer(shop.post("close"))
    assert refusal(ask()) == (409, "WRONG_STATUS")
    assert provider.calls == []


@only("wechat")
def test_a_supplier_may_have_ten_codes_waiting(provider, clock, ask):
    assert [ask().status_code for _ in range(10)] == [201] * 10
    assert refusal(ask()) == (409, "TOO_MANY_PENDING_TOPUPS")
    clock.advance(minutes=15)
    assert ask().status_code == 201


@only("wechat")
@pytest.mark.corrupts_the_books
def test_the_audit_holds_topups_to_the_ledger(market, shop, provider, topup_id):
    provider.pay(topup_id).send(market.http)
    assert audit_breaks() == []

    TopUp.objects.update(amount_cents=99)
    assert audit_breaks() == [f"top-up {topup_id} (paid): its credit should be 99, not 12345"]
    TopUp.objects.update(status="closed", paid_at=None)
    assert audit_breaks() == [f"top-up {topup_id} (closed): its credit should be 0, not 12345"]
    TopUp.objects.all().delete()
    key = f"topup:{topup_id.replace('-', '')}"
    assert audit_breaks() == [f"posting {key}: supplier {shop.id} has no such top-up"]
