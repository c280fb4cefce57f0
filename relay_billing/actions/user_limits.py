"""How a supplier keeps one user from tying it up: a limit on open fees, and blocking."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, datetime
from uuid import UUID

from django.conf import settings
from django.db import transaction
from django.db.models import F, Sum
from django.utils.translation import gettext_lazy as _

from relay_billing.actions.activity import Deed, record
from relay_billing.actions.locks import lock_supplier
from relay_billing.errors import TooManyOpenOrders
from relay_billing.models import BlockedUser, Order, RefusalDay
from relay_billing.models.suppliers import USER_REF_LENGTH
from relay_billing.queries.user_limits import (
    count_other_open_orders,
    held_limit_in_force,
    other_open_orders,
)
from relay_billing.rules.calendar import day_of
from tavern.accounts.models import Owner
from tavern.core.db.slow_work import outside_transaction
from tavern.core.errors import InvalidBody, QuotaExceeded
from tavern.core.text import fold, visible

MOST_BLOCKED = 1_000


class HeldLimitPassed(TooManyOpenOrders):
    # It names no amount, as a buyer never sees the fee.
    message = _(
        "This is more than the supplier takes from one user at a time. "
        "Finish or cancel an open order, or order for less."
    )

    def __init__(self, supplier_id: UUID) -> None:
        super().__init__()
        self.supplier_id = supplier_id


def require_room(order: Order) -> None:
    if count_other_open_orders(order) >= settings.RELAY_OPEN_ORDERS_PER_USER:
        raise TooManyOpenOrders


def require_fee_within_limit(order: Order, fee_cents: int, now: datetime) -> None:
    """Test the fee that an order is to have, under its supplier's lock.

    Whatever adds nothing to the user's fees is let through, even past a limit that was lowered.
    """
    supplier = order.supplier
    if supplier.max_held_per_user_cents is None or fee_cents <= (order.fee_cents or 0):
        return
    others_cents = other_open_orders(order).aggregate(fees=Sum("fee_cents", default=0))["fees"]
    if others_cents + fee_cents > held_limit_in_force(supplier, now):
        raise HeldLimitPassed(supplier.id)


@contextmanager
def counting_refusals(now: datetime) -> Iterator[None]:
    """A transaction whose refusal by a supplier's limit is counted after it has rolled back."""
    try:
        with transaction.atomic():
            yield
    except HeldLimitPassed as error:
        outside_transaction(_count_refusal, error.supplier_id, day_of(now)[0].date())
        raise


@transaction.atomic
def _count_refusal(supplier_id: UUID, day: date) -> None:
    row = RefusalDay.objects.get_or_create(supplier_id=supplier_id, day=day)[0]
    RefusalDay.objects.filter(id=row.id).update(refusals=F("refusals") + 1)


@transaction.atomic
def block_user(*, supplier_id: UUID, user_ref: str, by: Owner, now: datetime) -> BlockedUser:
    """No further order of this user's is sent. Those that were sent run on."""
    supplier, user_ref = lock_supplier(supplier_id), _read_ref(user_ref)
    blocked = supplier.blocked_users
    block, is_new = blocked.get_or_create(user_ref=user_ref, defaults={"created_at": now})
    if blocked.count() > MOST_BLOCKED:
        raise QuotaExceeded(_("You can block %d users. Unblock one first.") % MOST_BLOCKED)
    if is_new:
        record(supplier, Deed.BLOCKED, by=by, now=now, detail=user_ref)
    return block


@transaction.atomic
def unblock_user(*, supplier_id: UUID, user_ref: str, by: Owner, now: datetime) -> None:
    supplier, user_ref = lock_supplier(supplier_id), _read_ref(user_ref)
    if supplier.blocked_users.filter(user_ref=user_ref).delete()[0]:
        record(supplier, Deed.UNBLOCKED, by=by, now=now, detail=user_ref)


def _read_ref(typed: str) -> str:
    user_ref = fold(visible(typed))
    if not re.fullmatch(f"[0-9a-f]{{{USER_REF_LENGTH}}}", user_ref):
        message = _("A user_ref is 32 characters from 0-9 and a-f. Copy it from an order.")
        raise InvalidBody.at("user_ref", code="invalid", message=str(message))
    return user_ref
