"""Checks every order's hold, charge and refunds, and suppliers' totals, against the ledger.

Each check reads one SQL statement, which sees one snapshot, so it is safe beside live traffic.
"""

from collections.abc import Iterator
from typing import Any

from django.db.models import BigIntegerField, Exists, F, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce

from ledger.audit import total_of
from ledger.chart import FEN_FEES
from ledger.models import Entry, Hold, HoldState, Unit
from relay_billing.models import Adjustment, Order, Supplier
from relay_billing.models.orders import BULKY_FIELDS
from relay_billing.queries.finance import REFUNDS
from relay_billing.queries.invoices import invoicing_totals
from relay_billing.rules import states
from relay_billing.rules.fees import commission_cents
from relay_billing.vocabulary import Billing, RowKind, Status

_CHARGES = (RowKind.ORDER_FEE, RowKind.QUERY_FEE)


def find_breaks() -> Iterator[str]:
    yield from _wrong_orders()
    yield from _wrong_totals()
    yield from _wrong_adjustments()
    yield from _uncovered_invoices()
    orphans = Hold.objects.filter(
        ~Exists(Order.objects.filter(id=OuterRef("pk"))), account__unit=Unit.FEN
    )
    for hold in orphans.iterator():
        yield f"hold {hold.id}: its order does not exist"


def _wrong_orders() -> Iterator[str]:
    rows = Entry.objects.filter(subject_id=OuterRef("pk"))
    own_rows = rows.filter(account=OuterRef("supplier_id"))
    open_hold = Hold.objects.filter(id=OuterRef("pk"), state=HoldState.OPEN)
    orders: QuerySet[Any] = Order.objects.defer(*BULKY_FIELDS, "proposal_state_json").annotate(
        held=Subquery(open_hold.values("amount")),
        debited=-total_of(own_rows.filter(reason__in=_CHARGES)),
        credited=total_of(own_rows.filter(reason__in=REFUNDS)),
        ruled=Coalesce("dispute__refund_cents", 0, output_field=BigIntegerField()),
        paid_by_ruling=total_of(own_rows.filter(reason=RowKind.DISPUTE_REFUND)),
        earned=total_of(rows.filter(account=FEN_FEES.id)),
    )
    for order in orders.iterator():
        is_holding = order.status in states.IN_FLIGHT and not order.charged_at
        comparisons = {
            "its hold": (order.held, order.fee_cents if is_holding else None),
            "its fee": (order.fee_cents, _due_fee(order)),
            "its charge": (order.charged_cents, _due_charge(order)),
            "its charge in the ledger": (order.debited, order.charged_cents),
            "its refunds": (order.refunded_cents, _due_refunds(order)),
            "its refunds in the ledger": (order.credited, order.refunded_cents),
            "its dispute's refund": (order.paid_by_ruling, order.ruled),
            "the platform's takings": (order.earned, order.refundable_cents),
        }
        for what, (found, due) in comparisons.items():
            if found != due:
                yield f"booking {order.id} ({order.status}): {what} should be {due}, not {found}"


def _due_fee(order: Order) -> int:
    if order.test:
        return 0
    if not order.rate_bp:
        return order.fee_cents
    return commission_cents(amount_cents=order.deal_cents or 0, rate_bp=order.rate_bp)


def _due_charge(order: Order) -> int:
    was_accepted = order.status in states.UNDER_WAY or order.charged_at
    is_due = order.status == Status.COMPLETED or (
        order.billing == Billing.ON_ACCEPT and was_accepted
    )
    return order.fee_cents if is_due else 0


def _due_refunds(order: Order) -> int:
    """An order that ended without a sale has had its whole charge back."""
    is_unsold = not order.is_open and order.status != Status.COMPLETED
    return order.charged_cents if is_unsold else order.refunded_cents


def _wrong_totals() -> Iterator[str]:
    def total(kind: RowKind) -> Coalesce:
        return total_of(Entry.objects.filter(account=OuterRef("pk"), reason=kind))

    undoing = Adjustment.objects.filter(entry__reason=RowKind.TOPUP).values("reversal")
    reversed_topups = Entry.objects.filter(account=OuterRef("pk"), seq__in=undoing)
    suppliers = Supplier.objects.values_list(
        "id",
        "topups_cents",
        "trial_credit_cents",
        "onboarding_fee_cents",
        total(RowKind.TOPUP) + total_of(reversed_topups),
        total(RowKind.TRIAL_CREDIT),
        -total(RowKind.ONBOARDING_FEE),
    )
    for supplier_id, *figures in suppliers.iterator():
        if figures[:3] != figures[3:]:
            yield (
                f"supplier {supplier_id}: its top-ups, trial credit and onboarding fee are"
                f" {figures[:3]}, but the ledger has {figures[3:]}"
            )


def _wrong_adjustments() -> Iterator[str]:
    opposite = Q(reversal__delta=-F("entry__delta"), reversal__account=F("entry__account"))
    for adjustment in Adjustment.objects.exclude(reversal=None).exclude(opposite).iterator():
        yield f"adjustment {adjustment.id}: its reversal is not its opposite"
    by_staff = Q(reason__in=(RowKind.CLAWBACK, RowKind.PAYOUT, RowKind.REVERSAL))
    unexplained = Entry.objects.filter(
        by_staff | Q(reason=RowKind.TOPUP, key__startswith="voucher:"),
        ~Exists(Adjustment.objects.filter(entry=OuterRef("pk"))),
        ~Exists(Adjustment.objects.filter(reversal=OuterRef("pk"))),
        account__balance__isnull=False,
    )
    for row in unexplained.iterator():
        yield f"posting {row.key}: no adjustment accounts for it"


def _uncovered_invoices() -> Iterator[str]:
    for supplier_id, paid, claimed in invoicing_totals(Supplier.objects.all()).iterator():
        if claimed > max(paid, 0):
            yield f"supplier {supplier_id}: its invoices come to {claimed}, and its cash to {paid}"
