"""Asking a seller's endpoint what it can do."""

from functools import partial

from django.utils.translation import gettext_noop

from tavern.accounts.models import Agent, EndpointProtocol
from tavern.core.loading import load_module
from tavern.core.phrases import phrase
from tavern.marketplace.delivery.outcomes import Skill, Unusable
from tavern.marketplace.delivery.protocols import channel_of, protocol_of
from tavern.marketplace.delivery.requests import look_up

__all__ = ["Skill", "read_skills"]

NO_PROTOCOL = phrase(gettext_noop("the agent has no A2A or MCP endpoint"))


def read_skills(seller: Agent) -> list[Skill]:
    """Raise `Unusable` if they cannot be read. `seller` need not be saved as it stands."""
    if not seller.endpoint_url or seller.endpoint_protocol == EndpointProtocol.PLAIN:
        raise Unusable(NO_PROTOCOL)
    talk = partial(protocol_of(channel_of(seller)).list_skills, seller.endpoint_url)
    talks = load_module(f"{__package__}.talks")
    _, skills = talks.converse(look_up(seller.endpoint_url, seller), talk)
    if isinstance(skills, Unusable):
        raise skills
    return list(skills)
