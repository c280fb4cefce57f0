"""Recomputes the books from their entries.

Each check is one SQL statement, which sees one snapshot, so it is safe beside live traffic.
"""

from collections.abc import Iterator
from typing import Any
from uuid import UUID

from django.db.models import (
    BigIntegerField,
    Exists,
    F,
    OuterRef,
    Q,
    QuerySet,
    Subquery,
    Sum,
    Window,
)
from django.db.models.functions import Coalesce

from ledger.models import Account, Entry, Hold, HoldState


def total_of(entries: QuerySet[Entry]) -> Coalesce:
    """An expression for the sum of `entries`, which must all be in one account."""
    total = entries.values("account").annotate(total=Sum("delta")).values("total")
    return Coalesce(Subquery(total), 0, output_field=BigIntegerField())


def total_about(account: UUID | OuterRef) -> Coalesce:
    """An expression for what `account` has gained from postings about the outer query's row."""
    return total_of(Entry.objects.filter(subject_id=OuterRef("pk"), account=account))


def postings_about_nothing(subject_type: str, subjects: QuerySet[Any]) -> Iterator[str]:
    is_known = Exists(subjects.filter(pk=OuterRef("subject_id")))
    for entry in Entry.objects.filter(~is_known, subject_type=subject_type, leg=0).iterator():
        yield f"posting {entry.key}: its {subject_type} does not exist"


def find_breaks() -> Iterator[str]:
    yield from _wrong_balances()
    yield from _unbalanced_postings()
    yield from _wrong_running_balances()
    yield from _wrong_held_totals()


def _wrong_balances() -> Iterator[str]:
    accounts = (
        Account.objects.filter(balance__isnull=False)
        .annotate(total=total_of(Entry.objects.filter(account=OuterRef("pk"))))
        .exclude(balance=F("total"))
    )
    for account in accounts.iterator():
        yield (
            f"account {account.id} ({account.name}): the balance is {account.balance},"
            f" but its entries sum to {account.total}"
        )


def _unbalanced_postings() -> Iterator[str]:
    postings = (
        Entry.objects.values_list("key", "account__unit")
        .annotate(total=Sum("delta"))
        .exclude(total=0)
    )
    for key, unit, total in postings.iterator():
        yield f"posting {key}: its {unit} entries sum to {total}, not 0"


def _wrong_running_balances() -> Iterator[str]:
    entries = (
        Entry.objects.filter(account__balance__isnull=False)
        .annotate(total=Window(Sum("delta"), partition_by="account", order_by="seq"))
        .filter(~Q(total=F("balance_after")) | Q(balance_after=None))
        .order_by("seq")
    )
    named = set()
    for entry in entries.iterator():
        # Every later entry of the account inherits the error; the first one is the cause.
        if entry.account_id not in named:
            named.add(entry.account_id)
            yield (
                f"entry {entry.id} of posting {entry.key}: the balance after it is"
                f" {entry.balance_after}, but the entries up to it sum to {entry.total}"
            )


def _wrong_held_totals() -> Iterator[str]:
    open_holds = Hold.objects.filter(account=OuterRef("pk"), state=HoldState.OPEN)
    total = open_holds.values("account").annotate(total=Sum("amount")).values("total")
    accounts = Account.objects.annotate(
        total=Coalesce(Subquery(total), 0, output_field=BigIntegerField())
    )
    for account in accounts.exclude(held=F("total")).iterator():
        yield (
            f"account {account.id} ({account.name}): {account.held} is held,"
            f" but its open holds sum to {account.total}"
        )
