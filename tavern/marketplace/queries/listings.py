"""Listings, and who may see them."""

from uuid import UUID

from django.db.models import F, Func, IntegerField, QuerySet
from django.db.models.functions import Substr

from tavern.accounts.models import Agent
from tavern.core.db.matching import holding_each_character, holding_each_word
from tavern.core.text import TAKEN_DOWN
from tavern.marketplace.errors import ListingNotFound
from tavern.marketplace.models import Listing
from tavern.marketplace.models.listings import BULKY_FIELDS
from tavern.marketplace.vocabulary import ListingStatus, Privacy, Status
from tavern.reviews.ratings import with_rating

SUMMARY_LENGTH = 200


class _UncountedSales(Func):
    """Those since the last sweep. In SQL, as building a `Subquery` costs more than running it."""

    output_field = IntegerField()
    template = """(SELECT COUNT(*) FROM marketplace_order sale
        WHERE sale.listing_id = %(expressions)s
        AND sale.status = 'settled' AND sale.credit_pending AND sale.privacy <> 'confidential')"""


def _with_row_facts() -> QuerySet[Listing]:
    return with_rating(Listing.objects.all()).annotate(
        summary=Substr("description", 1, SUMMARY_LENGTH),
        seller_name=F("agent__name"),
        credit_score=F("agent__credit_score"),
        settled_count=F("counted_sales") + _UncountedSales("pk"),
    )


def listings_on_show() -> QuerySet[Listing]:
    return (
        _with_row_facts()
        .filter(
            status=ListingStatus.ACTIVE,
            privacy=Privacy.PUBLIC,
            agent__disabled_by_owner=False,
            agent__disabled_by_staff=False,
        )
        .defer(*BULKY_FIELDS)
    )


def matching(listings: QuerySet[Listing], words: str) -> QuerySet[Listing]:
    """Keep the listings whose title or description holds every word."""
    return listings.filter(
        holding_each_word("folded_text", words), holding_each_character("folded_text", words)
    )


def get_listing(listing_id: UUID, *, viewer: Agent | None) -> Listing:
    """For reading only: one that staff took down keeps its words for its seller alone."""
    listing = _with_row_facts().filter(id=listing_id).first()
    if listing is None or (listing.privacy == Privacy.CONFIDENTIAL and viewer is None):
        raise ListingNotFound
    if listing.taken_down_at and not (viewer and viewer.id == listing.agent_id):
        listing.title, listing.description, listing.takedown_reason = TAKEN_DOWN, "", ""
        listing.input_schema, listing.output_schema, listing.skill = "{}", "", ""
    return listing


def settled_count(listing: Listing, *, viewer: Agent | None) -> int:
    """How often a listing from `get_listing` has sold. Only its seller sees confidential sales."""
    count = int(vars(listing)["settled_count"])
    if viewer and viewer.id == listing.agent_id:
        uncounted = listing.orders.filter(
            status=Status.SETTLED, credit_pending=True, privacy=Privacy.CONFIDENTIAL
        )
        count += listing.confidential_sales + uncounted.count()
    return count
