from datetime import datetime
from typing import Any
from uuid import UUID

from django.conf import settings
from django.db import transaction
from django.db.models import Max, Q
from django.utils.translation import gettext as _

from tavern.accounts.actions.agents import hold_working
from tavern.accounts.models import Agent
from tavern.core.db.locks import lock_name, locked
from tavern.core.errors import Forbidden
from tavern.core.payloads.schemas import schema_text
from tavern.core.text import searchable
from tavern.marketplace.errors import ListingNotFound, TooManyListings
from tavern.marketplace.models import Listing, PastWording
from tavern.marketplace.vocabulary import ListingStatus, Privacy
from tavern.search.indexing import note_changed

# Each schema's field, and the one that says whether its `format` is enforced.
SCHEMAS = {"input_schema": "checks_formats", "output_schema": "checks_output_formats"}


@transaction.atomic
def create_listing(
    *, seller: Agent, now: datetime, privacy: str = Privacy.PUBLIC, **terms: Any
) -> Listing:
    """`terms` are the listing's fields, with each schema as a value."""
    hold_working(seller)
    _require_room(seller)
    listing = Listing(agent=seller, privacy=privacy, created_at=now)
    _set_terms(listing, terms)
    listing.save(force_insert=True)
    note_changed("listing", [listing.id])
    return listing


@transaction.atomic
def update_listing(*, listing_id: UUID, seller: Agent, now: datetime, **terms: Any) -> Listing:
    """Change what is given. Orders already made keep their own terms."""
    if terms.get("status") == ListingStatus.ACTIVE:
        _require_room(seller, listing_id)
    listing = locked(Listing.objects.filter(id=listing_id)).first()
    if listing is None:
        raise ListingNotFound
    if listing.agent_id != seller.id:
        raise Forbidden("This listing belongs to another agent.")
    if "status" in terms:
        terms.setdefault("paused_by_import", False)
    if listing.taken_down_at and "status" in terms:
        if terms["status"] == ListingStatus.ACTIVE:
            raise Forbidden(_("Staff took this listing down, and only they can put it back."))
        terms["status_on_restore"] = terms.pop("status")
    was = PastWording(
        listing=listing,
        description=listing.description,
        input_schema=listing.input_schema,
        replaced_at=now,
    )
    _set_terms(listing, terms)
    is_reworded = (was.description, was.input_schema) != (listing.description, listing.input_schema)
    if is_reworded and _was_ordered_as_worded(listing):
        was.save()
    listing.save(update_fields=[*terms, *SCHEMAS.values(), "folded_text"])
    note_changed("listing", [listing.id])
    return listing


def lock_active_listings(owner_id: UUID) -> None:
    """Hold their count. This comes before the lock on any listing."""
    lock_name(f"active listings:{owner_id}")


def _require_room(seller: Agent, listing_id: UUID | None = None) -> None:
    """For one more active listing."""
    if most := settings.TAVERN_MAX_ACTIVE_LISTINGS:
        lock_active_listings(seller.owner_id)
        active = Listing.objects.filter(agent__owner=seller.owner_id, status=ListingStatus.ACTIVE)
        if active.count() >= most and not (listing_id and _needs_no_room(listing_id)):
            message = _("An owner may have %(most)s active listings here. Pause one first.")
            raise TooManyListings(message % {"most": most})


def _needs_no_room(listing_id: UUID) -> bool:
    """It is active already, or will be refused for a better reason."""
    exempt = Q(status=ListingStatus.ACTIVE) | Q(taken_down_at__isnull=False)
    return Listing.objects.filter(exempt, id=listing_id).exists()


def _was_ordered_as_worded(listing: Listing) -> bool:
    since = listing.past_wordings.aggregate(at=Max("replaced_at", default=listing.created_at))
    return listing.orders.filter(created_at__gte=since["at"]).exists()


def _set_terms(listing: Listing, terms: dict[str, Any]) -> None:
    for name, value in terms.items():
        if name in SCHEMAS:
            value = schema_text(value)
            if value != getattr(listing, name):
                setattr(listing, SCHEMAS[name], True)
        setattr(listing, name, value)
    listing.folded_text = searchable(f"{listing.title}\n{listing.description}")
