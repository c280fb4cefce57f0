from django.db import connection
from django.test.utils import CaptureQueriesContext

from tests.support.api import answer
from tests.support.booking import COMPLETED, ROOT, action, offers


def test_no_list_takes_more_statements_for_more_rows(relay, guest):
    shop = relay.live_supplier(action(), action("choose", mode="proposals"))
    books = ("orders", "ledger", "ledger.csv", "disputes")
    lists = {
        relay.market: [f"{ROOT}/actions", f"{ROOT}/actions?q=book"],
        guest: [f"{ROOT}/orders"],
        guest.owner: [f"{ROOT}/orders"],
        shop.owner: [f"{ROOT}/suppliers", *(f"{shop.path}/{each}" for each in books)],
    }

    def add_rows():
        relay.live_supplier(owner=shop.owner)
        shop.order(guest, "choose").answer(offers(a=1, b=2))
        answer(shop.order(guest).answer(COMPLETED).dispute(), 201)

    def count(reader, url):
        with CaptureQueriesContext(connection) as statements:
            assert reader.get(url).status_code == 200
        return len(statements)

    def counts():
        return [(url, count(reader, url)) for reader, urls in lists.items() for url in urls]

    add_rows()
    few = counts()
    add_rows()
    add_rows()

    assert counts() == few
    assert all(statements > 0 for _, statements in few)
