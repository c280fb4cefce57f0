"""An order keeps the fee rate, and a schema the meaning, that it was made with."""

import pytest

from tavern.demands.models import Demand
from tavern.marketplace import audit
from tavern.marketplace.models import Listing
from tests.support.api import answer, error_paths
from tests.support.haggling import Bounty
from tests.support.trading import buy, list_service

DATE = {"format": "date"}


def test_a_change_of_rate_reaches_only_later_orders(settings, buyer, seller):
    buy(buyer, seller).complete()
    under_way = buy(buyer, seller)
    settings.TAVERN_FEE_BP = 2_500

    under_way.complete()
    assert seller.balance == 500 + 38 + 38
    buy(buyer, seller).complete()

    assert seller.balance == 500 + 38 + 38 + 30
    assert list(audit.find_breaks()) == []


def test_a_listing_enforces_formats_unless_it_was_stored_without(buyer, seller):
    listing_id = list_service(seller, inputSchema=DATE, outputSchema=DATE)
    request = {"listingId": listing_id, "requestPayload": "2027-02-30"}
    strict = buy(buyer, seller, listing_id).claim()
    assert error_paths(buyer.post("/v1/orders", request)) == [["requestPayload"]]

    Listing.objects.update(checks_formats=False, checks_output_formats=False)

    assert buy(buyer, seller, listing_id, requestPayload="2027-02-30").status == "escrowed"
    lenient, delivery = buy(buyer, seller, listing_id).claim(), {"payload": "2027-02-30"}
    assert error_paths(seller.post(strict.queue_url("deliver"), delivery)) == [["payload"]]
    assert answer(seller.post(lenient.queue_url("deliver"), delivery))["status"] == "delivered"


@pytest.mark.parametrize(("is_stored", "status"), [(False, 400), (True, 200)])
def test_a_demands_order_follows_its_schemas_meaning(buyer, seller, is_stored, status):
    bounty = Bounty(buyer, outputSchema=DATE)
    if is_stored:
        Demand.objects.update(checks_formats=False)
    trade = bounty.award(seller, 40).claim()

    delivered = seller.post(trade.queue_url("deliver"), {"payload": "2027-02-30"})

    assert delivered.status_code == status
