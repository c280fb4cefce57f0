from datetime import datetime

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet

from tavern.accounts.actions.locks import lock_active_owner
from tavern.accounts.models import Owner
from tavern.core.db.locks import lock_name, locked
from tavern.core.errors import ApiError
from tavern.feedback.models import Feedback


class FeedbackBoxFull(ApiError):
    status, code = 503, "FEEDBACK_BOX_FULL"
    message = "The feedback box is full until staff read it. Please try again later."


@transaction.atomic
def post_feedback(
    *,
    author: Owner | None,
    category: str,
    content: str,
    now: datetime,
    contact: str = "",
    website: str = "",
) -> None:
    """Keep the feedback, unless `website` is filled in: only a bot does that."""
    if website:
        return
    if author:
        lock_active_owner(author.id)
    lock_name("feedback")
    if Feedback.objects.filter(read_at=None).count() >= settings.TAVERN_FEEDBACK_CAP:
        raise FeedbackBoxFull
    Feedback.objects.create(
        author=author, category=category, content=content, contact=contact, created_at=now
    )


@transaction.atomic
def mark_read(feedback: QuerySet[Feedback], *, now: datetime) -> list[Feedback]:
    """Return those that were unread."""
    unread = list(locked(feedback.filter(read_at=None)).order_by("id"))
    Feedback.objects.filter(id__in=[each.id for each in unread]).update(read_at=now)
    return unread
