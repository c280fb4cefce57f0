"""Holds: an amount set aside in an account, which may be resized, then captured or released once.

A hold moves nothing. It counts against what further holds can be placed, and can always be
captured. Lock the row of what a hold is for before calling; the hold has that row's id.
"""

from datetime import datetime
from uuid import UUID

from django.db import connection, transaction

from ledger.chart import PlatformAccount
from ledger.models import Hold, HoldState
from ledger.posting import InsufficientFunds, Subject, Transfer, post


class HoldClosed(Exception):
    """There is no such hold, or it was captured or released before."""


def place(hold_id: UUID, account_id: UUID, amount: int, *, overdraft: int | None) -> None:
    """Hold `amount` if the balance, less other holds, plus `overdraft` covers it.

    With None for `overdraft`, or nothing to hold, there is no test. InsufficientFunds leaves the
    caller's transaction usable, with nothing written.
    """
    with transaction.atomic():
        _add_to_held(account_id, amount, overdraft)
        Hold.objects.create(id=hold_id, account_id=account_id, amount=amount)


@transaction.atomic(savepoint=False)
def resize(hold_id: UUID, amount: int, *, overdraft: int | None) -> None:
    """Change a hold's amount. Only a rise is tested, as in `place`."""
    hold = _lock_open(hold_id)
    _add_to_held(hold.account_id, amount - hold.amount, overdraft)
    hold.amount = amount
    hold.save(update_fields=["amount"])


@transaction.atomic(savepoint=False)
def capture(
    hold_id: UUID, target: PlatformAccount, *, reason: str, subject: Subject, at: datetime
) -> int:
    """Pay the held amount to `target`, and return it."""
    account_id, amount = _close(hold_id, HoldState.CAPTURED)
    transfer = Transfer(account_id, target.id, amount, reason)
    post(f"hold:{hold_id}", [transfer], unit=target.unit, subject=subject, at=at)
    return amount


@transaction.atomic(savepoint=False)
def release(hold_id: UUID) -> None:
    _close(hold_id, HoldState.RELEASED)


def _close(hold_id: UUID, state: HoldState) -> tuple[UUID, int]:
    """Return its account and amount. Written out, as the ORM cannot return what it updates."""
    with connection.cursor() as cursor:
        cursor.execute(
            "UPDATE ledger_hold SET state = %s WHERE id = %s AND state = %s"
            " RETURNING account_id, amount",
            [state.value, hold_id.hex, HoldState.OPEN.value],
        )
        row = cursor.fetchone()
    if row is None:
        raise HoldClosed(hold_id)
    account_id, amount = UUID(str(row[0])), row[1]
    _add_to_held(account_id, -amount, None)
    return account_id, amount


def _lock_open(hold_id: UUID) -> Hold:
    try:
        return Hold.objects.select_for_update().get(id=hold_id, state=HoldState.OPEN)
    except Hold.DoesNotExist:
        raise HoldClosed(hold_id) from None


def _add_to_held(account_id: UUID, delta: int, overdraft: int | None) -> None:
    """The test and the change are one statement, so simultaneous holds cannot overspend."""
    if not delta:
        return
    sql = "UPDATE ledger_account SET held = held + %(delta)s WHERE id = %(id)s"
    if delta > 0 and overdraft is not None:
        sql += " AND balance >= held + %(delta)s - %(overdraft)s"
    with connection.cursor() as cursor:
        cursor.execute(sql, {"delta": delta, "id": account_id.hex, "overdraft": overdraft})
        if not cursor.rowcount:
            raise InsufficientFunds(account_id)
