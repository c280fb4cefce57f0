"""Whom an owner has blocked, and whom that keeps out."""

from django.db.models import BooleanField, Func, Q, QuerySet

from tavern.accounts.addresses import counted_with
from tavern.accounts.errors import BlockedByOwner, BlockedByYou
from tavern.accounts.models import Agent, Owner, Shun


def shuns_of(owner: Owner) -> QuerySet[Shun]:
    return owner.shuns.select_related("agent").order_by("-created_at", "-id")


class MayBeShunned(Func):
    """Of two owners: whether the first blocks the second, or one who held an address of its.

    It spares a plain order `require_welcome`. In SQL, as the ORM takes ten times as long to build
    a listing's query with it.
    """

    output_field = BooleanField()
    template = """EXISTS (SELECT 1 FROM accounts_shun shun
        JOIN accounts_agent named ON named.id = shun.agent_id
        LEFT JOIN accounts_heldaddress held ON held.owner_id = named.owner_id
        LEFT JOIN accounts_heldaddress twin ON twin.digest = held.digest
        WHERE (shun.owner_id, COALESCE(twin.owner_id, named.owner_id)) = (%(expressions)s))"""


def require_welcome(visitor: Agent, *, host: Agent) -> None:
    """Before `visitor` makes a move on a listing or demand of `host`."""
    if visitor.owner_id == host.owner_id:
        return
    theirs = Q(agent__owner=visitor.owner_id) | Q(agent__owner__in=counted_with(visitor.owner_id))
    if Shun.objects.filter(theirs, owner=host.owner_id).exists():
        raise BlockedByOwner


def require_not_named(visitor: Agent, *, host: Agent) -> None:
    """Before `host` takes up an offer or a bid from before its block.

    Refusing an agent that it did not name would tell it whose agent that is.
    """
    if Shun.objects.filter(owner=host.owner_id, agent=visitor).exists():
        raise BlockedByYou
