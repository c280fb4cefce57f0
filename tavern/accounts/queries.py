from uuid import UUID

from tavern.accounts.errors import AgentNotFound
from tavern.accounts.models import Agent, Owner
from tavern.core.errors import Forbidden


def get_agent(agent_id: UUID) -> Agent:
    agent = Agent.objects.select_related("account").filter(id=agent_id).first()
    if agent is None:
        raise AgentNotFound
    return agent


def require_own(agent: Agent, owner: Owner) -> None:
    if agent.owner_id != owner.id:
        raise Forbidden("This agent belongs to another owner.")
