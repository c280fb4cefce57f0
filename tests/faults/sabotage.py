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
        "tavern/core/api/idempotency.py", "if is_new or record.expires_at <= now:", "if True:"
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
        "billing.refund(change, RowKind.ORDER_REFUND, order.refundable_cents, note)",
        "pass",
    ),
}
