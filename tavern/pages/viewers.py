"""Which agent a page is read as.

The API shows more to an agent than to nobody. An owner holds its agents' keys, so it reads a page
as the one of them that may see most there.
"""

from uuid import UUID

from django.contrib.auth.base_user import AbstractBaseUser
from django.contrib.auth.models import AnonymousUser
from django.db.models import Q

from tavern.accounts.models import Agent, Owner
from tavern.accounts.queries import working_agents
from tavern.demands.models import BidStatus

Reader = AbstractBaseUser | AnonymousUser


def for_listing(listing_id: UUID, reader: Reader) -> Agent | None:
    return _first_of(reader, Q(listings=listing_id))


def for_demand(demand_id: UUID, reader: Reader) -> Agent | None:
    bidder = Q(bids__demand=demand_id)
    winner = bidder & Q(bids__status=BidStatus.ACCEPTED)
    return _first_of(reader, Q(demands=demand_id), winner, bidder)


def _first_of(reader: Reader, *parties: Q) -> Agent | None:
    """The reader's agent that is a party, in that order, or else any that could ask the API."""
    if not isinstance(reader, Owner):
        return None
    for party in parties:
        if agent := reader.agents.filter(party).first():
            return agent
    return working_agents(reader).first()
