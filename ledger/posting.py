"""The only way to move points or fen."""

import json
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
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


class _Leg(NamedTuple):
    account_id: UUID
    delta: int
    still_to_come: int  # what the posting's later legs add to this account
    reason: str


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
    moves = [
        (account_id, delta, str(transfer.reason))
        for transfer in transfers
        if transfer.amount
        for account_id, delta in (
            (transfer.source, -transfer.amount),
            (transfer.target, transfer.amount),
        )
    ]
    if not moves:
        return
    legs, net = list[_Leg](), Counter[UUID]()
    for account_id, delta, reason in reversed(moves):
        legs.insert(0, _Leg(account_id, delta, net[account_id], reason))
        net[account_id] += delta

    parties = {}
    for account_id, delta in sorted(net.items()):
        if account_id not in PLATFORM_ACCOUNTS:
            parties[account_id] = delta
        elif PLATFORM_ACCOUNTS[account_id].unit != unit:
            raise ValueError(f"Account {account_id} does not hold {unit}.")

    shared = (key, subject.type, subject.id.hex, note, connection.ops.adapt_datetimefield_value(at))
    write = _write_in_one_call if connection.vendor == "postgresql" else _write_step_by_step
    try:
        with connection.cursor() as cursor:
            refused_id = write(cursor, parties, unit, legs, shared)
    except IntegrityError as error:
        raise AlreadyPosted(key) from error
    if refused_id is None:
        return
    if Account.objects.filter(id=refused_id, unit=unit).exists():
        raise InsufficientFunds(refused_id)
    raise ValueError(f"Account {refused_id} does not hold {unit}.")


def _write_step_by_step(
    cursor: CursorWrapper,
    parties: Mapping[UUID, int],
    unit: Unit,
    legs: Sequence[_Leg],
    shared: tuple[Any, ...],
) -> UUID | None:
    """Move each party's balance in turn, then add the entries. Return a party that cannot move."""
    balances = {}
    for account_id, delta in parties.items():
        cursor.execute(
            "UPDATE ledger_account SET balance = balance + %(delta)s"
            " WHERE id = %(id)s AND unit = %(unit)s"
            " AND (floor IS NULL OR balance + %(delta)s >= floor) RETURNING balance",
            {"delta": delta, "id": account_id.hex, "unit": unit.value},
        )
        if not (moved := cursor.fetchone()):
            return account_id
        balances[account_id] = moved[0]

    rows = []
    for number, (account_id, delta, still_to_come, reason) in enumerate(legs):
        after = balances[account_id] - still_to_come if account_id in balances else None
        rows.append((uuid4().hex, number, account_id.hex, delta, after, reason, *shared))
    cursor.executemany(
        "INSERT INTO ledger_entry (id, leg, account_id, delta, balance_after, reason,"
        " key, subject_type, subject_id, note, created_at)"
        " VALUES (%s, %s, %s, %s, %s, %s, %s, %s, %s, %s, %s)",
        rows,
    )
    return None


def _write_in_one_call(
    cursor: CursorWrapper,
    parties: Mapping[UUID, int],
    unit: Unit,
    legs: Sequence[_Leg],
    shared: tuple[Any, ...],
) -> UUID | None:
    """The same steps, by the function that migration 0004 gives PostgreSQL."""
    balances = _array(parties), _array(parties.values()), unit.value
    cursor.execute(
        "SELECT ledger_post(%s, %s, %s, %s, %s, %s, %s, %s, %s, %s, %s, %s)",
        [*balances, *map(_array, zip(*legs, strict=True)), *shared],
    )
    refused_id: UUID | None = cursor.fetchone()[0]
    return refused_id


def _array(values: Iterable[UUID | int | str]) -> str:
    """An array's literal, of ids, numbers or codes. Lists would make a posting a tenth slower."""
    return "{" + json.dumps([str(each) for each in values], ensure_ascii=False)[1:-1] + "}"
