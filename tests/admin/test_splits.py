from tavern.marketplace.models import Dispute
from tests.admin.pages import page_text, staff_log, submit, url
from tests.support.books import run_sweeps
from tests.support.trading import buy, list_service
from tests.trade.test_habits import make_habitual_buyer


def test_staff_split_a_price_having_seen_each_delivery(root, buyer, seller):
    trade = buy(buyer, seller, list_service(seller, revisions=1)).claim().deliver("初稿")
    trade.revise("再短一点").dispute().figure("buyer", 31)
    form = url(Dispute, "split", trade.id)
    text = page_text(root, url(Dispute, "change", trade.id))
    assert all(words in text for words in ("初稿", "再短一点", "买方 31"))

    assert "1 到 39" in submit(root, form, refundPoints=40).text
    assert submit(root, form, refundPoints=10).status_code == 302

    assert (buyer.balance, seller.balance) == (470, 529)
    assert ["裁决退还 10 积分" in line for _who, line in staff_log()] == [True]


def test_an_overdue_dispute_heads_the_queue(clock, settings, browser_of, buyer, seller):
    usual, settings.TAVERN_DISPUTE_WINDOW = settings.TAVERN_DISPUTE_WINDOW, None
    oldest = buy(buyer, seller).dispute()
    settings.TAVERN_DISPUTE_WINDOW = usual
    _halved, overdue = buy(buyer, seller).dispute(), buy(buyer, seller).dispute()
    clock.advance(days=14)
    run_sweeps()

    text = page_text(browser_of("rule_dispute"), url(Dispute, "changelist") + "?queue=open")

    assert text.index(overdue.id) < text.index("已逾期") < text.index(oldest.id)


def test_a_disputes_page_has_each_owners_figures(market, browser_of, buyer, seller):
    make_habitual_buyer(market, buyer)
    trade = buy(buyer, seller).dispute()
    run_sweeps()

    text = page_text(browser_of("rule_dispute"), url(Dispute, "change", trade.id))

    assert "交易过 3 位用户，与其中 2 位有过争议" in text
    assert "交易过 0 位用户，与其中 0 位有过争议" in text
    assert text.count("照此到期将败诉") == 1
