"""Listings, as search sees them."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from functools import cache
from typing import Any
from uuid import UUID

from django.conf import settings
from django.db.models import Case, F, QuerySet, When
from django.dispatch import receiver
from django.utils import translation

from tavern.accounts.rules import STARTING_CREDIT
from tavern.accounts.signals import agents_started, agents_stopped
from tavern.marketplace.models import Listing
from tavern.marketplace.queries.listings import listings_on_show
from tavern.marketplace.vocabulary import ListingStatus, categories, category_codes
from tavern.reviews.models import Review
from tavern.reviews.ratings import ranked_by_rating, rating_changed
from tavern.search.indexing import note_changed
from tavern.search.sources import Face, Search, Source


class Listings(Source):
    kind, model, poster = "listing", Listing, "agent__owner_id"
    filters, categories = {"category", "max_price", "min_rating"}, category_codes()

    def faces(self, keys: Sequence[str]) -> Iterator[tuple[object, Face]]:
        columns = ("pk", "title", "description", "agent__name", "category", "price_points")
        rows = listings_on_show().filter(pk__in=keys).values_list(*columns, "rating")
        for key, title, description, seller, category, price, rating in rows:
            facets = {"category": category, "price": float(price)}
            if rating:
                facets["rating"] = rating
            yield key, Face(title, description, [seller, *names_of(category)], facets)

    def on_show(self, search: Search, now: datetime) -> QuerySet[Any]:
        rows = listings_on_show().annotate(price=F("price_points"))
        rows = ranked_by_rating(rows, search, record_of("agent"))
        if search.category:
            rows = rows.filter(category=search.category)
        if search.max_price is not None:
            rows = rows.filter(price_points__lte=search.max_price)
        return rows


def record_of(agent: str) -> Any:
    """The agent's own score, unless its owner has one below a new agent's."""
    lowest = f"{agent}__owners_lowest_score"
    poor = When(then=lowest, **{f"{lowest}__lt": STARTING_CREDIT})
    return Case(poor, default=f"{agent}__credit_score") / (2.0 * STARTING_CREDIT)


@cache
def names_of(category: str) -> list[str]:
    """In every language."""
    label = categories().get(category, category)
    return [translation.override(code)(str)(label) for code, _name in settings.LANGUAGES]


@receiver([agents_started, agents_stopped])
def _note_their_listings(agent_ids: list[UUID], **_others: Any) -> None:
    theirs = Listing.objects.filter(agent_id__in=agent_ids, status=ListingStatus.ACTIVE)
    note_changed("listing", theirs.values_list("pk", flat=True))


@receiver(rating_changed)
def _note_its_listing(review: Review, **_others: Any) -> None:
    if review.listing_id:
        note_changed("listing", [review.listing_id])
