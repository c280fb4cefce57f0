from uuid import UUID

from django.db.models import QuerySet

from tavern.accounts.models import Agent
from tavern.core.errors import ApiError
from tavern.moderation.models import SubjectKind
from tavern.moderation.subjects import REPORTABLE, Reportable, Subject
from tavern.reviews.errors import ReviewNotFound
from tavern.reviews.models import Review
from tavern.reviews.queries import get_review


def _find(review_id: UUID, viewers: QuerySet[Agent]) -> Subject:
    """It is public where its seller is, and goes by the seller's name: its own may be a secret."""
    review = get_review(review_id)
    kind = SubjectKind.SUPPLIER if review.is_of_booking else SubjectKind.AGENT
    try:
        seller = REPORTABLE[kind].find(review.seller_id, viewers)
    except ApiError:
        raise ReviewNotFound from None
    title = f"{seller.title} · {review.rating or '–'} ★"
    return Subject(review.author_id, title, f"{seller.path}#reviews")


Reportable(SubjectKind.REVIEW, Review, _find, remedy="hide")
