"""Blocking an owner, and lifting that. Each row that a block stops says so, to be started again."""

from datetime import datetime
from uuid import UUID

from django.db import transaction
from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from relay_billing.actions import review
from relay_billing.models import Supplier
from tavern.accounts import mailing
from tavern.accounts.actions import sign_ins
from tavern.accounts.models import Agent, Owner
from tavern.accounts.rules import MailKind
from tavern.accounts.signals import agents_started, agents_stopped, owner_blocked
from tavern.blocking import notices
from tavern.core import staff
from tavern.core.db.locks import locked
from tavern.core.errors import ApiError, Forbidden, InvalidBody
from tavern.core.text import visible
from tavern.demands.actions import lock_demands, take_down_demands, withdraw_bid
from tavern.demands.models import Bid, BidStatus, Demand, DemandStatus
from tavern.marketplace.actions.takedowns import restore_listings, take_down_listings
from tavern.marketplace.models import Listing

PERMISSION = "accounts.change_owner"
BLOCK, UNBLOCK, READMIT = _("Block this owner"), _("Unblock this owner"), _("Let it sign in again")


class OwnerNotFound(ApiError):
    status, code = 404, "OWNER_NOT_FOUND"
    message = "There is no owner with this id."


@transaction.atomic
def block_owner(*, owner_id: UUID, by: Owner, reason: str, now: datetime) -> Owner:
    """Stop all that the owner could begin. Orders under way run on, and a repeat does nothing.

    A closed account can be blocked too, which keeps its address from trading again.
    """
    owner = _lock_owner(owner_id, by, reason)
    if owner.blocked_at:
        return owner
    owner.blocked_at, owner.barred_before_block, owner.is_active = now, not owner.is_active, False
    owner.save(update_fields=["blocked_at", "barred_before_block", "is_active"])
    sign_ins.end_all(owner)
    agent_ids = _lock_agents(owner)
    owner.agents.filter(disabled_by_staff=False).update(
        disabled_by_staff=True, stopped_by_block=True
    )
    agents_stopped.send(Agent, agent_ids=agent_ids, now=now)

    # All are locked before any money moves, as an account is locked after each of them.
    bids = Bid.objects.filter(seller__in=agent_ids, status=BidStatus.PENDING)
    open_demands = Demand.objects.filter(status=DemandStatus.OPEN)
    concerned = open_demands.filter(Q(buyer__in=agent_ids) | Q(id__in=bids.values("demand")))
    list(lock_demands(concerned).values_list("id"))
    listings = Listing.objects.filter(agent__in=agent_ids)
    take_down_listings(listings, reason=reason, now=now, by_block=True)
    suppliers = _lock_suppliers(owner)

    standing = bids.filter(demand__bid_deadline__gt=now).exclude(demand__buyer__in=agent_ids)
    for bid in standing.select_related("seller"):
        withdraw_bid(demand_id=bid.demand_id, bid_id=bid.id, seller=bid.seller, now=now)
    own_demands = open_demands.filter(buyer__in=agent_ids)
    take_down_demands(own_demands, reason=reason, now=now, by_block=True)
    for supplier in suppliers:
        review.suspend_for_block(supplier, by=by, now=now)

    notices.tell_other_parties(owner, now)
    _tell_and_log(owner, "mail/blocked.txt", BLOCK, by, reason)
    owner_blocked.send(Owner, owner=owner, by=by, now=now)
    return owner


@transaction.atomic
def unblock_owner(*, owner_id: UUID, by: Owner, reason: str, now: datetime) -> Owner:
    """Start what only the block stopped. Sign-ins, connections, demands and bids stay ended."""
    owner = _lock_owner(owner_id, by, reason)
    if not owner.blocked_at:
        return owner
    owner.is_active = not (owner.barred_before_block or owner.closed_at)
    owner.blocked_at, owner.barred_before_block = None, False
    owner.save(update_fields=["blocked_at", "barred_before_block", "is_active"])
    agent_ids = _lock_agents(owner)
    owner.agents.filter(stopped_by_block=True).update(
        disabled_by_staff=False, stopped_by_block=False
    )
    listings = Listing.objects.filter(agent__in=agent_ids)
    restore_listings(listings, reason=reason, now=now, by_block=True)
    agents_started.send(Agent, agent_ids=agent_ids)
    for supplier in _lock_suppliers(owner):
        review.resume_after_block(supplier, by=by, now=now)
    _tell_and_log(owner, "mail/unblocked.txt", UNBLOCK, by, reason)
    return owner


@transaction.atomic
def readmit_owner(*, owner_id: UUID, by: Owner, reason: str) -> None:
    """For one whom an earlier version barred from signing in, and from nothing else."""
    owner = _lock_owner(owner_id, by, reason)
    if owner.is_barred:
        owner.is_active = True
        owner.save(update_fields=["is_active"])
        sign_ins.end_all(owner)
        staff.log(by, owner, READMIT, reason)


def _lock_owner(owner_id: UUID, by: Owner, reason: str) -> Owner:
    if not by.has_perm(PERMISSION):
        raise Forbidden(_("This needs the staff permission %s.") % PERMISSION)
    if not visible(reason):
        raise InvalidBody.at("reason", code="required", message=str(_("Give a reason.")))
    owner = locked(Owner.objects.filter(id=owner_id)).first()
    if owner is None:
        raise OwnerNotFound
    if owner.id == by.id:
        raise Forbidden(str(_("You cannot do this to your own account.")))
    if (owner.is_staff or owner.is_superuser) and not by.is_superuser:
        raise Forbidden(str(_("Only a superuser can do this to a member of staff.")))
    return owner


def _lock_agents(owner: Owner) -> list[UUID]:
    return list(locked(owner.agents.all()).order_by("id").values_list("id", flat=True))


def _lock_suppliers(owner: Owner) -> list[Supplier]:
    """In any status, so that an approval is either seen here or sees the block."""
    return list(locked(owner.suppliers.all()).order_by("id"))


def _tell_and_log(owner: Owner, mail: str, deed: object, by: Owner, reason: str) -> None:
    if not owner.closed_at:
        facts = {"reason": reason, "may_sign_in": owner.is_active}
        mailing.send(mail, facts, to=owner.email, kind=MailKind.BLOCK)
    staff.log(by, owner, deed, reason)
