from tests.support.trading import buy


def test_a_confirmed_order_pays_the_seller_the_price_less_five_percent(buyer, seller):
    trade = buy(buyer, seller).complete()

    assert trade.status == "settled"
    assert (buyer.balance, seller.balance) == (460, 538)
