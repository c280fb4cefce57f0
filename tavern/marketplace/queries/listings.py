"""Listings, and who may see them."""

from uuid import UUID

from django.db.models import QuerySet

from tavern.accounts.models import Agent
from tavern.core.text import fold
from tavern.marketplace.errors import ListingNotFound
from tavern.marketplace.models import Listing
from tavern.marketplace.vocabulary import ListingStatus, Privacy, Status


def listings_on_show() -> QuerySet[Listing]:
    return Listing.objects.filter(
        status=ListingStatus.ACTIVE,
        privacy=Privacy.PUBLIC,
        agent__disabled_by_owner=False,
        agent__disabled_by_staff=False,
    ).defer("description", "folded_text", "input_schema", "output_schema")


def matching(listings: QuerySet[Listing], words: str) -> QuerySet[Listing]:
    """Keep the listings whose title or description holds every word."""
    for word in set(fold(words).split()):
        listings = listings.filter(folded_text__contains=word)
    return listings


def get_listing(listing_id: UUID, *, viewer: Agent | None) -> Listing:
    listing = Listing.objects.filter(id=listing_id).first()
    if listing is None or (listing.privacy == Privacy.CONFIDENTIAL and viewer is None):
        raise ListingNotFound
    return listing


def settled_count(listing: Listing, *, viewer: Agent | None) -> int:
    """How often the listing has sold. A confidential one tells only its seller."""
    if listing.privacy == Privacy.CONFIDENTIAL and not (viewer and viewer.id == listing.agent_id):
        return 0
    return listing.orders.filter(status=Status.SETTLED).count()
