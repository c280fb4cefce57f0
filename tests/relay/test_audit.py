"""Books that were changed by hand are named by the audit."""

import pytest

from ledger.models import Entry, Hold
from relay_billing.models import Dispute, Order, Supplier
from tests.support.api import answer
from tests.support.booking import ACCEPTED, COMPLETED, action
from tests.support.books import audit_breaks, triggers_off

pytestmark = pytest.mark.corrupts_the_books


@pytest.fixture
def orders(relay, guest):
    early = action("early", mode="async", billing="on_accept")
    shop = relay.live_supplier(action(), early)
    held, charged = shop.order(guest).answer(500), shop.order(guest).answer(COMPLETED)
    refunded = shop.order(guest, "early").answer(ACCEPTED)
    answer(refunded.cancel())
    answer(charged.dispute(), 201)
    answer(charged.rule("refund", amount_cents=100))
    assert audit_breaks() == []
    return {"held": held.id, "charged": charged.id, "refunded": refunded.id, "shop": shop.id}


@pytest.mark.parametrize(
    ("which", "model", "column", "change", "words"),
    [
        ("held", Hold, "id", {"amount": 1}, "its hold should be 300, not 1"),
        ("held", Hold, "id", {"state": "released"}, "its hold should be 300, not None"),
        ("held", Order, "id", {"status": "completed"}, "its charge should be 300, not 0"),
        ("held", Order, "id", {"deal_cents": 100}, "its fee should be 3, not 300"),
        ("charged", Order, "id", {"charged_cents": 299}, "charge in the ledger should be 299"),
        ("charged", Order, "id", {"status": "failed"}, "its charge should be 0, not 300"),
        ("charged", Dispute, "order", {"refund_cents": 200}, "refund should be 200, not 100"),
        ("refunded", Order, "id", {"refunded_cents": 0}, "its refunds should be 300, not 0"),
        ("refunded", Entry, "subject_id", {"reason": "order_fee"}, "refunds in the ledger"),
        ("shop", Supplier, "id", {"topups_cents": 1}, "the ledger has [3000, 10000, 3000]"),
    ],
)
def test_the_audit_names_what_was_changed(orders, which, model, column, change, words):
    with triggers_off():
        model.objects.filter(**{column: orders[which]}).update(**change)

    breaks = audit_breaks()

    assert any(orders[which] in line and words in line for line in breaks), breaks
