"""Changing a booking: its user asks and consents, and its supplier answers."""

from datetime import datetime
from typing import Any
from uuid import UUID

from django.conf import settings
from django.db import transaction
from django.utils.translation import gettext as _

from relay_billing import errors, links
from relay_billing.actions import change_steps, grants
from relay_billing.actions.edits import OrderEdit
from relay_billing.actions.endings import editing
from relay_billing.actions.results import Outcome, require_callbacks
from relay_billing.models import Change, Grant, Order, Supplier
from relay_billing.models.orders import UNLISTED_FIELDS
from relay_billing.queries.consent import ordered_terms
from relay_billing.queries.grants import grant_over
from relay_billing.queries.orders import Buyer, get_order, orders_of_buyer, orders_sent_to
from relay_billing.rules.calendar import SHANGHAI
from relay_billing.vocabulary import ChangeStatus, ResultStatus, Source
from relay_billing.wire.manifests import read_input
from relay_billing.wire.results import Result, require_valid
from tavern.accounts.models import Agent, Owner
from tavern.core.errors import QuotaExceeded
from tavern.core.outbound import mail

MOST_CHANGES = 10
SETTLED_BY = {ResultStatus.CHANGED: ChangeStatus.CHANGED, ResultStatus.FAILED: ChangeStatus.REFUSED}


def request_change(*, order_id: UUID, buyer: Buyer, input: dict[str, Any], now: datetime) -> Order:
    """Ask for a whole new input. It is sent at once unless the owner must confirm it."""
    by_owner = not isinstance(buyer, Agent)
    # Tested before the input as well, which can take too long to check under a lock.
    order = get_order(order_id, orders_of_buyer(buyer).defer(*UNLISTED_FIELDS))
    _require_changeable(order, grant_over(order), by_owner=by_owner)
    terms = ordered_terms(order)
    assert terms
    input_text, amount_cents = read_input(terms, input)
    with transaction.atomic():
        grant = grants.lock_grant_over(order)
        with editing(order_id, now) as edit:
            order = edit.order
            _require_changeable(order, grant, by_owner=by_owner)
            _require_room(order, amount_cents)
            change = order.latest_change = order.changes.create(
                input=input_text,
                was_input=order.input,
                by_owner=by_owner,
                status=ChangeStatus.AWAITING_CONFIRMATION,
                created_at=now,
                expires_at=now + settings.RELAY_CONFIRM_WINDOW,
            )
            edit.record("change_requested", change_id=str(change.id))
            if grant.confirm_each and not by_owner:
                _ask_for_confirmation(order, change)
            else:
                change_steps.send(edit, change)
    return order


def confirm_change(*, order_id: UUID, owner: Owner, change_id: UUID, now: datetime) -> Order:
    with editing(order_id, now, orders_of_buyer(owner)) as edit:
        change_steps.send(edit, _waiting(edit, change_id))
    return edit.order


def decline_change(*, order_id: UUID, owner: Owner, change_id: UUID, now: datetime) -> Order:
    with editing(order_id, now, orders_of_buyer(owner)) as edit:
        _waiting(edit, change_id)
        change_steps.drop_pending(edit, "declined")
    return edit.order


def report_answer(
    *,
    supplier: Supplier,
    order_id: UUID,
    change_id: UUID,
    result: Result,
    now: datetime,
    by: Owner | None = None,
) -> Outcome:
    """Settle a change by callback. A repeat of how it was settled is harmless."""
    require_callbacks(supplier, order_id)
    with editing(order_id, now, orders_sent_to(supplier), by=by) as edit:
        order = edit.order
        require_valid(result, mode=order.mode, source=Source.CHANGE_CALLBACK, sent_at=order.sent_at)
        if change := change_steps.with_supplier(edit, change_id):
            change_steps.take_answer(edit, change, result)
        elif not order.changes.filter(
            id=change_id, sent_at__isnull=False, status=SETTLED_BY[result.status]
        ).exists():
            raise errors.ChangeNotPending if order.is_open else errors.OrderClosed
    return Outcome(change is not None, order.status)


def _require_changeable(order: Order, grant: Grant, *, by_owner: bool) -> None:
    if not order.can_be_changed:
        raise errors.OrderNotChangeable
    if not by_owner:
        grants.require_enabled(grant)


def _require_room(order: Order, amount_cents: int | None) -> None:
    if amount_cents != order.amount_cents:
        raise errors.AmountChanged
    if order.pending_change:
        raise errors.ChangePending
    if order.changes.count() >= MOST_CHANGES:
        raise QuotaExceeded(_("An order takes %d changes. Cancel it and book anew.") % MOST_CHANGES)


def _waiting(edit: OrderEdit, change_id: UUID) -> Change:
    """The owner names the change, so that a page left open cannot confirm a later one."""
    change = edit.order.pending_change
    if change is None or change.sent_at or change.id != change_id:
        raise errors.ChangeNotPending
    return change


def _ask_for_confirmation(order: Order, change: Change) -> None:
    facts = {
        "agent": str(order.agent),
        "supplier": order.supplier.name,
        "title": order.title,
        "deadline": f"{change.expires_at.astimezone(SHANGHAI):%Y-%m-%d %H:%M}",
        "url": links.confirm_url(order.id),
    }
    mail.queue("mail/confirm_change.txt", facts, to=order.user.email)
