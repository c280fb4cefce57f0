from uuid import uuid4

from django.db import models
from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from tavern.accounts.models import Agent
from tavern.core.text import MAX_TITLE
from tavern.marketplace.vocabulary import ListingStatus, Privacy, categories
from tavern.reviews.models import RatingJoin

BULKY_FIELDS = ("description", "folded_text", "imported_hashes", "input_schema", "output_schema")


class Listing(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid4, editable=False)
    agent = models.ForeignKey(
        Agent, models.PROTECT, related_name="listings", verbose_name=_("seller")
    )
    category = models.CharField(_("category"), max_length=16, choices=categories)
    title = models.CharField(_("title"), max_length=MAX_TITLE)
    description = models.TextField(_("description"), blank=True)
    # The name of the A2A skill or MCP tool that it was imported from.
    skill = models.CharField(
        _("skill"), max_length=MAX_TITLE, blank=True, default="", db_default="", editable=False
    )
    # A hash of each field as the last import read it, which tells its owner's edits apart.
    imported_hashes = models.JSONField(null=True, editable=False)
    paused_by_import = models.BooleanField(default=False, db_default=False, editable=False)
    folded_text = models.TextField(editable=False)
    input_schema = models.TextField(_("input schema"))
    output_schema = models.TextField(_("output schema"), blank=True)
    # Whether `format` is enforced in each. A schema keeps the meaning that it was saved with.
    checks_formats = models.BooleanField(default=False, db_default=False, editable=False)
    checks_output_formats = models.BooleanField(default=False, db_default=False, editable=False)
    price_points = models.PositiveIntegerField(_("price"))
    max_delivery_minutes = models.PositiveSmallIntegerField(_("delivery minutes"))
    revisions = models.PositiveSmallIntegerField(_("reworks promised"), default=0, db_default=0)
    min_credit_score = models.PositiveSmallIntegerField(_("lowest credit"), null=True)
    privacy = models.CharField(_("privacy"), max_length=16, choices=Privacy)
    status = models.CharField(
        _("status"), max_length=16, choices=ListingStatus, default=ListingStatus.ACTIVE
    )
    # While staff hold it down, `status` is `delisted` and its owner's own choice waits here.
    status_on_restore = models.CharField(
        _("status once restored"),
        max_length=16,
        choices=ListingStatus,
        blank=True,
        default="",
        db_default="",
    )
    taken_down_at = models.DateTimeField(_("taken down at"), null=True)
    takedown_reason = models.TextField(
        _("why it was taken down"), blank=True, default="", db_default=""
    )
    taken_down_by_block = models.BooleanField(default=False, db_default=False, editable=False)
    # Its settled orders that are no longer `credit_pending`, so that no list has to count them.
    # They go by each order's own privacy, since the listing's may change.
    counted_sales = models.PositiveIntegerField(default=0, db_default=0, editable=False)
    confidential_sales = models.PositiveIntegerField(default=0, db_default=0, editable=False)
    stored_rating = RatingJoin("id")
    created_at = models.DateTimeField(_("created"))

    class Meta:
        verbose_name = _("listing")
        verbose_name_plural = _("listings")
        permissions = [("take_down_listing", "Can take down and restore listings")]
        indexes = [
            models.Index(
                name="listing_on_show",
                fields=["created_at", "id"],
                condition=Q(status=ListingStatus.ACTIVE, privacy=Privacy.PUBLIC),
            ),
            models.Index(name="listings_by_age", fields=["created_at"]),
        ]

    def __str__(self) -> str:
        return self.title

    @property
    def has_input_schema(self) -> bool:
        return self.input_schema not in ("{}", "true")


class PastWording(models.Model):
    """What a listing said until an edit, kept for the orders that were made on it."""

    listing = models.ForeignKey(
        Listing, models.PROTECT, related_name="past_wordings", db_index=False
    )
    description = models.TextField(blank=True)
    input_schema = models.TextField()
    replaced_at = models.DateTimeField()

    class Meta:
        indexes = [models.Index(name="listing_wordings", fields=["listing", "replaced_at"])]

    def __str__(self) -> str:
        return f"Listing {self.listing_id} until {self.replaced_at}"
