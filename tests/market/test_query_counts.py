from django.db import connection
from django.test.utils import CaptureQueriesContext

from tests.support.trading import buy, list_service


def test_an_orders_life_takes_at_most_32_statements(committed_db, buyer, seller):
    listing_id = list_service(seller)

    with CaptureQueriesContext(connection) as statements:
        buy(buyer, seller, listing_id).complete()

    # BEGIN and COMMIT are among them.
    assert 20 < len(statements) <= 32, [each["sql"][:80] for each in statements]
