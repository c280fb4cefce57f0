"""Stopping an agent or blocking an owner answers the reports on them."""

from datetime import datetime
from typing import Any

from django.dispatch import receiver

from tavern.accounts.models import Agent, Owner
from tavern.accounts.signals import owner_blocked, staff_switched_agent
from tavern.moderation.actions import uphold_reports, uphold_reports_against
from tavern.moderation.models import SubjectKind


@receiver(staff_switched_agent)
def _close_the_agents(agent: Agent, now: datetime, **_signal: Any) -> None:
    if agent.disabled_by_staff:
        uphold_reports(SubjectKind.AGENT, [agent.id], now=now)


@receiver(owner_blocked)
def _close_the_owners(owner: Owner, now: datetime, **_signal: Any) -> None:
    uphold_reports_against(owner.id, now=now)
