"""What the back office says of a supplier's money and quality, in each state that it can be in."""

import re
from datetime import UTC, datetime

import pytest

from relay_billing.models import TopUp
from tavern.core.models import Mail
from tavern.core.outbound.calls import CallError
from tests.pages.visitor import Visitor
from tests.support.api import answer
from tests.support.booking import ACCEPTED, COMPLETED, Relay, action, failed, flat_fee
from tests.support.books import run_sweeps
from tests.support.news import sent_to


@pytest.fixture
def relay(clock, market, request):
    clock.now = datetime(2030, 1, 31, 15, 30, tzinfo=UTC)  # 23:30 in Shanghai
    return Relay(market, request.getfixturevalue("staff"))


@pytest.fixture
def guest(relay):
    return relay.new_buyer()


def visit(shop, page="", /, **query):
    return Visitor(shop.owner).open(f"/supplier/{shop.id}/{page}", **query)


def cents_in(pattern, text):
    return int(re.search(pattern.replace("¥", r"¥(\d+\.\d\d)"), text)[1].replace(".", ""))


def test_even_the_least_amount_named_lets_a_usual_order_through(relay, guest):
    shop = relay.live_supplier()
    for cents in (9_900, 12_800, 12_800):
        shop.order(guest, price_cents=cents).answer(COMPLETED)
    assert shop.order(guest, price_cents=10**8).status == "not_sent"  # no usual order
    shop.set_balance(-5_000)

    page = visit(shop).text
    mails = " ".join(Mail.objects.values_list("body", flat=True))
    least = {
        cents_in("A top-up of ¥ covers", page),
        cents_in("充值 ¥ 只够", mails),
        cents_in("¥", shop.read("manifest")["actions"][0]["unlisted_reason"]),
    }

    assert (least, "建议充值 ¥100.00" in mails) == ({384}, True)
    assert "Top up ¥100.00, and they return" in page
    shop.top_up(384)
    assert shop.order(guest, price_cents=12_800).status == "sent"


def test_the_amount_suggested_ends_the_alert(relay):
    shop = relay.live_supplier(flat_fee(1_000), balance_cents=-4_500)

    page = visit(shop, "balance/").text
    shop.top_up(cents_in("Top up ¥, and", page))

    assert "The alert line is ¥200.00: 20 times ¥10.00, the fee of “预订包间”" in page
    assert shop.read("balance")["alert"] == "none"


def test_with_no_orders_to_go_by_the_amount_is_called_a_guess(relay):
    page = visit(relay.live_supplier(balance_cents=-5_000)).text

    assert "has had no orders lately. One of ¥200.00 would cost you ¥6.00" in page
    assert "the platform’s lowest, ¥50.00" in page


def test_a_listed_action_whose_usual_order_bounces_is_named(relay, guest):
    shop = relay.live_supplier()
    assert shop.order(guest, price_cents=1_000_000).status == "not_sent"

    page = visit(shop).text

    assert (shop.read("balance")["alert"], shop.listed) == ("none", ["book"])
    assert "Such an order would not be sent to you. Top up ¥150.00." in page
    relay.set_pricing(order_fee_waived=True)
    assert "Top up ¥" not in visit(shop).text


def test_a_top_up_is_not_promised_to_list_a_supplier_that_is_not_live(relay):
    suspended = relay.live_supplier(balance_cents=-5_000)
    answer(suspended.staff_post("suspend", reason="投诉多"))
    first = relay.new_supplier(flat_fee(8_000))
    second = relay.new_supplier(flat_fee(8_000), owner=suspended.owner)

    texts = [visit(each, "balance/").text for each in (suspended, first, second)]

    assert [text for text in texts if "they return" in text or "An order is sent" in text] == []
    assert "A top-up does not end your suspension" in texts[0]
    assert "Top up ¥30.00 for the onboarding fee" in texts[1]
    assert "Onboarding fee Nothing to pay" in texts[2]


def test_a_suspended_supplier_keeps_the_figures_and_orders_that_caused_it(relay, guest, clock):
    shop = relay.live_supplier()
    orders = [shop.order(guest, price_cents=100).answer(COMPLETED) for _ in range(15)]
    orders += [shop.order(guest, price_cents=100).answer(CallError.TIMED_OUT) for _ in range(5)]
    clock.advance(minutes=6)
    run_sweeps()
    answer(orders[-1].reconcile("completed"))
    clock.advance(hours=25)
    run_sweeps()

    page = visit(shop, "quality/")

    assert "No figure is past its limit" not in page.text
    assert "Success rate 75.0% Limit: at least 80%" in page.text
    assert [order.id in page.html for order in orders] == [False] * 15 + [True] * 5
    (mail,) = (each for each in sent_to(shop.fields["contact_email"]) if "暂停" in each.subject)
    assert f"/supplier/{shop.id}/requests/" in mail.body
    answer(shop.staff_post("resume"))
    assert orders[-1].id not in visit(shop, "quality/").html


