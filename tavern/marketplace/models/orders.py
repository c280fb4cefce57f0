from datetime import datetime
from uuid import UUID, uuid4

from django.db import models
from django.db.models import F, Q
from django.utils.functional import cached_property
from django.utils.translation import gettext_lazy as _

from tavern.accounts.models import Agent, Owner
from tavern.core.outbound.addresses import MAX_URL
from tavern.core.text import MAX_TITLE
from tavern.files.models import File
from tavern.files.queries import files_by_id
from tavern.marketplace import rules
from tavern.marketplace.models.listings import Listing
from tavern.marketplace.vocabulary import (
    Channel,
    Failure,
    Privacy,
    Resolution,
    Role,
    Status,
    categories,
)

# Up to 1 MiB each, so they are read only where they are needed.
BULKY_FIELDS = ("request_payload", "output_schema")


class Order(models.Model):
    """One purchase, with its own copy of the terms. Its status changes only in an `OrderEdit`."""

    id = models.UUIDField(primary_key=True, default=uuid4, editable=False)
    buyer = models.ForeignKey(
        Agent, models.PROTECT, related_name="purchases", db_index=False, verbose_name=_("buyer")
    )
    seller = models.ForeignKey(
        Agent, models.PROTECT, related_name="sales", db_index=False, verbose_name=_("seller")
    )
    listing = models.ForeignKey(
        Listing,
        models.PROTECT,
        null=True,
        related_name="orders",
        db_index=False,
        verbose_name=_("listing"),
    )
    demand_id = models.UUIDField(_("demand"), null=True)

    title = models.CharField(_("title"), max_length=MAX_TITLE)
    category = models.CharField(_("category"), max_length=16, choices=categories)
    privacy = models.CharField(_("privacy"), max_length=16, choices=Privacy)
    price_points = models.PositiveIntegerField(_("price"), null=True)
    fee_rate_bp = models.PositiveSmallIntegerField(db_default=500, editable=False)
    max_delivery_minutes = models.PositiveSmallIntegerField(_("delivery minutes"))
    # A failed rework lowers this to `revision`, so that none is left.
    revisions = models.PositiveSmallIntegerField(_("reworks promised"), default=0, db_default=0)
    output_schema = models.TextField(_("output schema"), blank=True)
    # Whether `format` is enforced. A schema keeps the meaning that it was saved with.
    checks_formats = models.BooleanField(default=False, db_default=False, editable=False)
    # Queue or endpoint is fixed when the order is first escrowed; which endpoint, each time it is.
    channel = models.CharField(_("channel"), max_length=16, choices=Channel, blank=True)
    endpoint_url = models.CharField(_("endpoint"), max_length=MAX_URL, blank=True)

    status = models.CharField(_("status"), max_length=16, choices=Status)
    awaiting_seller = models.BooleanField(_("awaiting the seller's agreement"), default=False)
    failure_reason = models.CharField(_("failure"), max_length=24, choices=Failure, blank=True)
    # When the platform acts if nobody else has. A final order keeps its last deadline.
    due_at = models.DateTimeField(_("deadline"))
    # Set when the order ends or a rework fails, and cleared once the credit scores have that.
    credit_pending = models.BooleanField(default=False, editable=False)

    revision = models.PositiveSmallIntegerField(_("reworks asked for"), default=0, db_default=0)
    revision_note = models.TextField(_("what to rework"), blank=True, db_default="")
    rework_failed = models.BooleanField(default=False, db_default=False, editable=False)
    # The refund that each side last named.
    buyer_figure = models.PositiveIntegerField(null=True, editable=False)
    seller_figure = models.PositiveIntegerField(null=True, editable=False)
    ended_by_agreement = models.BooleanField(default=False, db_default=False, editable=False)
    refunded_points = models.PositiveIntegerField(_("refunded"), default=0, db_default=0)
    decide_by = models.DateTimeField(_("to be decided by"), null=True)
    # When the platform next looks at its dispute: to warn of `decide_by`, and then at that time.
    dispute_due_at = models.DateTimeField(null=True, editable=False)

    request_payload = models.TextField(_("request"))
    request_hash = models.CharField(_("request hash"), max_length=64)
    delivery_hash = models.CharField(_("delivery hash"), max_length=64, blank=True)
    # Kept on the row, so that an order without files never asks for them.
    request_file_ids = models.JSONField(default=list, db_default=[], editable=False)
    delivery_file_ids = models.JSONField(default=list, db_default=[], editable=False)
    has_files = models.BooleanField(default=False, db_default=False, editable=False)  # or ever had
    relay_request_hash = models.CharField(_("hash of bytes sent"), max_length=64, blank=True)
    relay_response_hash = models.CharField(_("hash of bytes received"), max_length=64, blank=True)
    event_count = models.PositiveIntegerField(default=0, editable=False)
    last_event_hash = models.CharField(max_length=64, blank=True, editable=False)
    commitment_salt = models.CharField(max_length=64, blank=True, editable=False)
    commitment_version = models.PositiveSmallIntegerField(default=1, db_default=1, editable=False)
    commitment_hash = models.CharField(_("commitment"), max_length=64, blank=True)

    created_at = models.DateTimeField(_("created"))
    deliver_by = models.DateTimeField(_("promised by"), null=True)
    delivered_at = models.DateTimeField(_("delivered at"), null=True)
    confirmed_at = models.DateTimeField(_("confirmed at"), null=True)
    settled_at = models.DateTimeField(_("settled at"), null=True)
    ended_at = models.DateTimeField(null=True, editable=False)

    class Meta:
        verbose_name = _("order")
        verbose_name_plural = _("orders")
        constraints = [
            models.CheckConstraint(name="order_has_two_parties", condition=~Q(buyer=F("seller"))),
            models.CheckConstraint(
                name="order_has_one_origin",
                condition=Q(listing__isnull=True, demand_id__isnull=False)
                | Q(listing__isnull=False, demand_id__isnull=True),
            ),
            models.CheckConstraint(
                name="order_in_escrow_has_price",
                condition=Q(price_points__isnull=False)
                | Q(status__in=[Status.NEGOTIATING, Status.FAILED]),
            ),
            models.CheckConstraint(
                name="order_refunds_its_price_at_most",
                condition=Q(refunded_points__lte=F("price_points")) | Q(refunded_points=0),
            ),
            models.UniqueConstraint(
                name="demand_is_awarded_once",
                fields=["demand_id"],
                condition=Q(demand_id__isnull=False),
            ),
        ]
        indexes = [
            models.Index(name="order_purchases", fields=["buyer", "created_at", "id"]),
            models.Index(name="order_sales", fields=["seller", "created_at", "id"]),
            models.Index(name="order_queue", fields=["seller", "status", "created_at"]),
            models.Index(name="order_buyer_status", fields=["buyer", "status"]),
            models.Index(name="order_listing_status", fields=["listing", "status"]),
            models.Index(name="order_deadlines", fields=["status", "due_at"]),
            models.Index(
                name="order_dispute_deadlines",
                fields=["dispute_due_at"],
                condition=Q(dispute_due_at__isnull=False),
            ),
            models.Index(
                name="order_feed", fields=["settled_at"], condition=Q(settled_at__isnull=False)
            ),
            # Without it, a feed with few confidential sales would read past all the others.
            models.Index(
                name="order_confidential_feed",
                fields=["settled_at"],
                condition=Q(settled_at__isnull=False, privacy=Privacy.CONFIDENTIAL),
            ),
            models.Index(
                name="order_credit_pending", fields=["created_at"], condition=Q(credit_pending=True)
            ),
            models.Index(
                name="order_uncounted",
                fields=["listing", "status"],
                condition=Q(credit_pending=True),
            ),
            models.Index(name="orders_by_age", fields=["created_at"]),
        ]

    def __str__(self) -> str:
        return f"{self.title} ({str(self.id)[:8]})"

    @property
    def is_final(self) -> bool:
        return self.status in rules.FINAL

    @property
    def is_in_rework(self) -> bool:
        return self.revision > 0 and self.status in rules.UNDELIVERED

    @property
    def revisions_left(self) -> int:
        return self.revisions - self.revision

    @property
    def is_split(self) -> bool:
        return self.status == Status.SETTLED and self.refunded_points > 0

    @property
    def paid_points(self) -> int:
        """What the buyer has paid for good, the fee included."""
        is_paid = self.status == Status.SETTLED
        return (self.price_points or 0) - self.refunded_points if is_paid else 0

    @property
    def settlement(self) -> dict[str, int | None]:
        return {Role.BUYER: self.buyer_figure, Role.SELLER: self.seller_figure}

    @cached_property
    def delivery_payload(self) -> str:
        """That of the delivery which `delivered_at` and `delivery_hash` describe, or ""."""
        if self.delivered_at is None:
            return ""
        return self.deliveries.filter(delivered_at=self.delivered_at).latest("revision").payload

    @property
    def request_files(self) -> list[File]:
        return files_by_id(self.request_file_ids)

    @property
    def delivery_files(self) -> list[File]:
        return files_by_id(self.delivery_file_ids)

    def role_of(self, agent_id: UUID) -> Role | None:
        return {self.buyer_id: Role.BUYER, self.seller_id: Role.SELLER}.get(agent_id)

    def cancellation_by(self, role: Role, now: datetime) -> Failure | None:
        return rules.cancellation(
            status=self.status,
            role=role,
            awaiting_seller=self.awaiting_seller,
            is_rework=self.revision > 0,
            deliver_by=self.deliver_by,
            now=now,
        )


