"""Which accounts are one person's, going by keyed hashes of the addresses that they have held."""

import secrets
from collections.abc import Iterable
from typing import Any
from uuid import UUID

from django.conf import settings
from django.db import transaction
from django.db.models import Count, Exists, Min, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce

from tavern.accounts import rules
from tavern.accounts.errors import TwinBlocked, UnprovenTwinBlocked
from tavern.accounts.models import AddressKey, Agent, HeldAddress, Owner
from tavern.core.db.encryption import decrypt, encrypt
from tavern.core.db.hot_queries import Slot
from tavern.core.db.locks import lock_name


def note_address(owner: Owner) -> None:
    """Remember for good that the owner has held its present address. Repeating it is harmless."""
    held = HeldAddress(owner=owner, digest=rules.address_digest(owner.email, _key()))
    HeldAddress.objects.bulk_create([held], ignore_conflicts=True)


def counted_with(owner: Owner | UUID | Slot) -> QuerySet[Owner]:
    """The other owners whose gifts and record count as this one's.

    They are the closed ones that held one of its addresses before it did, whatever the `+tag`.
    Where sign-up is verified, they are all who ever held one.
    """
    own = HeldAddress.objects.filter(owner=owner)
    shared = HeldAddress.objects.filter(digest__in=own.values("digest")).exclude(owner=owner)
    if not tags_count_as_one():
        came_first = Exists(own.filter(digest=OuterRef("digest"), id__gt=OuterRef("id")))
        shared = shared.filter(came_first, owner__closed_at__isnull=False)
    return Owner.objects.filter(id__in=shared.values("owner"))


def tags_count_as_one() -> bool:
    return bool(settings.TAVERN_SIGNUP == rules.Signup.VERIFIED)


def sharing_an_address(owner_ids: Iterable[Any]) -> QuerySet[Owner]:
    """Those owners, and all that they could count as one with, in either direction."""
    digests = HeldAddress.objects.filter(owner__in=owner_ids).values("digest")
    sharers = HeldAddress.objects.filter(digest__in=digests).values("owner")
    themselves = Owner.objects.filter(id__in=owner_ids).values("id")
    return Owner.objects.filter(id__in=sharers.union(themselves))


def lowest_score(owner: Owner) -> int:
    """Among its agents and theirs who count as it, stopped or not. At most a new agent's."""
    owner_ids = [owner.id, *counted_with(owner).values_list("id", flat=True)]
    low = Agent.objects.filter(owner__in=owner_ids, credit_score__lt=rules.STARTING_CREDIT)
    lowest: int = low.aggregate(lowest=Min("credit_score", default=rules.STARTING_CREDIT))["lowest"]
    return lowest


def count_people(owner_ids: QuerySet[Any, Any]) -> int:
    """How many these owners are, if each stands for the first of those who count as one with it."""
    own = HeldAddress.objects.filter(owner=OuterRef(OuterRef("id")))
    shared = HeldAddress.objects.filter(digest__in=own.values("digest"))
    if not tags_count_as_one():
        shared = shared.filter(Q(owner=OuterRef("id")) | Q(owner__closed_at__isnull=False))
    first = Coalesce(Subquery(shared.order_by("id").values("owner")[:1]), "id")
    return int(Owner.objects.filter(id__in=owner_ids).aggregate(n=Count(first, distinct=True))["n"])


def twins_of(owner: Owner) -> QuerySet[Owner]:
    """The other owners that ever held one of its addresses, whatever the `+tag`."""
    return sharing_an_address([owner.id]).exclude(id=owner.id)


def require_no_blocked_twin(owner: Owner) -> None:
    """Anyone can type a stranger's address, so its proven holder is free of one who only did."""
    blocked = twins_of(owner).exclude(blocked_at=None)
    if blocked.filter(unverified_under="").exists():
        raise TwinBlocked
    if blocked.exists() and not owner.has_verified_email:
        raise UnprovenTwinBlocked


def lock_addresses(owner: Owner) -> None:
    """Before a gift, so that owners who count as one are given theirs one after another."""
    note_address(owner)
    for digest in owner.held_addresses.order_by("digest").values_list("digest", flat=True):
        lock_name(f"address:{digest}")


def _key() -> str:
    """It is stored, encrypted, so that the hashes outlive a change of the site's secret key."""
    return decrypt((AddressKey.objects.first() or _new_key()).encrypted_key)


@transaction.atomic
def _new_key() -> AddressKey:
    """On a new site, or after the key was lost. The addresses in use are hashed with it."""
    key = secrets.token_hex(32)
    stored, is_new = AddressKey.objects.get_or_create(defaults={"encrypted_key": encrypt(key)})
    if is_new:
        owners = Owner.objects.filter(closed_at=None).order_by("created_at")
        HeldAddress.objects.bulk_create(
            HeldAddress(owner_id=owner_id, digest=rules.address_digest(email, key))
            for owner_id, email in owners.values_list("id", "email")
        )
    return stored
