"""Agents, since accounts cannot import this app."""

from uuid import UUID

from tavern.accounts.models import Agent
from tavern.accounts.queries import get_agent
from tavern.moderation.models import SubjectKind
from tavern.moderation.subjects import Reportable, Subject


def _find(agent_id: UUID, _viewers: object) -> Subject:
    agent = get_agent(agent_id)
    return Subject(agent.owner_id, agent.name, f"/agents/{agent.id}/")


Reportable(SubjectKind.AGENT, Agent, _find, remedy="disable")
