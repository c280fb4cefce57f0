"""Bugs to put into the run's copy of the product, to show that the run can fail."""

from typing import NamedTuple


class Sabotage(NamedTuple):
    file: str
    right: str
    wrong: str

    def apply(self, code):
        source = (code / self.file).read_text()
        assert source.count(self.right) == 1, f"{self.file} must hold {self.right!r} once"
        (code / self.file).write_text(source.replace(self.right, self.wrong))


SABOTAGES = {
    "idempotency-off": Sabotage(
        "tavern/core/api/idempotency.py",
        "KeyedWrite(caller_id, _read_key(request),",
        "KeyedWrite(caller_id, str(now),",
    ),
    "invoke-again": Sabotage(
        "relay_billing/actions/exchanges.py",
        "        if self.call.started_at:\n"
        "            self._no_result(CUT_SHORT)\n"
        "        if self.call.started_at or not order.is_open:\n",
        "        if not order.is_open:\n",
    ),
    "refund-skipped": Sabotage(
        "relay_billing/actions/endings.py",
        "billing.refund(edit, RowKind.ORDER_REFUND, order.refundable_cents, note)",
        "pass",
    ),
    "split-kept": Sabotage(
        "tavern/marketplace/actions/escrow.py",
        "Transfer(POINTS_ESCROW.id, buyer_id, refund_points,",
        "Transfer(POINTS_ESCROW.id, seller_id, refund_points,",
    ),
    "topup-again": Sabotage(
        "relay_billing/actions/topups.py",
        "    elif payment.refund:\n",
        "    elif topup.status == TopUpStatus.PAID:\n"
        "        credit_payment(supplier, f'topup:{now}', payment.amount_cents, '', now)\n"
        "    elif payment.refund:\n",
    ),
}
