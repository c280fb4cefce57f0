"""What one user may have open at a supplier, and whom a supplier has blocked."""

from datetime import datetime, timedelta
from functools import cache
from uuid import UUID

from django.db.models import CharField, Q, QuerySet, Sum, UUIDField

from relay_billing.models import BlockedUser, Order, Supplier
from relay_billing.queries.funds import coverage_of
from relay_billing.rules import credit, states
from relay_billing.rules.calendar import day_of
from tavern.accounts.addresses import counted_with, tags_count_as_one
from tavern.core.db.hot_queries import ID, HotQuery, Slot

REFUSAL_DAYS = 7

_BLOCK = HotQuery(BlockedUser.objects.filter(supplier=ID, user_ref=Slot("user_ref", CharField())))


def other_open_orders(order: Order) -> QuerySet[Order]:
    """Those of the same user at the same supplier, by any of its agents or accounts."""
    return _open_beside(order.id, order.user_id, order.supplier_id)


def count_other_open_orders(order: Order) -> int:
    keys = {"id": order.id, "user_id": order.user_id, "supplier_id": order.supplier_id}
    return len(_open_ids(tags_count_as_one()).all(**keys))


@cache
def _open_ids(_tags_count_as_one: bool) -> HotQuery[Order]:
    orders = _open_beside(ID, Slot("user_id", UUIDField()), Slot("supplier_id", UUIDField()))
    return HotQuery(orders.only("id"))


def _open_beside(
    order_id: UUID | Slot, user_id: UUID | Slot, supplier_id: UUID | Slot
) -> QuerySet[Order]:
    same_user = Q(user_id=user_id)
    if tags_count_as_one():
        same_user |= Q(user__in=counted_with(user_id))
    return (
        Order.objects.real()
        .exclude(id=order_id)
        .filter(same_user, status__in=states.OPEN, supplier_id=supplier_id)
    )


def held_limit_in_force(supplier: Supplier, now: datetime) -> int:
    """The limit of a supplier that has set one, raised so that it rules out no action."""
    coverage = coverage_of(supplier, now)
    highest = credit.highest_known_fee_cents(coverage.actions, coverage.funds.tariff)
    return max(supplier.max_held_per_user_cents or 0, highest)


def recent_refusals(supplier: Supplier, now: datetime) -> int:
    before = day_of(now)[0].date() - timedelta(days=REFUSAL_DAYS)
    days = supplier.refusal_days.filter(day__gt=before)
    return int(days.aggregate(all=Sum("refusals", default=0))["all"])


def is_blocked(supplier: Supplier, user_id: UUID) -> bool:
    return _BLOCK.first(id=supplier.id, user_ref=supplier.ref_of(user_id)) is not None
