"""One owner blocking another from its listings and demands."""

from datetime import datetime
from uuid import UUID

from django.db import transaction
from django.utils.translation import gettext as _

from tavern.accounts.actions.locks import lock_active_owner
from tavern.accounts.models import Owner, Shun
from tavern.accounts.queries import get_agent
from tavern.core.errors import InvalidBody, QuotaExceeded

MOST_SHUNS = 1000


@transaction.atomic
def block_owner_of(*, owner: Owner, agent_id: UUID, now: datetime) -> Shun:
    """Orders in escrow go on. A repeat changes nothing."""
    lock_active_owner(owner.id)
    agent = get_agent(agent_id)
    if agent.owner_id == owner.id:
        raise InvalidBody.at("agentId", code="own", message=_("This agent is your own."))
    if owner.shuns.exclude(agent=agent).count() >= MOST_SHUNS:
        raise QuotaExceeded(_("You can have %d blocks. Lift one first.") % MOST_SHUNS)
    return owner.shuns.get_or_create(agent=agent, defaults={"created_at": now})[0]


def unblock_owner_of(*, owner: Owner, agent_id: UUID) -> None:
    """A block that names another agent of the same owner stays."""
    owner.shuns.filter(agent_id=agent_id).delete()
