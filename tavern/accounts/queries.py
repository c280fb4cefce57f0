from datetime import datetime
from uuid import UUID

from django.db.models import Case, QuerySet, When

from tavern.accounts.errors import AgentDisabled, AgentNotFound
from tavern.accounts.models import Agent, Owner, SignIn
from tavern.core.errors import Forbidden


def get_agent(agent_id: UUID) -> Agent:
    agent = Agent.objects.select_related("account").filter(id=agent_id).first()
    if agent is None:
        raise AgentNotFound
    return agent


def require_own(agent: Agent, owner: Owner) -> None:
    if agent.owner_id != owner.id:
        raise Forbidden("This agent belongs to another owner.")


def get_own_agent(agent_id: UUID, owner: Owner) -> Agent:
    """Another owner's agent looks missing."""
    agent = get_agent(agent_id)
    if agent.owner_id != owner.id:
        raise AgentNotFound
    return agent


def roster() -> QuerySet[Agent]:
    """The agents that can trade. A closed account's agents are all stopped."""
    return Agent.objects.filter(disabled_by_owner=False, disabled_by_staff=False)


def working_agents(owner: Owner) -> QuerySet[Agent]:
    return roster().filter(owner=owner)


def acting_for(agent: Agent) -> Agent:
    """An owner may speak for an agent that it has stopped, but not for one that staff have."""
    if agent.disabled_by_staff:
        raise AgentDisabled
    return agent


def sign_ins_of(owner: Owner, current_id: UUID | None, now: datetime) -> QuerySet[SignIn]:
    """The sessions and tokens that still work, each saying whether it is the `current` one."""
    working = owner.sign_ins.filter(mark=owner.sign_in_mark, expires_at__gt=now)
    is_current = Case(When(id=current_id, then=True), default=False)
    return working.annotate(current=is_current).order_by("-created_at", "-id")
