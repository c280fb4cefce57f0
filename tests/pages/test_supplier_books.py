"""The back office's money: the balance, orders, disputes, quality and top-ups."""

from datetime import UTC, datetime

import pytest

from relay_billing.models import TopUp
from relay_billing.payments import merchants
from tavern.core.outbound.calls import CallError
from tests.pages.visitor import Visitor
from tests.support.api import answer
from tests.support.booking import ACCEPTED, COMPLETED, Relay, action, failed, flat_fee, offers
from tests.support.books import run_sweeps
from tests.support.fake_payments import FakeWeChat

LISTS = ("", "orders/", "balance/", "disputes/", "quality/", "manifest/")


@pytest.fixture
def relay(clock, market, request):
    clock.now = datetime(2030, 1, 31, 15, 30, tzinfo=UTC)  # 23:30 in Shanghai
    return Relay(market, request.getfixturevalue("staff"))


@pytest.fixture
def shop(relay):
    return relay.live_supplier(action(), action("later", mode="async"))


@pytest.fixture
def guest(relay):
    return relay.new_buyer()


def visit(shop, page="", /, **query):
    return Visitor(shop.owner).open(f"/supplier/{shop.id}/{page}", **query)


def test_available_credit_is_shown_as_its_sum_and_each_fee_leads_to_its_order(shop, guest):
    order = shop.order(guest, price_cents=12_800).answer(COMPLETED)
    shop.order(guest, "later", 20_000).answer(ACCEPTED)

    page = visit(shop, "balance/")

    sum_ = ("Balance ¥96.16", "open orders ¥6.00", "Overdraft ¥50.00", "Available credit ¥140.16")
    assert [part for part in sum_ if part not in page.text] == []
    assert "¥128.00 × 3% -¥3.84 ¥96.16" in page.text
    assert f'href="/supplier/{shop.id}/orders/{order.id}/"' in page.html
    assert "1–1 of 1" in visit(shop, "balance/", order=order.id[:13].upper()).text


def test_months_and_days_end_at_shanghais_midnight(shop, guest, clock):
    shop.order(guest, price_cents=12_800).answer(COMPLETED)
    clock.advance(minutes=45)
    shop.order(guest, price_cents=50_000).answer(COMPLETED)

    february, january = visit(shop, "balance/"), visit(shop, "balance/", month="2030-01")

    assert (
        "Opening balance ¥0.00 Top-ups +¥30.00 Trial credit +¥100.00 Fees charged -¥33.84"
        " Refunds ¥0.00 Closing balance ¥96.16"
    ) in january.text
    assert "Opening balance ¥96.16 Top-ups ¥0.00 Fees charged -¥15.00" in february.text
    assert "2030-01-30 ¥0.00 2030-01-31 ¥96.16 2030-02-01 ¥81.16 Alert line ¥50.00" in february.text


def test_the_export_is_the_apis_csv(shop, guest):
    shop.order(guest, price_cents=12_800).answer(COMPLETED)
    from_api = shop.key.get(f"{shop.path}/ledger.csv", month="2030-01").content

    download = Visitor(shop.owner).client.get(
        f"/supplier/{shop.id}/balance/ledger.csv?month=2030-01"
    )

    assert download.getvalue() == from_api
    assert "Choose a month to export." in visit(shop, "balance/ledger.csv", month="x").text


def test_pricing_shows_the_discount_and_a_row_for_each_promotion(relay, shop):
    terms = {"rate_bp": 100, "until": "2031-01-31T04:00:00Z"}
    answer(relay.staff.request("PUT", f"{shop.staff_path}/discount", terms))
    relay.set_pricing(onboarding_fee_waived=True)

    text = visit(shop, "balance/").text

    assert "Deal price × 1% Your discount 1% until 2031-01-31" in text
    assert "no order fees Not running Promotion: no onboarding fee Running now" in text


def test_an_exhausted_supplier_is_told_what_is_hidden_and_what_was_not_sent(relay, guest):
    shop = relay.live_supplier(flat_fee(8_000), balance_cents=1_000)
    shop.order(guest)

    in_chinese = Visitor(shop.owner, "zh-hans").open(f"/supplier/{shop.id}/orders/")

    assert "Hidden: 预订包间. Top up ¥1,590.00" in visit(shop).text
    assert "A top-up of ¥20.00 covers just one such order." in visit(shop).text
    assert "没发给你:当时可用额度不够付这一单的手续费,没扣钱" in in_chinese.text


def test_an_order_shows_its_proposals_and_its_repriced_fee(relay, guest):
    shop = relay.live_supplier(action(mode="proposals"))
    order = shop.order(guest).answer(offers(a=9_000, b=20_000))
    order.select("b")
    order.answer(COMPLETED)

    text = visit(shop, f"orders/{order.id}/").text

    assert "方案 b b Chosen by the user ¥200.00" in text
    assert "Deal price ¥200.00 Rate when ordered × 3% Fee, rounded to the fen = ¥6.00" in text
    assert "Fee recalculated" in text


