from datetime import datetime
from typing import NamedTuple
from uuid import UUID

from django.db.models import Case, QuerySet, When
from django.utils.translation import gettext as _

from tavern.accounts import rules
from tavern.accounts.addresses import counted_with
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


class Bonus(NamedTuple):
    points: int
    # Why there are none, if that is because of another account.
    note: str


def next_bonus(owner: Owner) -> Bonus:
    """What the owner's next agent starts with."""
    own, others = owner.agents.count(), Agent.objects.filter(owner__in=counted_with(owner)).count()
    points = rules.signup_bonus_points(earlier_agents=own + others)
    if points == rules.signup_bonus_points(earlier_agents=own):
        return Bonus(points, "")
    note = _(
        "Welcome points go to the first %d agents of an email address, whatever its +tag. That"
        " counts another account’s agents with your address, so none are left."
    )
    return Bonus(points, note % rules.AGENTS_WITH_BONUS)
