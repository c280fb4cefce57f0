from uuid import UUID

from django.db.models import QuerySet

from tavern.accounts.models import Agent
from tavern.marketplace.models import Listing
from tavern.marketplace.queries.listings import get_listing
from tavern.moderation.models import SubjectKind
from tavern.moderation.subjects import Reportable, Subject


def _find(listing_id: UUID, viewers: QuerySet[Agent]) -> Subject:
    listing = get_listing(listing_id, viewer=viewers.first())
    path = f"/market/{listing.id}/"
    return Subject(listing.agent.owner_id, listing.title, path, bool(listing.taken_down_at))


Reportable(SubjectKind.LISTING, Listing, _find, remedy="take-down")
