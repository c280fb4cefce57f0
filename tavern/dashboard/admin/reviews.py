"""Customers' reviews, which link to the orders of both markets."""

from datetime import datetime
from typing import Any

from django.contrib import admin
from django.db.models import OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html
from django.utils.text import Truncator
from django.utils.translation import gettext_lazy as _

from relay_billing.models import Supplier
from tavern.accounts.models import Agent, Owner
from tavern.core.admin.display import badge
from tavern.core.admin.forms import BulkForm, StaffForm
from tavern.core.admin.records import RecordAdmin
from tavern.core.admin.texts import FactField, reason_field
from tavern.core.staff import Readers
from tavern.moderation.filters import ModerationFilter
from tavern.reviews.actions import set_reply_hidden, set_reviews_hidden
from tavern.reviews.models import SAYS_SOMETHING, Review

EXCERPT = 60


class _Moderation(StaffForm):
    permission = "reviews.hide_review"

    reason = reason_field(Readers.AUTHOR)


class HideReview(_Moderation, BulkForm):
    slug, is_drastic = "hide", True
    eligible, stamps = SAYS_SOMETHING & Q(hidden_at=None), "hidden_at"
    title = _("Hide this review")
    consequence = _("It leaves the public pages with its reply, and the ratings are corrected.")

    def perform_many(self, rows: QuerySet[Review], *, now: datetime) -> list[Review]:
        return set_reviews_hidden(rows, hidden=True, reason=self.cleaned_data["reason"], now=now)


class RestoreReview(_Moderation, BulkForm):
    slug, field_order = "restore", ["since"]
    eligible, undoes = ~Q(hidden_at=None), "hidden_at"
    title = _("Restore this review")
    consequence = _("It is public again, and the ratings are corrected.")

    since = FactField(_("Hidden since"))

    def perform_many(self, rows: QuerySet[Review], *, now: datetime) -> list[Review]:
        return set_reviews_hidden(rows, hidden=False, reason=self.cleaned_data["reason"], now=now)


class HideReply(_Moderation):
    slug, is_occasional = "hide-reply", True
    title = _("Hide only the reply")
    consequence = _("The review and the ratings stay as they are. No other reply can be written.")

    @staticmethod
    def applies_to(row: Review) -> bool:
        return bool(row.public_reply)

    def perform(self, row: Review, *, by: Owner, now: datetime) -> None:
        set_reply_hidden(row, hidden=True, reason=self.cleaned_data["reason"], now=now)


class RestoreReply(_Moderation):
    slug, is_occasional, field_order = "restore-reply", True, ["since"]
    title = _("Restore the reply")
    consequence = _("It is shown again wherever the review is.")

    since = FactField(_("Hidden since"))

    @staticmethod
    def applies_to(row: Review) -> bool:
        return row.reply_hidden_at is not None

    def prepare(self, row: Review) -> None:
        self.initial["since"] = row.reply_hidden_at

    def perform(self, row: Review, *, by: Owner, now: datetime) -> None:
        set_reply_hidden(row, hidden=False, reason=self.cleaned_data["reason"], now=now)


class ReviewModerationFilter(ModerationFilter):
    down_since = "hidden_at"


class RatingFilter(admin.AllValuesFieldListFilter):
    """Offers every rating, without reading the reviews to learn which have been given."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.lookup_choices = [1, 2, 3, 4, 5, None]  # type: ignore[assignment]


@admin.register(Review)
class ReviewAdmin(RecordAdmin):
    icon = "star"
    staff_forms = [HideReview, RestoreReview, HideReply, RestoreReply]
    story_template = "admin/timeline.html"
    list_display = ["title", "seller", "rating", "excerpt", "state", "created_at"]
    list_filter = [ReviewModerationFilter, ("rating", RatingFilter), "happened"]
    link_filters = ("hidden_at",)
    search_fields = [
        "comment",
        "reply",
        "title",
        "seller_name",
        "author__email",
        "^id",
        "^order_id",
    ]
    ordering = ["-created_at", "-id"]
    fields = readonly_fields = ["id", "state", "order", "seller", "author", "rating", "happened"]

    def story(self, row: Review) -> dict[str, Any]:
        moments: list[dict[str, Any]] = [
            {"title": _("The customer’s review"), "at": row.created_at, "words": row.comment},
            {"title": _("The seller’s reply"), "at": row.replied_at, "words": row.reply},
        ]
        return {"moments": [each for each in moments if each["at"]]}

    def get_queryset(self, request: HttpRequest) -> QuerySet[Review]:
        names = (
            Subquery(sellers.filter(id=OuterRef("seller_id")).values("name"))
            for sellers in (Agent.objects.all(), Supplier.objects.all())
        )
        return Review.objects.annotate(seller_name=Coalesce(*names))

    @admin.display(description=_("seller"))
    def seller(self, review: Review) -> str:
        return str(vars(review)["seller_name"])

    @admin.display(description=_("order"))
    def order(self, review: Review) -> str:
        market = "relay_billing" if review.is_of_booking else "marketplace"
        url = reverse(f"admin:{market}_order_change", args=[review.order_id])
        return format_html('<a class="text-link" href="{}">{}</a>', url, review.title)

    @admin.display(description=_("comment"))
    def excerpt(self, review: Review) -> str:
        return Truncator(review.comment).chars(EXCERPT)

    @admin.display(description=_("status"), ordering="hidden_at")
    def state(self, review: Review) -> str:
        if review.hidden_at:
            return badge(_("hidden by staff"), "bad")
        if not review.says_something:
            return badge(_("for staff only"))
        if review.reply_hidden_at:
            return badge(_("its reply is hidden"), "busy")
        return badge(_("on show"), "good")
