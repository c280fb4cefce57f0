"""Checks online top-ups against the ledger, each way in one SQL statement."""

from collections.abc import Iterator

from django.db.models import CharField, Exists, OuterRef, Value
from django.db.models.functions import Cast, Concat, Replace

from ledger.audit import total_of
from ledger.models import Entry
from relay_billing.models.topups import TopUp, TopUpStatus
from relay_billing.vocabulary import RowKind


def find_breaks() -> Iterator[str]:
    # `TopUp.posting_key`, in SQL. PostgreSQL writes a UUID with hyphens, and SQLite without.
    order_number = Replace(Cast("id", CharField()), Value("-"), Value(""))
    topups = TopUp.objects.annotate(key=Concat(Value("topup:"), order_number))
    own_rows = Entry.objects.filter(
        key=OuterRef("key"), account=OuterRef("supplier_id"), reason=RowKind.TOPUP
    )
    for topup in topups.annotate(credited=total_of(own_rows)).iterator():
        due = topup.amount_cents if topup.status == TopUpStatus.PAID else 0
        if topup.credited != due:
            yield (
                f"top-up {topup.id} ({topup.status}):"
                f" its credit should be {due}, not {topup.credited}"
            )
    credits = Entry.objects.filter(key__startswith="topup:", delta__gt=0)
    owned = topups.filter(supplier=OuterRef("account_id"), key=OuterRef("key"))
    for row in credits.filter(~Exists(owned)).iterator():
        yield f"posting {row.key}: supplier {row.account_id} has no such top-up"
