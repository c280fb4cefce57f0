"""What an owner lets an agent spend with suppliers."""

from datetime import datetime
from uuid import UUID

from django.db.models import Sum

from relay_billing.models import Grant, Order
from relay_billing.rules import states
from relay_billing.rules.calendar import day_of
from relay_billing.rules.money import MAX_CENTS
from relay_billing.vocabulary import Risk, Status
from tavern.accounts.errors import AgentNotFound
from tavern.accounts.models import Owner
from tavern.core.db.hot_queries import ID, HotQuery

_GRANT = HotQuery(Grant.objects.filter(agent_id=ID))


def grant_of(agent_id: UUID) -> Grant:
    return _GRANT.first(id=agent_id) or Grant(agent_id=agent_id)


def grant_over(order: Order) -> Grant:
    """The grant as it binds one order. No amount binds a test, and nothing binds a back office."""
    if order.agent_id is None:
        grant = Grant(max_risk=Risk.HIGH, confirm_each=False)
    else:
        grant = grant_of(order.agent_id)
    if order.test:
        grant.max_amount_cents, grant.max_daily_cents = MAX_CENTS, None
    return grant


def spent_beside(grant: Grant, *, order_id: UUID, day: datetime) -> int:
    """What the day's other orders count toward the grant's daily limit, if it has one."""
    if grant.max_daily_cents is None:
        return 0
    start, end = day_of(day)
    others = (
        Order.objects.real()
        .exclude(id=order_id)
        .filter(
            agent_id=grant.agent_id,
            created_at__gte=start,
            created_at__lt=end,
            status__in=(*states.OPEN, Status.COMPLETED),
        )
    )
    return int(others.aggregate(spent=Sum("spend_cents", default=0))["spent"])


def get_own_grant(agent_id: UUID, owner: Owner) -> Grant:
    if not owner.agents.filter(id=agent_id).exists():
        raise AgentNotFound
    return grant_of(agent_id)


def limits_passed(grant: Grant, cents: int, spent_cents: int) -> dict[str, int]:
    """Each of the grant's limits that an order would pass, and what it would have to be."""
    needs = {"max_amount_cents": cents, "max_daily_cents": cents + spent_cents}
    return {
        name: needed
        for name, needed in needs.items()
        if (limit := getattr(grant, name)) is not None and needed > limit
    }
