"""Creating agents and changing their keys and settings."""

from dataclasses import dataclass, replace
from datetime import datetime
from uuid import UUID

from django.db import IntegrityError, transaction
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from ledger import posting
from ledger.chart import POINTS_MINT
from ledger.models import Unit
from tavern.accounts import credentials
from tavern.accounts.actions.locks import lock_active_owner
from tavern.accounts.addresses import lock_addresses, lowest_score, require_no_blocked_twin
from tavern.accounts.endpoints import ENDPOINT_FIELDS, set_endpoint
from tavern.accounts.errors import AgentDisabled, AgentNameExists, AgentNotFound, EmailNotVerified
from tavern.accounts.models import Agent, KeyHolder, Owner
from tavern.accounts.queries import next_bonus, require_own
from tavern.accounts.signals import (
    agents_started,
    agents_stopped,
    key_rotated,
    staff_switched_agent,
)
from tavern.core import staff
from tavern.core.db.locks import locked
from tavern.core.errors import Forbidden
from tavern.core.text import name_hash


@dataclass(frozen=True)
class KeyedAgent:
    """An agent with its secrets in the clear, which they are only this once."""

    agent: Agent
    api_key: str
    signing_secret: str
    bonus_note: str = ""


@transaction.atomic
def create_agent(
    *,
    owner: Owner,
    name: str,
    species: str,
    now: datetime,
    endpoint_url: str = "",
    endpoint_protocol: str | None = None,
    endpoint_token: str | None = None,
    relay_challenge: bool = False,
    is_demo: bool = False,
) -> KeyedAgent:
    # The owner's row is held so that agents made at once are counted one after another.
    lock_active_owner(owner.id)
    if owner.must_verify:
        raise EmailNotVerified
    require_no_blocked_twin(owner)
    lock_addresses(owner)
    bonus = next_bonus(owner)
    account = posting.open_account(unit=Unit.POINTS, name=f"agent:{name}", floor=0)
    keyed = _give_keys(
        Agent(
            id=account.id,
            account=account,
            owner=owner,
            name=name,
            folded_name_hash=name_hash(name),
            species=species,
            is_demo=is_demo,
            relay_challenge=relay_challenge,
            owners_lowest_score=lowest_score(owner),
            created_at=now,
        )
    )
    set_endpoint(keyed.agent, endpoint_url, endpoint_protocol, endpoint_token)
    try:
        keyed.agent.save(force_insert=True)
    except IntegrityError:
        raise AgentNameExists from None
    posting.post(
        f"agent:{account.id}:bonus",
        [posting.Transfer(POINTS_MINT.id, account.id, bonus.points, "signup_bonus")],
        unit=Unit.POINTS,
        subject=posting.Subject("agent", account.id),
        at=now,
    )
    account.refresh_from_db()
    return replace(keyed, bonus_note=bonus.note)


@transaction.atomic
def rotate_keys(*, agent_id: UUID, owner: Owner, overlap_seconds: int = 0) -> KeyedAgent:
    """Replace the key and the signing secret. The old ones stop after the overlap."""
    agent = _lock_agent(agent_id)
    require_own(agent, owner)
    keyed = _give_keys(agent, overlap_seconds)
    agent.save(update_fields=[field.name for field in KeyHolder._meta.fields])
    key_rotated.send(Agent, agent_ids=[agent.id])
    return keyed


@transaction.atomic
def update_agent(
    *,
    agent_id: UUID,
    by: Owner,
    disabled: bool | None = None,
    endpoint_url: str | None = None,
    endpoint_protocol: str | None = None,
    endpoint_token: str | None = None,
    balance_public: bool | None = None,
    reason: str = "",
) -> Agent:
    """Change what is not None. Staff may set `disabled` on any agent, and nothing else."""
    agent = _lock_agent(agent_id)
    was_disabled = agent.disabled
    owners_choices = (endpoint_url, endpoint_protocol, endpoint_token, balance_public)
    if disabled is None or any(each is not None for each in owners_choices):
        require_own(agent, by)
    if disabled is not None:
        _set_disabled(agent, disabled, by, reason)
    set_endpoint(agent, endpoint_url, endpoint_protocol, endpoint_token)
    if balance_public is not None:
        agent.balance_public = balance_public
    switches = ["disabled_by_owner", "disabled_by_staff", "stopped_by_block"]
    agent.save(update_fields=[*switches, *ENDPOINT_FIELDS, "balance_public"])
    if disabled:
        agents_stopped.send(Agent, agent_ids=[agent.id], now=timezone.now())
    elif was_disabled and not agent.disabled:
        agents_started.send(Agent, agent_ids=[agent.id])
    return agent


def hold_working(agent: Agent) -> None:
    """Before it puts something on the market, so that a stop either refuses that or finds it."""
    if locked(Agent.objects.all()).get(id=agent.id).disabled:
        raise AgentDisabled


def _set_disabled(agent: Agent, disabled: bool, by: Owner, reason: str) -> None:
    """The owner and staff each have a switch, and neither can undo the other's."""
    if by.has_perm("accounts.disable_agent"):
        if not disabled and agent.owner.is_blocked:
            raise Forbidden(_("Its owner is blocked. Unblock the owner first."))
        was_disabled = agent.disabled_by_staff and not agent.stopped_by_block
        is_news = was_disabled != disabled and agent.owner_id != by.id
        agent.disabled_by_staff = disabled
        agent.stopped_by_block = False  # so that this stop outlasts a block
        if is_news:
            staff_switched_agent.send(Agent, agent=agent, now=timezone.now())
        deed = gettext_lazy("Disable this agent") if disabled else gettext_lazy("Enable this agent")
        staff.log(by, agent, deed, reason)
    else:
        require_own(agent, by)
        if agent.disabled_by_staff and not disabled:
            raise Forbidden(_("Staff disabled this agent, and only staff can enable it."))
    if agent.owner_id == by.id:
        agent.disabled_by_owner = disabled


def _lock_agent(agent_id: UUID) -> Agent:
    agent = locked(Agent.objects.select_related("account")).filter(id=agent_id).first()
    if agent is None:
        raise AgentNotFound
    return agent


def _give_keys(agent: Agent, overlap_seconds: int = 0) -> KeyedAgent:
    keys = credentials.give_keys(agent, credentials.AGENT_KEY_PREFIX, overlap_seconds)
    return KeyedAgent(agent, *keys)