class SellerCall(models.Model):
    """The outbox's row for a call to a seller. It lasts until the seller's work has ended."""

    order = models.OneToOneField(Order, models.PROTECT, primary_key=True)
    seller = models.ForeignKey(Agent, models.PROTECT, db_index=False)
    # A worker that outlived its lease must not take the next rework's call for its own.
    revision = models.PositiveSmallIntegerField(default=0, db_default=0)
    challenge = models.CharField(max_length=64, blank=True)
    # While a worker is calling this is the end of its lease, so a crash makes it due again.
    due_at = models.DateTimeField(db_index=True)
    # What the seller's protocol needs to ask after work that it has begun: see `delivery.a2a`.
    task = models.JSONField(null=True)
    # The task's latest question, by its place among the order's events, until it is answered.
    question_seq = models.PositiveIntegerField(null=True)
    awaits_buyer = models.BooleanField(default=False, db_default=False)  # and so is not leased

    class Meta:
        indexes = [models.Index(name="relay_call_turn", fields=["seller", "due_at"])]

    def __str__(self) -> str:
        return f"Call for order {self.order_id}"


class Dispute(models.Model):
    order = models.OneToOneField(Order, models.PROTECT, primary_key=True, verbose_name=_("order"))
    reason = models.TextField(_("the buyer's reason"), blank=True)
    resolution = models.CharField(_("resolution"), max_length=16, choices=Resolution, blank=True)
    note = models.TextField(_("note"), blank=True)
    resolved_by = models.ForeignKey(Owner, models.PROTECT, null=True, verbose_name=_("resolved by"))
    resolved_at = models.DateTimeField(_("resolved at"), null=True)
    # What its deadline did: it halved the price, or it could not and left the dispute to staff.
    halved = models.BooleanField(default=False, db_default=False, editable=False)
    overdue = models.BooleanField(_("overdue"), default=False, db_default=False, editable=False)
    created_at = models.DateTimeField(_("created"), db_index=True)

    class Meta:
        verbose_name = _("dispute")
        verbose_name_plural = _("disputes")
        permissions = [("rule_dispute", "Can rule on any points dispute")]
        indexes = [
            models.Index(name="dispute_halved", fields=["resolved_at"], condition=Q(halved=True)),
            models.Index(
                name="disputes_open_first", fields=["resolution", "-overdue", "created_at"]
            ),
        ]

    def __str__(self) -> str:
        return str(self.order)