def test_orders_are_paged_within_their_filter(shop, guest):
    for _ in range(26):
        shop.order(guest, price_cents=100).answer(COMPLETED)
    shop.order(guest).answer(failed())

    assert 'href="?status=completed&amp;page=2"' in visit(shop, "orders/", status="completed").html
    assert "26–26 of 26" in visit(shop, "orders/", status="completed", page=2).text
    assert "Nothing matches" in visit(shop, "orders/", since="2030-02-01").text
    assert visit(shop, "orders/", until="soon", page="x").fault("until") == "Enter a valid date."


def test_a_fee_is_disputed_argued_and_partly_refunded(shop, guest):
    order = shop.order(guest, price_cents=12_800).answer(COMPLETED)
    assert "¥128.00 ¥3.84 2 d 23 h" in visit(shop, "disputes/").text
    form = visit(shop, f"orders/{order.id}/dispute/")

    form.press("File the dispute", reason="<b>没到店</b>")
    again = form.press("File the dispute", reason="<b>没到店</b>")
    again.press("Add the statement", body="有监控为证")
    answer(order.rule("refund", amount_cents=200, reason="各担一半"))
    ruled = again.visitor.open(again.path)

    assert len(shop.read("disputes")["disputes"]) == 1
    assert "¥2.00 went back to your balance. Reason for the ruling 各担一半" in ruled.text
    assert "有监控为证" in ruled.text
    assert "Net fee paid ¥1.84" in ruled.text
    assert "<b>" not in ruled.html
    assert not ruled.offers("Add the statement")


def test_a_dispute_sent_too_late_is_refused_and_keeps_its_reason(shop, guest, clock):
    order = shop.order(guest).answer(COMPLETED)
    form = visit(shop, f"orders/{order.id}/dispute/")
    clock.advance(hours=72)

    page = form.press("File the dispute", reason="重复下单")

    assert "The time to dispute this fee is over." in page.text
    assert "重复下单</blockquote>" in page.html
    assert not page.offers("File the dispute")
    assert "No fee can be disputed now" in visit(shop, "disputes/").text


def test_quality_sets_each_figure_by_its_limit_and_lists_what_counted(shop, guest, clock):
    said = (COMPLETED, COMPLETED, failed("not_available"), failed(), CallError.TIMED_OUT)
    orders = [shop.order(guest).answer(each) for each in said]
    clock.advance(minutes=6)
    run_sweeps()

    page = visit(shop, "quality/")

    assert "on few orders 60.0% Limit: at least 80% Orders in the last 24 hours: 5" in page.text
    assert "Time-out rate Within the limit 20.0% Limit: at most 20%" in page.text
    assert "01-31 23:00 60.0%" in page.text
    against, _, unpaid = page.html.partition('id="reporting"')
    assert [order.id in against for order in orders] == [False, False, False, True, True]
    assert [order.id in unpaid for order in orders] == [False, False, True, True, False]
    assert "1–1 of 1" in visit(shop, "quality/", mark="timeout").text


def test_with_online_top_up_off_the_page_says_whom_to_contact(shop, settings):
    settings.TAVERN_CONTACT = "finance@example.org"

    page = visit(shop, "balance/topup/")

    assert "Contact the staff · finance@example.org" in page.text
    assert not page.offers("payment code")


def test_a_top_up_sent_twice_has_one_code_that_turns_into_a_receipt(
    committed_db, market, relay, shop, settings, monkeypatch, tmp_path
):
    with FakeWeChat(tmp_path) as wechat:
        for name, value in wechat.environment.items():
            monkeypatch.setenv(name, value)
        settings.RELAY_WECHAT = merchants.read_wechat()
        relay.set_pricing(online_topup=True)
        form = visit(shop, "balance/topup/")
        form.press("payment code", amount="¥1,000")
        code = form.press("payment code", amount="¥1,000")
        wechat.pay(TopUp.objects.get().id).send(market.http)

    receipt = code.visitor.open(code.path)

    assert ('class="qr"' in code.html, 'http-equiv="refresh"' in code.html) == (True, True)
    assert "+¥1,000.00 Your balance is now ¥1,100.00." in receipt.text
    assert "data-watch" not in receipt.html


def test_another_suppliers_pages_and_rows_are_not_found(relay, shop, guest):
    order, other = shop.order(guest).answer(COMPLETED), relay.new_supplier()
    dispute_id = answer(order.dispute(), 201)["id"]
    rows = (f"orders/{order.id}/", f"orders/{order.id}/dispute/", f"disputes/{dispute_id}/")
    pages = (*LISTS, *rows, "acceptance/", "settings/", "balance/ledger.csv", "balance/topup/")
    stranger = Visitor(other.owner)

    assert {stranger.open(f"/supplier/{shop.id}/{page}").status for page in pages} == {404}
    assert {stranger.open(f"/supplier/{other.id}/{page}").status for page in rows} == {404}


def test_no_pages_query_count_grows_with_its_rows(shop, guest):
    owner = Visitor(shop.owner)

    def counts_after(rounds):
        for _ in range(rounds):
            shop.order(guest).answer(COMPLETED).dispute()
            shop.order(guest).answer(COMPLETED)
            shop.order(guest).answer(failed())
        return [owner.statements_to_open(f"/supplier/{shop.id}/{page}") for page in LISTS]

    assert counts_after(1) == counts_after(3)
