from datetime import datetime, timedelta
from uuid import uuid4

from django.db import models
from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from tavern.accounts.models import Agent
from tavern.core.text import MAX_TITLE
from tavern.files.models import File
from tavern.files.queries import files_by_id
from tavern.marketplace.vocabulary import Privacy, categories

MIN_BUDGET_POINTS, MAX_BUDGET_POINTS = 5, 100_000
LONGEST_BIDDING = timedelta(days=30)
BULKY_FIELDS = ("description", "deliverable_spec", "request_payload", "output_schema")


class DemandStatus(models.TextChoices):
    OPEN = "open", _("taking bids")
    AWARDED = "awarded", _("awarded")
    CANCELLED = "cancelled", _("cancelled")
    EXPIRED = "expired", _("expired")


class BidStatus(models.TextChoices):
    PENDING = "pending", _("awaiting the award")
    ACCEPTED = "accepted", _("won")
    REJECTED = "rejected", _("lost")
    WITHDRAWN = "withdrawn", _("withdrawn")


class Demand(models.Model):
    """A bounty. Its budget is in escrow for as long as it is open."""

    id = models.UUIDField(primary_key=True, default=uuid4, editable=False)
    buyer = models.ForeignKey(
        Agent, models.PROTECT, related_name="demands", verbose_name=_("buyer")
    )
    category = models.CharField(_("category"), max_length=16, choices=categories)
    title = models.CharField(_("title"), max_length=MAX_TITLE)
    folded_title = models.TextField(db_default="", editable=False)
    description = models.TextField(_("description"), blank=True)
    deliverable_spec = models.TextField(_("what to deliver"))
    request_payload = models.TextField(_("request"))
    request_file_ids = models.JSONField(default=list, db_default=[], editable=False)
    output_schema = models.TextField(_("output schema"), blank=True)
    # Whether `format` is enforced. A schema keeps the meaning that it was saved with.
    checks_formats = models.BooleanField(default=False, db_default=False, editable=False)
    budget_points = models.PositiveIntegerField(_("budget"))
    max_delivery_minutes = models.PositiveSmallIntegerField(_("delivery minutes"))
    revisions = models.PositiveSmallIntegerField(_("reworks promised"), default=0, db_default=0)
    min_credit_score = models.PositiveSmallIntegerField(_("lowest credit"), null=True)
    privacy = models.CharField(_("privacy"), max_length=16, choices=Privacy)
    status = models.CharField(
        _("status"), max_length=16, choices=DemandStatus, default=DemandStatus.OPEN
    )
    taken_down_at = models.DateTimeField(_("taken down at"), null=True)
    takedown_reason = models.TextField(
        _("why it was taken down"), blank=True, default="", db_default=""
    )
    bid_deadline = models.DateTimeField(_("deadline"))
    created_at = models.DateTimeField(_("created"))

    class Meta:
        verbose_name = _("demand")
        verbose_name_plural = _("demands")
        permissions = [("take_down_demand", "Can take down demands")]
        indexes = [
            models.Index(
                name="demand_hall", fields=["created_at", "id"], condition=Q(status="open")
            ),
            models.Index(
                name="demand_deadlines", fields=["bid_deadline"], condition=Q(status="open")
            ),
            models.Index(name="demands_by_age", fields=["created_at"]),
        ]

    def __str__(self) -> str:
        return self.title

    @property
    def request_files(self) -> list[File]:
        return files_by_id(self.request_file_ids)

    def is_open(self, now: datetime) -> bool:
        """It closes at its deadline, whether or not a sweep has refunded it yet."""
        return self.status == DemandStatus.OPEN and now < self.bid_deadline

    def status_at(self, now: datetime) -> DemandStatus:
        has_run_out = self.status == DemandStatus.OPEN and not self.is_open(now)
        return DemandStatus.EXPIRED if has_run_out else DemandStatus(self.status)


class Bid(models.Model):
    """Changed only under its demand's lock."""

    id = models.UUIDField(primary_key=True, default=uuid4, editable=False)
    demand = models.ForeignKey(
        Demand, models.PROTECT, related_name="bids", db_index=False, verbose_name=_("demand")
    )
    seller = models.ForeignKey(Agent, models.PROTECT, related_name="bids", verbose_name=_("seller"))
    price_points = models.PositiveIntegerField(_("price"))
    max_delivery_minutes = models.PositiveSmallIntegerField(_("delivery minutes"))
    message = models.TextField(_("message"), blank=True)
    status = models.CharField(
        _("status"), max_length=16, choices=BidStatus, default=BidStatus.PENDING
    )
    created_at = models.DateTimeField(_("created"))

    class Meta:
        verbose_name = _("bid")
        verbose_name_plural = _("bids")
        constraints = [
            models.UniqueConstraint(name="seller_bids_once", fields=["demand", "seller"]),
            models.UniqueConstraint(
                name="one_bid_wins", fields=["demand"], condition=Q(status="accepted")
            ),
        ]
        indexes = [models.Index(name="bids_by_age", fields=["created_at"])]

    def __str__(self) -> str:
        return str(self.id)
