from django.utils import timezone
from prometheus_client import CollectorRegistry

from relay_billing.actions.restoring import presume_calls_were_sent
from tavern.ops.metrics import Backlogs
from tests.support.booking import COMPLETED, Relay


def test_an_order_that_was_waiting_at_a_backup_becomes_unknown_and_is_not_sent(market, staff):
    relay = Relay(market, staff)
    shop = relay.live_supplier()
    order = shop.order(relay.new_buyer())

    presume_calls_were_sent(now=timezone.now())

    assert (shop.answer_all(COMPLETED), order.status) == ([], "unknown")


def test_the_metrics_show_late_work_waiting_mail_and_the_oldest_unknown_order(market, staff, clock):
    relay, registry = Relay(market, staff), CollectorRegistry()
    shop = relay.live_supplier()
    shop.order(relay.new_buyer()).answer(500)
    shop.order(relay.new_buyer(confirm_each=True))
    registry.register(Backlogs())

    clock.advance(seconds=90)

    names = ("sweep_lag_seconds", "outbox_depth", "unknown_orders", "oldest_unknown_order_seconds")
    assert [round(registry.get_sample_value(f"tavern_{name}")) for name in names] == [90, 1, 1, 90]
