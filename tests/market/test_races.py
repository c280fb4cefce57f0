from collections import Counter
from functools import partial

import pytest

from tests.support.books import race
from tests.support.trading import list_service, post_order

pytestmark = pytest.mark.usefixtures("committed_db")


def test_twenty_orders_at_50_against_500_points_are_ten_sales(buyer, seller):
    listing_id = list_service(seller, pricePoints=50)

    responses = race(*[partial(post_order, buyer, listing_id)] * 20)

    assert Counter(response.status_code for response in responses) == {201: 10, 402: 10}
    assert buyer.balance == 0
