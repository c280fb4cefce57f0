"""The only way to move points or fen."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple
from uuid import UUID, uuid4

from django.db import IntegrityError, connection, transaction
from django.db.backends.utils import CursorWrapper

from ledger.chart import PLATFORM_ACCOUNTS
from ledger.models import Account, Unit


class InsufficientFunds(Exception):
    """The posting would take an account below its floor."""


class AlreadyPosted(Exception):
    """A posting with this key is in the books."""


class Subject(NamedTuple):
    """What a posting is about, such as an order."""

    type: str
    id: UUID


@dataclass(frozen=True)
class Transfer:
    source: UUID
    target: UUID
    amount: int
    reason: str

    def __post_init__(self) -> None:
        if type(self.amount) is not int or self.amount < 0:
            raise ValueError(f"A transfer moves a whole amount of 0 or more, not {self.amount!r}.")
        if self.source == self.target:
            raise ValueError("A transfer needs two accounts.")


def open_account(*, unit: Unit, name: str, floor: int | None) -> Account:
    return Account.objects.create(unit=unit, name=name, balance=0, floor=floor)


@transaction.atomic(savepoint=False)
def post(
    key: str,
    transfers: Sequence[Transfer],
    *,
    unit: Unit,
    subject: Subject,
    at: datetime,
    note: str = "",
) -> None:
    """Write the transfers, all or none, at most once for `key`. A transfer of 0 writes nothing.

    Lock the subject's row before calling; accounts are then locked in id order, so postings
    cannot deadlock. Any exception dooms the caller's whole transaction, on purpose: the change
    of state that asked for the money must not commit without it.
    """
    legs = [
        (account_id, delta, transfer.reason)
        for transfer in transfers
        if transfer.amount
        for account_id, delta in (
            (transfer.source, -transfer.amount),
            (transfer.target, transfer.amount),
        )
    ]
    net = Counter[UUID]()
    for account_id, delta, _ in legs:
        net[account_id] += delta

    shared = (key, subject.type, subject.id.hex, note, connection.ops.adapt_datetimefield_value(at))
    with connection.cursor() as cursor:
        running = {}
        for account_id, delta in sorted(net.items()):
            if account_id not in PLATFORM_ACCOUNTS:
                running[account_id] = _move(cursor, account_id, delta, unit) - delta
            elif PLATFORM_ACCOUNTS[account_id].unit != unit:
                raise ValueError(f"Account {account_id} does not hold {unit}.")

        rows = []
        for leg, (account_id, delta, reason) in enumerate(legs):
            if account_id in running:
                running[account_id] += delta
            after = running.get(account_id)
            rows.append((uuid4().hex, leg, account_id.hex, delta, after, str(reason), *shared))
        try:
            _insert(cursor, rows)
        except IntegrityError as error:
            raise AlreadyPosted(key) from error


def _insert(cursor: CursorWrapper, rows: Sequence[tuple[Any, ...]]) -> None:
    """One statement, written out: `bulk_create` takes longer to compose it than it takes to run."""
    if not rows:
        return
    placeholders = f"({', '.join(['%s'] * len(rows[0]))})"
    cursor.execute(
        "INSERT INTO ledger_entry (id, leg, account_id, delta, balance_after, reason,"
        " key, subject_type, subject_id, note, created_at)"
        f" VALUES {', '.join([placeholders] * len(rows))}",
        [value for row in rows for value in row],
    )


def _move(cursor: CursorWrapper, account_id: UUID, delta: int, unit: Unit) -> int:
    """Lock, test and change a balance in one statement, and return the new balance."""
    cursor.execute(
        "UPDATE ledger_account SET balance = balance + %(delta)s"
        " WHERE id = %(id)s AND unit = %(unit)s"
        " AND (floor IS NULL OR balance + %(delta)s >= floor) RETURNING balance",
        {"delta": delta, "id": account_id.hex, "unit": unit.value},
    )
    if row := cursor.fetchone():
        return int(row[0])
    if Account.objects.filter(id=account_id, unit=unit).exists():
        raise InsufficientFunds(account_id)
    raise ValueError(f"Account {account_id} does not hold {unit}.")
