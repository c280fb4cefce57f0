"""The sums and selections that a supplier's back office shows."""

from dataclasses import dataclass
from datetime import date, datetime, timedelta
from itertools import accumulate

from django.db.models import Count, F, Q, QuerySet, Sum
from django.db.models.functions import TruncDate

from ledger.audit import total_of
from ledger.models import Account
from relay_billing.models import Order, Supplier
from relay_billing.models.orders import OrderQuerySet
from relay_billing.queries.finance import FEES, REFUNDS
from relay_billing.queries.orders import orders_of_supplier
from relay_billing.queries.statements import rows_of
from relay_billing.rules import states
from relay_billing.rules.calendar import SHANGHAI, Span, day_of
from relay_billing.vocabulary import DisputeStatus, RowKind, Status


@dataclass(frozen=True)
class Totals:
    """A period's rows by kind. Each is signed, so that they add up to the closing balance."""

    opening_cents: int
    topups_cents: int
    trial_cents: int
    fees_cents: int
    refunds_cents: int
    clawbacks_cents: int
    payouts_cents: int
    reversals_cents: int
    closing_cents: int


def totals_of(supplier: Supplier, month: Span | None) -> Totals:
    """A month's totals, or with no month those of all time."""
    moved = dict(rows_of(supplier, month).values_list("reason").annotate(Sum("delta")))
    opening_cents = balance_before(supplier, month[0]) if month else 0
    return Totals(
        opening_cents=opening_cents,
        topups_cents=moved.get(RowKind.TOPUP, 0),
        trial_cents=moved.get(RowKind.TRIAL_CREDIT, 0),
        fees_cents=sum(moved.get(kind, 0) for kind in FEES),
        refunds_cents=sum(moved.get(kind, 0) for kind in REFUNDS),
        clawbacks_cents=moved.get(RowKind.CLAWBACK, 0),
        payouts_cents=moved.get(RowKind.PAYOUT, 0),
        reversals_cents=moved.get(RowKind.REVERSAL, 0),
        closing_cents=opening_cents + sum(moved.values()),
    )


def daily_balances(supplier: Supplier, now: datetime, days: int) -> dict[date, int]:
    """The balance at the end of each of the last Shanghai days, today's so far included."""
    end = day_of(now)[1]
    start = end - timedelta(days=days)
    rows = rows_of(supplier, (start, end)).annotate(day=TruncDate("created_at", tzinfo=SHANGHAI))
    moved = dict(rows.values_list("day").annotate(Sum("delta")))
    dates = [start.date() + timedelta(days=offset) for offset in range(days)]
    opening_cents = balance_before(supplier, start)
    running = accumulate(moved.get(day, 0) for day in dates)
    return {day: opening_cents + cents for day, cents in zip(dates, running, strict=True)}


def balance_before(supplier: Supplier, moment: datetime) -> int:
    """Counted back from today's balance, so that older history costs nothing."""
    since = total_of(rows_of(supplier).filter(created_at__gte=moment))
    account = Account.objects.filter(id=supplier.id)
    return int(account.values_list(F("balance") - since, flat=True).get())


def todays_orders(supplier: Supplier, now: datetime) -> OrderQuerySet:
    return orders_of_supplier(supplier).filter(created_at__gte=day_of(now)[0])


def summary_of(orders: OrderQuerySet) -> dict[str, int]:
    completed = Q(status=Status.COMPLETED)
    return orders.real().aggregate(
        count=Count("id"),
        completed=Count("id", filter=completed),
        sales_cents=Sum("deal_cents", filter=completed, default=0),
        fees_cents=Sum("charged_cents", default=0) - Sum("refunded_cents", default=0),
    )


def orders_in_flight(supplier: Supplier) -> QuerySet[Order]:
    return supplier.orders.real().filter(status__in=states.IN_FLIGHT)


def dispute_summary(supplier: Supplier) -> dict[str, int]:
    return supplier.disputes.aggregate(
        waiting=Count("id", filter=Q(status=DisputeStatus.OPEN)),
        won=Count("id", filter=Q(status=DisputeStatus.REFUNDED)),
        returned_cents=Sum("refund_cents", default=0),
    )