def test_each_decision_of_staff_shows_the_orders_from_before_it(relay, guest, clock):
    shop = relay.live_supplier(action(), action("other"))
    booked, other = (shop.order(guest, key).answer(failed()) for key in ("book", "other"))
    answer(shop.staff_post("actions/book/delist", reason="描述不符"))
    answer(shop.staff_post("suspend", reason="投诉多"))
    clock.advance(days=9)

    suspension, delisting = visit(shop, "quality/"), visit(shop, "quality/", action="book")

    behind_suspension = suspension.html.partition('id="unsold"')[0]
    behind_delisting, _, of_thirty_days = delisting.html.partition('id="unsold"')
    assert (booked.id in behind_suspension, other.id in behind_suspension) == (True, True)
    assert (booked.id in behind_delisting, other.id in behind_delisting) == (True, False)
    assert other.id in of_thirty_days
    assert 'href="?action=book#cause"' in suspension.html
    assert "描述不符" in delisting.text


def test_figures_from_before_a_resumption_are_called_that(relay, guest, clock):
    shop = relay.live_supplier()
    assert "first figures come with the next update" in visit(shop, "quality/").text
    shop.order(guest).answer(failed())
    run_sweeps()
    answer(shop.staff_post("suspend", reason="投诉多"))
    clock.advance(seconds=1)
    answer(shop.staff_post("resume"))

    assert "These figures are from before that" in visit(shop, "quality/").text


def test_a_closed_supplier_is_offered_no_dispute(relay, guest):
    shop = relay.live_supplier()
    order = shop.order(guest).answer(COMPLETED)
    answer(shop.post("close"))

    listed, form = visit(shop, "disputes/"), visit(shop, f"orders/{order.id}/dispute/")

    assert "Can still be disputed 0" in listed.text
    assert ("cannot dispute a fee" in form.text, form.offers("File")) == (True, False)


def test_a_ruling_on_a_fee_that_came_back_by_itself_claims_no_refund(relay, guest):
    shop = relay.live_supplier(action(mode="async", billing="on_accept"))
    order = shop.order(guest).answer(ACCEPTED)
    page = f"disputes/{answer(order.dispute(), 201)['id']}/"
    answer(order.cancel())
    assert "has been returned already" in visit(shop, page).text

    answer(order.rule("refund"))

    assert "The ruling refunded nothing." in visit(shop, page).text


def test_an_order_is_found_in_any_month_however_its_number_is_pasted(relay, guest, clock):
    shop = relay.live_supplier()
    order, _other = (shop.order(guest).answer(COMPLETED) for _ in range(2))
    answer(order.dispute(), 201)
    clock.advance(minutes=45)
    short, wide = order.id[:8], {code: code + 0xFEE0 for code in range(0x21, 0x7F)}
    pasted = [
        *(order.id.upper(), order.id.replace("-", ""), short, f"\u200b#{short}… "),
        *(short.translate(wide), f"预订包间 {short}", f"订单号：{order.id}"),
        f"https://tavern.example/supplier/{shop.id}/orders/{order.id}/",
    ]
    owner, searches = Visitor(shop.owner), {"balance": "order", "orders": "q", "disputes": "order"}

    def finds(page, typed):
        found = owner.open(f"/supplier/{shop.id}/{page}/", **{searches[page]: typed})
        return found.response.context["filed" if page == "disputes" else "found"].page[:]

    counts = {(page, typed): len(finds(page, typed)) for page in searches for typed in pasted}
    assert [each for each, count in counts.items() if count != 1] == []
    assert [finds(page, "没有") for page in searches] == [[], [], []]


@pytest.mark.parametrize(
    ("channel", "code", "is_linked", "advice"),
    [
        ("alipay", "https://qr.alipay.example/abc", True, "Pay in Alipay"),
        ("alipay", "javascript:alert(1)", False, "Pay another way"),
        ("wechat", "weixin://wxpay/bizpayurl?pr=abc", False, "not from a screenshot"),
    ],
)
def test_a_phone_is_told_how_to_pay_a_code_on_its_own_screen(
    relay, clock, channel, code, is_linked, advice
):
    shop, times = relay.new_supplier(), {"created_at": clock.now}
    times["expires_at"] = clock.now.replace(minute=45)
    topup = TopUp.objects.create(
        supplier_id=shop.id, channel=channel, code_url=code, amount_cents=100, **times
    )

    page = visit(shop, f"balance/topup/{topup.id}/")

    assert (f'href="{code}"' in page.html, advice in page.text) == (is_linked, True)


@pytest.mark.parametrize("status", [404, 500])
def test_home_warns_of_a_failing_endpoint_until_an_order_is_answered(relay, guest, status):
    shop = relay.live_supplier()

    shop.order(guest).answer(status)
    assert f"to the latest order the endpoint answered {status}" in visit(shop).text

    shop.order(guest).answer(failed("not_available"))
    assert "You are live. Orders" in visit(shop).text


def test_a_suspension_comes_first_and_is_named_on_the_order_that_it_kept_back(relay):
    shop = relay.live_supplier()
    order = shop.order(relay.new_buyer(confirm_each=True))
    answer(shop.staff_post("suspend", reason="停业整顿"))
    order.confirm()

    assert "The reason is below. You are suspended" in visit(shop).text
    assert "the supplier was suspended or closed" in visit(shop, f"orders/{order.id}/").text
    assert "not_live" not in str(order.seen)
