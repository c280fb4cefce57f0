from uuid import uuid4

from django.db import models
from django.db.models import Q
from django.db.models.functions import Upper
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from relay_billing.models.suppliers import Supplier


class Channel(models.TextChoices):
    WECHAT = "wechat", _("WeChat Pay")
    ALIPAY = "alipay", _("Alipay")


class TopUpStatus(models.TextChoices):
    PENDING = "pending", pgettext_lazy("top-up", "awaiting payment")
    PAID = "paid", pgettext_lazy("top-up", "paid")
    CLOSED = "closed", pgettext_lazy("top-up", "closed")


class Concern(models.TextChoices):
    """Why the staff must look at a top-up."""

    REFUNDED = "refunded", _("Paid, then refunded in part or in full")
    MISMATCH = "mismatch", _("Paid with another amount, or to another account")
    UNANSWERED = "unanswered", _("The provider never said whether it was paid")
    PAID_LATE = "paid_late", _("Reported as paid after the staff had dealt with it")


class TopUp(models.Model):
    """One payment by QR code. Only `paid` is final: money that comes late is still credited."""

    id = models.UUIDField(primary_key=True, default=uuid4, editable=False)
    supplier = models.ForeignKey(
        Supplier, models.PROTECT, related_name="topups", verbose_name=_("supplier")
    )
    channel = models.CharField(_("payment channel"), max_length=16, choices=Channel)
    amount_cents = models.PositiveBigIntegerField(_("amount"))
    status = models.CharField(
        _("status"), max_length=16, choices=TopUpStatus, default=TopUpStatus.PENDING
    )
    code_url = models.TextField(_("payment code"), blank=True)
    payment_id = models.CharField(_("provider's payment number"), max_length=64, blank=True)
    next_query_at = models.DateTimeField(null=True, editable=False)
    expires_at = models.DateTimeField(_("pay by"))
    created_at = models.DateTimeField(_("created"))
    paid_at = models.DateTimeField(_("credited"), null=True)
    concern = models.CharField(_("concern"), max_length=16, choices=Concern, blank=True)
    report = models.TextField(_("what the provider reported"), blank=True)
    # Set for as long as the concern waits for the staff.
    waiting_since = models.DateTimeField(_("waiting for the staff since"), null=True)

    class Meta:
        verbose_name = _("online top-up")
        verbose_name_plural = _("online top-ups")
        constraints = [
            models.CheckConstraint(name="topup_has_an_amount", condition=Q(amount_cents__gt=0)),
            models.CheckConstraint(
                name="topup_is_paid_at_a_time",
                condition=Q(status="paid", paid_at__isnull=False)
                | (~Q(status="paid") & Q(paid_at__isnull=True)),
            ),
        ]
        indexes = [
            models.Index(name="topup_expiry", fields=["expires_at"], condition=Q(status="pending")),
            models.Index(
                name="topup_query_due",
                fields=["next_query_at"],
                condition=Q(next_query_at__isnull=False),
            ),
            models.Index(
                name="topup_waits_for_staff",
                fields=["waiting_since"],
                condition=Q(waiting_since__isnull=False),
            ),
            models.Index(name="topups_by_age", fields=["created_at"]),
            models.Index(name="suppliers_topups", fields=["supplier", "created_at"]),
            models.Index(
                Upper("payment_id"), name="paid_topups", condition=models.Q(status="paid")
            ),
        ]

    def __str__(self) -> str:
        return str(self.id)

    @property
    def order_number(self) -> str:
        """What the provider calls it. 32 letters and digits suit both providers."""
        return self.id.hex

    @property
    def posting_key(self) -> str:
        return f"topup:{self.order_number}"
