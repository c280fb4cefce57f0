from datetime import datetime
from functools import cached_property
from typing import Self
from uuid import uuid4

import msgspec
from django.conf import settings
from django.db import models
from django.db.models import F, Q
from django.utils.translation import gettext_lazy as _

from relay_billing import notes
from relay_billing.models.manifests import Manifest
from relay_billing.models.suppliers import Supplier
from relay_billing.rules import states, times
from relay_billing.rules.proposals import ProposalState
from relay_billing.vocabulary import (
    Billing,
    ChangeStatus,
    Mode,
    Status,
)
from tavern.accounts.models import Agent, Owner
from tavern.core.text import MAX_TITLE

BULKY_FIELDS = ("input", "output")
# A list needs no proposals either, and one order may have 8 MB of them.
UNLISTED_FIELDS = (*BULKY_FIELDS, "proposal_state_json")
# A real order that was sent and has ended. It may or may not have been a sale.
HAS_RUN_ITS_COURSE = Q(ended_at__isnull=False, sent_at__isnull=False, test=False, read_only=False)


class OrderQuerySet(models.QuerySet["Order"]):
    def real(self) -> Self:
        """All but test orders, which no limit or figure counts."""
        return self.filter(test=False)


class Order(models.Model):
    """One booking, with its own copy of the terms. Its status changes only in an `OrderEdit`."""

    id = models.UUIDField(primary_key=True, default=uuid4, editable=False)
    version = models.PositiveIntegerField(default=0, editable=False)
    supplier = models.ForeignKey(
        Supplier, models.PROTECT, related_name="orders", db_index=False, verbose_name=_("supplier")
    )
    # A test order that was placed in the back office has none.
    agent = models.ForeignKey(
        Agent,
        models.PROTECT,
        null=True,
        related_name="bookings",
        db_index=False,
        verbose_name=_("agent"),
    )
    user = models.ForeignKey(
        Owner, models.PROTECT, related_name="bookings", db_index=False, verbose_name=_("user")
    )

    # The version that it was ordered from, if that is known.
    manifest = models.ForeignKey(
        Manifest, models.PROTECT, null=True, related_name="+", db_index=False, editable=False
    )
    action = models.CharField(_("action"), max_length=64)
    title = models.CharField(_("title"), max_length=MAX_TITLE)
    mode = models.CharField(_("mode"), max_length=16, choices=Mode)
    read_only = models.BooleanField(_("read-only"))
    billing = models.CharField(_("billing"), max_length=16, choices=Billing)
    changeable = models.BooleanField(_("changeable"), default=False, db_default=False)
    life_seconds = models.PositiveIntegerField(editable=False)
    input = models.TextField(_("input"))
    # Placed by the supplier's own people, to try its endpoint. It counts for nothing.
    test = models.BooleanField(_("test order"), default=False, db_default=False)

    status = models.CharField(_("status"), max_length=24, choices=Status)
    output = models.TextField(_("output"), blank=True)
    error_code = models.CharField(_("error code"), max_length=64, blank=True)
    error_message = models.TextField(_("error"), blank=True)
    proposal_state_json = models.TextField(default="{}", editable=False, db_column="board_json")
    latest_change = models.ForeignKey(
        "Change", models.PROTECT, null=True, related_name="+", db_index=False, editable=False
    )

    # Having this is what confirmed means. It stays on an order that has ended.
    starts_at = models.DateTimeField(_("starts at"), null=True)
    # The last time that it was confirmed for, which stays even if its supplier takes that back.
    booked_for = models.DateTimeField(null=True, editable=False)
    # An answer that was asked for before this knows nothing of the present time and output.
    details_at = models.DateTimeField(null=True, editable=False)
    # The deadline to go back to, should the order lose its time.
    unconfirmed_expires_at = models.DateTimeField(null=True, editable=False)
    # The call that polls the order. It supersedes any other.
    poll_id = models.UUIDField(null=True, editable=False)

    # The amount first given, the amount that the fee is on, and what counts toward the grant's day.
    amount_cents = models.PositiveBigIntegerField(_("amount"), null=True)
    deal_cents = models.PositiveBigIntegerField(_("deal price"), null=True)
    spend_cents = models.PositiveBigIntegerField(default=0, editable=False)
    rate_bp = models.PositiveIntegerField(_("rate"))
    fee_cents = models.PositiveBigIntegerField(_("fee"))
    charged_cents = models.PositiveBigIntegerField(_("charged"), default=0)
    refunded_cents = models.PositiveBigIntegerField(_("refunded fee"), default=0)

    # How `action.invoke` went. With no `answer_ms` the order is no part of the quality figures.
    answer_ms = models.PositiveIntegerField(_("first answer (ms)"), null=True)
    timed_out = models.BooleanField(_("timed out"), default=False)
    neglected = models.BooleanField(_("left to expire"), default=False)
    missed = models.BooleanField(_("missed by its user"), default=False, db_default=False)
    # It ended with proposals, of which its user had never chosen one.
    unchosen = models.BooleanField(default=False, db_default=False, editable=False)

    created_at = models.DateTimeField(_("created"))
    sent_at = models.DateTimeField(_("sent at"), null=True)
    ended_at = models.DateTimeField(null=True, editable=False)
    # Set when the hold is captured, also for a fee of 0.
    charged_at = models.DateTimeField(_("charged at"), null=True)
    dispute_by = models.DateTimeField(_("disputable until"), null=True)
    expires_at = models.DateTimeField(_("deadline"))
    # When time alone next changes the order.
    wake_at = models.DateTimeField(null=True, editable=False)
    # When its user is reminded of it or, if it has ended, asked whether it took place.
    remind_at = models.DateTimeField(null=True, editable=False)
    asked_at = models.DateTimeField(null=True, editable=False)
    # Its user's account is closed: since when it has waited to be erased, and when it first was.
    erase_at = models.DateTimeField(null=True, editable=False)
    erased_at = models.DateTimeField(_("erased when its user left"), null=True, editable=False)

    objects = OrderQuerySet.as_manager()

    class Meta:
        verbose_name = _("supplier order")
        verbose_name_plural = _("supplier orders")
        permissions = [("reconcile_order", "Can reconcile an order whose result is unknown")]
        constraints = [
            models.CheckConstraint(
                name="refunds_stay_within_the_charge",
                condition=Q(refunded_cents__lte=F("charged_cents")),
            )
        ]
        indexes = [
            models.Index(name="booking_of_agent", fields=["agent", "created_at", "id"]),
            models.Index(name="booking_of_user", fields=["user", "created_at", "id"]),
            models.Index(name="booking_of_supplier", fields=["supplier", "created_at", "id"]),
            models.Index(name="booking_status", fields=["status", "supplier", "user"]),
            models.Index(name="booking_sent", fields=["supplier", "sent_at"]),
            models.Index(name="booking_disputable", fields=["supplier", "dispute_by"]),
            models.Index(name="booking_charged", fields=["supplier", "charged_at"]),
            models.Index(
                name="booking_ended", fields=["supplier", "ended_at"], condition=HAS_RUN_ITS_COURSE
            ),
            models.Index(
                name="booking_asked",
                fields=["user", "asked_at"],
                condition=Q(asked_at__isnull=False),
            ),
            models.Index(
                name="booking_wakes", fields=["wake_at"], condition=Q(wake_at__isnull=False)
            ),
            models.Index(
                name="booking_reminds", fields=["remind_at"], condition=Q(remind_at__isnull=False)
            ),
            models.Index(
                name="booking_to_erase", fields=["erase_at"], condition=Q(erase_at__isnull=False)
            ),
            models.Index(name="bookings_by_age", fields=["created_at"]),
            models.Index(
                name="suppliers_test_orders",
                fields=["supplier", "created_at"],
                condition=models.Q(test=True),
            ),
        ]

    def __str__(self) -> str:
        return f"{self.title} ({str(self.id)[:8]})"

    @cached_property
    def proposal_state(self) -> ProposalState:
        return self.stored_proposal_state()

    def stored_proposal_state(self) -> ProposalState:
        return msgspec.json.decode(self.proposal_state_json, type=ProposalState)

    def next_poll_at(self, now: datetime) -> datetime:
        interval = settings.RELAY_POLL_INTERVAL
        return times.next_poll_at(
            created_at=self.created_at, starts_at=self.starts_at, interval=interval, now=now
        )

    def note_new_words(self, now: datetime) -> None:
        """What is written about a closed account's order is erased in its turn."""
        if self.erase_at or self.erased_at:
            self.erase_at = now

    @property
    def is_open(self) -> bool:
        return self.status in states.OPEN

    @property
    def is_confirmed(self) -> bool:
        return self.is_open and self.starts_at is not None

    @property
    def fell_through(self) -> bool:
        """It was confirmed, and then failed, expired or was cancelled. So it cost no fee."""
        return self.booked_for is not None and not self.is_open and self.status != Status.COMPLETED

    @property
    def awaits_confirming(self) -> bool:
        """For wording alone: the desk takes every order, so only a time means that a person has."""
        is_taken = self.status in (Status.ACCEPTED, Status.SELECTED)
        return is_taken and self.starts_at is None and self.supplier.has_desk

    @property
    def can_be_changed(self) -> bool:
        is_booked = Status.ACCEPTED if self.mode == Mode.ASYNC else Status.SELECTED
        return self.changeable and self.status == is_booked

    @property
    def pending_change(self) -> "Change | None":
        change = self.latest_change
        return change if change and change.settled_at is None else None

    @property
    def has_change_to_confirm(self) -> bool:
        return self.pending_change is not None and self.pending_change.sent_at is None

    @property
    def is_repriced(self) -> bool:
        """Whether choosing a proposal moves the fee."""
        return self.billing == Billing.ON_COMPLETE and self.amount_cents is not None

    @property
    def refundable_cents(self) -> int:
        return self.charged_cents - self.refunded_cents

    @property
    def user_ref(self) -> str:
        return self.supplier.ref_of(self.user_id)

    @property
    def note(self) -> str:
        """What the supplier is told of an order that it was never sent."""
        return notes.NOT_SENT[self.error_code] if self.status == Status.NOT_SENT else ""


