"""A month of the supplier market's money, read from the ledger."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime

from django.db.models import F, OuterRef, QuerySet, Subquery, Sum
from django.db.models.functions import Coalesce

from ledger import chart
from ledger.models import Entry, Unit
from relay_billing.models import Supplier
from relay_billing.rules.calendar import Span
from relay_billing.vocabulary import RowKind

FEES = (RowKind.ORDER_FEE, RowKind.QUERY_FEE, RowKind.ONBOARDING_FEE)
REFUNDS = (RowKind.ORDER_REFUND, RowKind.DISPUTE_REFUND)


@dataclass(frozen=True)
class Balances:
    """Suppliers' balances at one moment. One supplier's credit does not offset another's debt."""

    credit_cents: int
    debt_cents: int
    debtors: int

    @property
    def net_cents(self) -> int:
        return self.credit_cents - self.debt_cents


@dataclass(frozen=True)
class MonthReport:
    """`moved_cents` is what each kind of row added to suppliers' balances, so fees are negative."""

    opening: Balances
    moved_cents: Mapping[RowKind, int]
    closing: Balances
    # What the bank should show: top-ups less payouts, and the reversals of either.
    cash_cents: int
    cash_to_date_cents: int

    @property
    def net_fees_cents(self) -> int:
        return -sum(self.moved_cents[kind] for kind in (*FEES, *REFUNDS))


def month_report(month: Span) -> MonthReport:
    # Every fen row has one of the platform's few accounts on its other side.
    ours = [each.id for each in chart.PLATFORM_ACCOUNTS.values() if each.unit == Unit.FEN]
    rows = Entry.objects.filter(account__in=ours, created_at__gte=month[0], created_at__lt=month[1])
    totals = dict(rows.values_list("reason").annotate(Sum("delta")))
    return MonthReport(
        opening=balances_at(month[0]),
        moved_cents={kind: -totals.get(kind, 0) for kind in RowKind},
        closing=balances_at(month[1]),
        cash_cents=_cash_in(rows),
        cash_to_date_cents=_cash_in(Entry.objects.filter(created_at__lt=month[1])),
    )


def _cash_in(rows: QuerySet[Entry]) -> int:
    return -int(rows.filter(account=chart.FEN_CASH.id).aggregate(n=Sum("delta", default=0))["n"])


def payable_cents(supplier: Supplier) -> int:
    """The most that can be paid back: what is free, and is not trial credit."""
    taken = supplier.adjustments.filter(reversal=None, entry__delta__lt=0)
    paid_in_cents = (
        supplier.topups_cents
        - supplier.onboarding_fee_cents
        + int(taken.aggregate(total=Sum("entry__delta", default=0))["total"])
    )
    return max(0, min((supplier.account.balance or 0) - supplier.account.held, paid_in_cents))


def balances_at(moment: datetime) -> Balances:
    """Work back from the present balances, so that a recent month reads few rows."""
    later = Entry.objects.filter(account=OuterRef("pk"), created_at__gte=moment)
    moved_since = later.values("account").annotate(total=Sum("delta")).values("total")
    cents = F("account__balance") - Coalesce(Subquery(moved_since), 0)
    # Added up here, since the database would work each balance out anew for each total.
    balances = [int(each) for each in Supplier.objects.values_list(cents, flat=True)]
    debts = [-each for each in balances if each < 0]
    return Balances(sum(each for each in balances if each > 0), sum(debts), len(debts))
