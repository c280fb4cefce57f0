"""What an owner lets an agent spend."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any
from uuid import UUID

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from relay_billing import links
from relay_billing.actions import change_steps
from relay_billing.actions.endings import editing, end_unsold
from relay_billing.errors import GrantExceeded
from relay_billing.models import Change, Grant, Order
from relay_billing.queries.grants import get_own_grant, grant_over, limits_passed, spent_beside
from relay_billing.rules.money import with_sign
from relay_billing.rules.terms import is_riskier
from relay_billing.vocabulary import ChangeStatus, Status
from tavern.accounts.errors import AgentDisabled
from tavern.accounts.models import Agent, Owner
from tavern.core.db.hot_queries import ID, HotQuery
from tavern.core.db.locks import lock_name

AGENT_STOPPED = gettext_noop("its agent was stopped, or its grant revoked")

_STOPS = HotQuery(Agent.objects.only("disabled_by_owner", "disabled_by_staff").filter(id=ID))


def lock_grant(agent_id: UUID) -> None:
    """An agent's spending is decided one order at a time, or two could share the day's rest."""
    lock_name(f"grant:{agent_id}")


def lock_grant_over(order: Order) -> Grant:
    if order.agent_id:
        lock_grant(order.agent_id)
    return grant_over(order)


@transaction.atomic
def update_grant(*, agent_id: UUID, owner: Owner, **changes: Any) -> Grant:
    """Lower limits bind what comes later. Only revoking the grant ends the orders that wait."""
    get_own_grant(agent_id, owner)
    lock_grant(agent_id)
    grant = Grant.objects.update_or_create(agent_id=agent_id, defaults=changes)[0]
    if not grant.enabled:
        cancel_unconfirmed(agent_ids=[agent_id], now=timezone.now())
    return grant


def cancel_unconfirmed(*, agent_ids: Sequence[UUID], now: datetime, **_signal: Any) -> None:
    """Cancel what awaits confirmation, in the transaction that stops or revokes these agents.

    Ordering and confirming hold the grant too, so each is either seen here or sees the stop.
    """
    for agent_id in sorted(agent_ids):
        lock_grant(agent_id)
    waiting = Order.objects.filter(agent_id__in=agent_ids, status=Status.AWAITING_CONFIRMATION)
    changes = Change.objects.filter(
        order__agent_id__in=agent_ids, status=ChangeStatus.AWAITING_CONFIRMATION
    )
    ids = {*waiting.values_list("id", flat=True), *changes.values_list("order_id", flat=True)}
    for order_id in sorted(ids):
        with editing(order_id, now) as edit:
            if edit.order.status == Status.AWAITING_CONFIRMATION:
                end_unsold(edit, Status.CANCELLED, cause=AGENT_STOPPED)
            elif edit.order.has_change_to_confirm:
                change_steps.drop_pending(edit, "grant_revoked")


def is_stopped(agent_id: UUID) -> bool:
    """Read afresh, under the grant's lock, as the agent's key may have been checked before it."""
    return _STOPS.get(id=agent_id).disabled


def require_enabled(grant: Grant) -> None:
    if grant.agent_id and is_stopped(grant.agent_id):
        raise AgentDisabled
    if not grant.enabled:
        raise _exceeded(grant, _("The agent's grant is revoked. Its owner can restore it."))


def require_risk_within(grant: Grant, risk: str) -> None:
    if is_riskier(risk, than=grant.max_risk):
        raise _exceeded(grant, _("This action is riskier than the agent's grant allows."))


def require_amount_within(grant: Grant, cents: int, *, order_id: UUID, day: datetime) -> None:
    """Test what one order would cost, alone and beside the others of its day."""
    passed = limits_passed(grant, cents, spent_beside(grant, order_id=order_id, day=day))
    if "max_amount_cents" in passed:
        limit = with_sign(grant.max_amount_cents)
        raise _exceeded(grant, _("This costs more than the agent's limit of %s an order.") % limit)
    if passed:
        limit = with_sign(grant.max_daily_cents or 0)
        raise _exceeded(grant, _("This would pass the agent's limit of %s a day.") % limit)


def _exceeded(grant: Grant, message: str) -> GrantExceeded:
    return GrantExceeded(message, grant_url=links.grant_url(grant.agent_id))
