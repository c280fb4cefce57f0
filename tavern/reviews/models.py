from datetime import datetime
from typing import Any, NamedTuple, Self
from uuid import UUID, uuid4

from django.db import models
from django.db.models import Q
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from tavern.accounts.models import Owner
from tavern.core.text import MAX_NAME, MAX_TITLE
from tavern.reviews import rules

# `happened` is for staff, so a review that holds nothing else is shown to nobody but its author.
SAYS_SOMETHING = Q(rating__isnull=False) | ~Q(comment="")


class Subject(NamedTuple):
    """What has a rating: a listing, an agent or a supplier, or one action of a supplier."""

    id: UUID
    action: str = ""


class ReviewQuerySet(models.QuerySet["Review"]):
    def public(self) -> Self:
        return self.filter(SAYS_SOMETHING, hidden_at=None)

    def rated(self) -> Self:
        """Those that can count, each author's latest first."""
        return self.filter(rating__isnull=False, hidden_at=None).order_by("-created_at", "-id")


class Review(models.Model):
    """What a customer said of one order, in either market."""

    id = models.UUIDField(primary_key=True, default=uuid4, editable=False)
    order_id = models.UUIDField(_("order"), unique=True)
    # The order's. That of a listing may be a secret, so only a booking's is ever made public.
    title = models.CharField(_("title"), max_length=MAX_TITLE)
    author = models.ForeignKey(
        Owner, models.PROTECT, related_name="reviews", db_index=False, verbose_name=_("customer")
    )
    seller_id = models.UUIDField(_("seller"))  # an agent's or a supplier's
    seller_owner = models.ForeignKey(Owner, models.PROTECT, related_name="+", db_index=False)
    # What was sold. An order that came of a demand has neither.
    listing_id = models.UUIDField(_("listing"), null=True)
    action = models.CharField(_("action"), max_length=MAX_NAME, blank=True)
    # The pages on which each side reads it.
    author_path = models.CharField(max_length=200, editable=False)
    seller_path = models.CharField(max_length=200, editable=False)

    rating = models.PositiveSmallIntegerField(_("rating"), null=True)
    comment = models.TextField(_("comment"), blank=True)
    happened = models.BooleanField(_("the booking took place"), null=True)
    created_at = models.DateTimeField(_("created"), db_index=True)
    hidden_at = models.DateTimeField(_("hidden at"), null=True)

    reply = models.TextField(_("reply"), blank=True)
    replied_at = models.DateTimeField(_("replied at"), null=True)
    reply_hidden_at = models.DateTimeField(_("reply hidden at"), null=True)

    objects = ReviewQuerySet.as_manager()

    class Meta:
        verbose_name = pgettext_lazy("by a customer", "review")
        verbose_name_plural = pgettext_lazy("by a customer", "reviews")
        permissions = [("hide_review", "Can hide and restore reviews and replies")]
        constraints = [
            models.CheckConstraint(
                name="rating_is_in_stars",
                condition=Q(rating__range=(rules.MIN_STARS, rules.MAX_STARS)),
            )
        ]
        indexes = [
            models.Index(name="review_of_seller", fields=["seller_id", "created_at", "id"]),
            models.Index(name="review_of_listing", fields=["listing_id", "created_at", "id"]),
            models.Index(name="review_by_author", fields=["author", "seller_id", "created_at"]),
        ]

    def __str__(self) -> str:
        return f"{self.title} ({str(self.id)[:8]})"

    @property
    def is_of_booking(self) -> bool:
        return bool(self.action)

    @property
    def is_hidden(self) -> bool:
        return self.hidden_at is not None

    @property
    def says_something(self) -> bool:
        return self.rating is not None or bool(self.comment)

    @property
    def public_reply(self) -> str:
        return "" if self.reply_hidden_at else self.reply

    @property
    def public_replied_at(self) -> datetime | None:
        return None if self.reply_hidden_at else self.replied_at

    @property
    def subjects(self) -> dict[Subject, Q]:
        """Each rating that it bears on, and which of the seller's reviews do so too."""
        subjects = {Subject(self.seller_id): Q()}
        if self.listing_id:
            subjects[Subject(self.listing_id)] = Q(listing_id=self.listing_id)
        if self.action:
            subjects[Subject(self.seller_id, self.action)] = Q(action=self.action)
        return subjects


class Rating(models.Model):
    """The sum of each author's latest review of a subject, so that no list has to add them up."""

    subject_id = models.UUIDField()
    action = models.CharField(max_length=MAX_NAME, blank=True)
    count = models.PositiveIntegerField(default=0)
    total = models.PositiveBigIntegerField(default=0)
    average = models.FloatField(null=True)
    weighted_average = models.FloatField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(name="one_rating", fields=["subject_id", "action"])]

    def __str__(self) -> str:
        return f"{self.average} from {self.count}"


class RatingJoin(models.ForeignObject):
    """Joins rows to their ratings. PostgreSQL takes thrice as long to sort them by a subquery.

    Like Django's `GenericRelation`, it has no column and is in no migration.
    """

    def __init__(self, *subject: str) -> None:
        """`subject` names the fields that hold a `Subject`'s id and, if it has one, action."""
        super().__init__(
            Rating,
            models.DO_NOTHING,
            from_fields=subject,
            to_fields=["subject_id", "action"][: len(subject)],
            related_name="+",
            null=True,
            blank=True,
            editable=False,
            serialize=False,
        )

    def contribute_to_class(
        self, cls: Any, name: str, private_only: bool = False, **options: Any
    ) -> None:
        super().contribute_to_class(cls, name, private_only=True, **options)
