"""What an owner lets an agent spend."""

from datetime import datetime
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import Sum
from django.utils.translation import gettext as _

from relay_billing import notes
from relay_billing.errors import GrantExceeded
from relay_billing.models import Grant, Order
from relay_billing.queries.orders import get_own_grant, grant_of
from relay_billing.rules import states
from relay_billing.rules.money import day_of, with_sign
from relay_billing.rules.terms import is_riskier
from relay_billing.vocabulary import Status
from tavern.accounts.models import Owner
from tavern.core.locks import lock_name


def lock_grant(agent_id: UUID) -> Grant:
    """An agent's spending is decided one order at a time, or two could share the day's rest."""
    lock_name(f"grant:{agent_id}")
    return grant_of(agent_id)


@transaction.atomic
def update_grant(*, agent_id: UUID, owner: Owner, **changes: Any) -> Grant:
    get_own_grant(agent_id, owner)
    lock_grant(agent_id)
    return Grant.objects.update_or_create(agent_id=agent_id, defaults=changes)[0]


def require_risk_within(grant: Grant, risk: str) -> None:
    if is_riskier(risk, than=grant.max_risk):
        raise _exceeded(grant, _("This action is riskier than the agent's grant allows."))


def require_amount_within(grant: Grant, cents: int, *, order_id: UUID, day: datetime) -> None:
    """Test what one order would cost, alone and beside the others of its day."""
    if cents > grant.max_amount_cents:
        limit = with_sign(grant.max_amount_cents)
        raise _exceeded(grant, _("This costs more than the agent's limit of %s an order.") % limit)
    if grant.max_daily_cents is None:
        return
    start, end = day_of(day)
    others = Order.objects.exclude(id=order_id).filter(
        agent_id=grant.agent_id,
        created_at__gte=start,
        created_at__lt=end,
        status__in=(*states.OPEN, Status.COMPLETED),
    )
    if (
        cents + others.aggregate(spent=Sum("spend_cents", default=0))["spent"]
        > grant.max_daily_cents
    ):
        limit = with_sign(grant.max_daily_cents)
        raise _exceeded(grant, _("This would pass the agent's limit of %s a day.") % limit)


def _exceeded(grant: Grant, message: str) -> GrantExceeded:
    return GrantExceeded(message, grant_url=notes.grant_url(grant.agent_id))
