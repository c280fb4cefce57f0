"""Ending an order without a sale, and what time alone does to one."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from functools import cache
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet

from relay_billing import notes
from relay_billing.actions import billing, change_steps
from relay_billing.actions.edits import OrderEdit
from relay_billing.actions.locks import lock_in_any_status
from relay_billing.errors import OrderNotFound
from relay_billing.models import Order
from relay_billing.models.orders import BULKY_FIELDS
from relay_billing.queries.orders import get_order
from relay_billing.rules import states
from relay_billing.vocabulary import CallKind, RowKind, Status
from tavern.accounts.models import Owner
from tavern.core.db.hot_queries import ID, HotQuery
from tavern.core.db.locks import locked
from tavern.core.jobs import background


@contextmanager
def editing(
    order_id: UUID,
    now: datetime,
    among: QuerySet[Order] | None = None,
    *,
    with_supplier: bool = False,
    by: Owner | None = None,
    needed: tuple[str, ...] = (),
) -> Iterator[OrderEdit]:
    """Lock an order and bring it up to `now`, so that no caller depends on a sweep having run.

    That can lock the account, so a caller that needs the supplier's lock must ask for it here.
    The caller's events are `by` one of the supplier's people, if it names one.
    Of the bulky fields, only those that are `needed` are read at once.
    """
    with transaction.atomic():
        if among is not None:
            order = get_order(order_id, _locking(among, needed))
        elif found := _locking_query(needed).first(id=order_id):
            order = found
        else:
            raise OrderNotFound
        if with_supplier:
            order.supplier = lock_in_any_status(order.supplier_id)
        with OrderEdit(order, now) as edit:
            _catch_up(edit)
            edit.by = by
            yield edit


def _locking(orders: QuerySet[Order], needed: tuple[str, ...]) -> QuerySet[Order]:
    return locked(orders.defer(*(name for name in BULKY_FIELDS if name not in needed)))


@cache
def _locking_query(needed: tuple[str, ...]) -> HotQuery[Order]:
    return HotQuery(_locking(Order.objects.filter(id=ID), needed))


def wake_due_orders(*, now: datetime) -> None:
    def wake(order: Order) -> None:
        with OrderEdit(order, now) as edit:
            _catch_up(edit)

    background.sweep(Order.objects.filter(wake_at__lte=now).defer(*BULKY_FIELDS), wake)


def can_be_called_off(order: Order, now: datetime) -> bool:
    """Whether the order may be cancelled, or expire. Neither happens while an answer is awaited."""
    return order.status in states.CAN_EXPIRE and not order.proposal_state.pending(now)


def end_unsold(edit: OrderEdit, status: Status, **data: Any) -> None:
    """Fail, cancel or expire an order. It then costs its supplier nothing."""
    order = edit.order
    change_steps.drop_pending(edit, "order_ended")
    edit.move(status, **data)
    if order.sent_at is None:
        return
    if order.charged_at:
        note = notes.ORDER_REFUND[status]
        billing.refund(edit, RowKind.ORDER_REFUND, order.refundable_cents, note)
    else:
        billing.release(edit)
    if status != Status.FAILED:
        edit.call(CallKind.CANCEL)


def _catch_up(edit: OrderEdit) -> None:
    order, now = edit.order, edit.now
    if not order.is_open:
        return
    for selection in order.proposal_state.unlapsed():
        if now >= selection.grace_ends_at:
            selection.lapsed = True
            edit.record("selection_lapsed", proposal_id=selection.proposal_id)
            billing.fall_back(edit)
    change_steps.drop_overdue(edit)
    if now >= order.expires_at and can_be_called_off(order, now):
        offered_nothing = order.status == Status.ACCEPTED and not order.proposal_state.proposals
        order.neglected = order.status == Status.SELECTED or offered_nothing
        end_unsold(edit, Status.EXPIRED)