class Change(models.Model):
    """A request for another input to a booking. Written under its order's lock."""

    id = models.UUIDField(primary_key=True, default=uuid4, editable=False)
    order = models.ForeignKey(Order, models.PROTECT, related_name="changes")
    input = models.TextField()
    was_input = models.TextField()
    by_owner = models.BooleanField()
    status = models.CharField(max_length=24, choices=ChangeStatus)
    error_code = models.CharField(max_length=64, blank=True)
    error_message = models.TextField(blank=True)
    created_at = models.DateTimeField()
    sent_at = models.DateTimeField(null=True)
    settled_at = models.DateTimeField(null=True)
    # When it is refused, unless its owner has confirmed it or its supplier has settled it.
    expires_at = models.DateTimeField()

    class Meta:
        indexes = [
            models.Index(
                name="change_to_confirm",
                fields=["expires_at"],
                condition=Q(status=ChangeStatus.AWAITING_CONFIRMATION),
            )
        ]

    def __str__(self) -> str:
        return str(self.id)[:8]

    def overdue_code(self, now: datetime) -> str:
        """Why it is refused, if its time has run out."""
        if self.settled_at or now < self.expires_at:
            return ""
        return "no_answer" if self.sent_at else "not_confirmed"


class OrderEvent(models.Model):
    """One line of an order's timeline. A trigger refuses all but erasing its words."""

    order = models.ForeignKey(Order, models.PROTECT, related_name="events")
    type = models.CharField(_("event"), max_length=32)
    at = models.DateTimeField(_("time"))
    data = models.JSONField(_("data"))
    # Which of the supplier's people caused it, if one did. Its user is never shown this.
    by = models.ForeignKey(Owner, models.PROTECT, null=True, related_name="+", db_index=False)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.type
