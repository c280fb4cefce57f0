"""Writing, answering, hiding and erasing reviews.

Locks are taken in this order: the author, the seller's ratings, a review.
"""

from datetime import datetime
from uuid import UUID

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from tavern.accounts.addresses import counted_with
from tavern.accounts.models import Owner
from tavern.core.db.locks import locked
from tavern.core.errors import InvalidBody
from tavern.core.text import visible
from tavern.moderation.actions import uphold_reports
from tavern.moderation.models import SubjectKind
from tavern.notices.actions import notify, notify_once_each
from tavern.reviews import errors, notices
from tavern.reviews.models import SAYS_SOMETHING, Review
from tavern.reviews.ratings import recounting


@transaction.atomic
def add_review(review: Review, *, obstacle: str) -> Review:
    """Save a new review, unless its market has named an `obstacle`."""
    if not visible(review.comment):
        review.comment = ""
    if not review.says_something and review.happened is None:
        raise InvalidBody.at(code="required", message=_("A review cannot be empty."))
    # Closing the account erases its comments, so it must not miss one that is on its way.
    author = locked(Owner.objects.all()).get(id=review.author_id)
    with recounting(review):
        if Review.objects.filter(order_id=review.order_id).exists():
            raise errors.ReviewExists
        if obstacle or not author.is_active:
            raise errors.NotReviewable(obstacle or _("The customer’s account is closed."))
        if review.rating and _has_rated_as_another(author, review.seller_id):
            raise errors.NotReviewable(
                _("Another account with this email address has rated this seller already.")
            )
        review.save(force_insert=True)
    return review


def _has_rated_as_another(author: Owner, seller_id: UUID) -> bool:
    """Ratings count each account once, so a person's other accounts give no stars."""
    rated = Review.objects.filter(seller_id=seller_id, rating__isnull=False)
    return not rated.filter(author=author).exists() and (
        rated.filter(author__in=counted_with(author)).exists()
    )


@transaction.atomic
def add_reply(*, review_id: UUID, body: str, now: datetime) -> Review:
    review = locked(Review.objects.public()).filter(id=review_id).first()
    if review is None:
        raise errors.ReviewNotFound
    if review.replied_at:
        raise errors.ReplyExists
    review.reply, review.replied_at = body, now
    review.save(update_fields=["reply", "replied_at"])
    notify(review.author_id, notices.REPLIED, path=review.author_path, now=now, title=review.title)
    return review


@transaction.atomic
def set_reviews_hidden(
    reviews: QuerySet[Review], *, hidden: bool, reason: str, now: datetime
) -> list[Review]:
    """Return those that it changed. While one is hidden, its author's review before it counts."""
    changed = []
    for review in reviews.filter(SAYS_SOMETHING if hidden else Q()).order_by("seller_id", "id"):
        with recounting(review):
            row = Review.objects.filter(id=review.id, hidden_at__isnull=hidden)
            if row.update(hidden_at=now if hidden else None):
                changed.append(review)
    notify_once_each(
        [(each.author_id, each.title, each.author_path) for each in changed],
        notices.REVIEW_HIDDEN if hidden else notices.REVIEW_RESTORED,
        notices.REVIEWS_HIDDEN if hidden else notices.REVIEWS_RESTORED,
        list_path="/console/notices/",
        now=now,
        quote=reason,
    )
    if hidden:
        uphold_reports(SubjectKind.REVIEW, [each.id for each in changed], now=now)
    return changed


@transaction.atomic
def set_reply_hidden(review: Review, *, hidden: bool, reason: str, now: datetime) -> None:
    """The review stays, or a seller could be rid of a bad one by answering it with abuse."""
    if Review.objects.filter(id=review.id, reply_hidden_at__isnull=hidden).update(
        reply_hidden_at=now if hidden else None
    ):
        kind = notices.REPLY_HIDDEN if hidden else notices.REPLY_RESTORED
        path = review.seller_path
        notify(review.seller_owner_id, kind, path=path, now=now, title=review.title, quote=reason)


def erase_comments(author: Owner) -> None:
    """The stars stay, as they are the seller's record and name nobody."""
    author.reviews.exclude(comment="").update(comment="")
