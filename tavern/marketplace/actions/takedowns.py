"""Staff taking listings off the market, and putting them back. Orders in escrow run on."""

from datetime import datetime

from django.db import transaction
from django.db.models import F, QuerySet

from tavern.core.db.locks import locked
from tavern.marketplace import notices
from tavern.marketplace.models import Listing
from tavern.marketplace.vocabulary import ListingStatus
from tavern.moderation.actions import uphold_reports
from tavern.moderation.models import SubjectKind
from tavern.search.indexing import note_changed


@transaction.atomic
def take_down_listings(
    listings: QuerySet[Listing], *, reason: str, now: datetime, by_block: bool = False
) -> list[Listing]:
    """Return those that it changed. A block tells the owner and closes the reports itself.

    One that only a block holds down can be taken down in its own right, to outlast the block.
    """
    taken = [
        each
        for each in _lock(listings)
        if not each.taken_down_at or (each.taken_down_by_block and not by_block)
    ]
    ids = [each.id for each in taken]
    rows = Listing.objects.filter(id__in=ids)
    rows.filter(taken_down_at=None).update(status_on_restore=F("status"))
    rows.update(
        status=ListingStatus.DELISTED,
        taken_down_at=now,
        takedown_reason=reason,
        taken_down_by_block=by_block,
    )
    note_changed("listing", ids)
    if not by_block:
        notices.tell_of_listings(taken, is_down=True, reason=reason, now=now)
        uphold_reports(SubjectKind.LISTING, ids, now=now)
    return taken


@transaction.atomic
def restore_listings(
    listings: QuerySet[Listing], *, reason: str, now: datetime, by_block: bool = False
) -> list[Listing]:
    """Return those that it changed. A blocked owner's stay down until the block is lifted."""
    restored = [
        each
        for each in _lock(listings)
        if each.taken_down_at and each.taken_down_by_block == by_block
    ]
    ids = [each.id for each in restored]
    rows = Listing.objects.filter(id__in=ids)
    if not by_block:
        rows.exclude(agent__owner__blocked_at=None).update(taken_down_by_block=True)
    rows.filter(taken_down_by_block=by_block).update(
        status=F("status_on_restore"),
        status_on_restore="",
        taken_down_at=None,
        takedown_reason="",
        taken_down_by_block=False,
    )
    note_changed("listing", ids)
    if not by_block:
        notices.tell_of_listings(restored, is_down=False, reason=reason, now=now)
    return restored


def _lock(listings: QuerySet[Listing]) -> QuerySet[Listing]:
    light = listings.select_related("agent").only(
        "title", "taken_down_at", "taken_down_by_block", "agent__owner"
    )
    return locked(light).order_by("id")
