from uuid import uuid4

from django.db import models
from django.utils.translation import gettext_lazy as _

from relay_billing.models.orders import Order
from relay_billing.models.suppliers import Supplier
from relay_billing.vocabulary import (
    DisputeStatus,
)


class Dispute(models.Model):
    """A supplier's objection to a fee. Changed under its order's lock."""

    id = models.UUIDField(primary_key=True, default=uuid4, editable=False)
    order = models.OneToOneField(Order, models.PROTECT, verbose_name=_("order"))
    supplier = models.ForeignKey(
        Supplier,
        models.PROTECT,
        related_name="disputes",
        db_index=False,
        verbose_name=_("supplier"),
    )
    reason = models.TextField(_("reason"))
    status = models.CharField(
        _("status"), max_length=16, choices=DisputeStatus, default=DisputeStatus.OPEN
    )
    refund_cents = models.PositiveBigIntegerField(_("refund"), default=0)
    ruling = models.TextField(_("ruling"), blank=True)
    ruled_at = models.DateTimeField(_("resolved at"), null=True)
    created_at = models.DateTimeField(_("created"))

    class Meta:
        verbose_name = _("fee dispute")
        verbose_name_plural = _("fee disputes")
        permissions = [("rule_dispute", "Can rule on a supplier's dispute")]
        indexes = [
            models.Index(name="fee_dispute_of_supplier", fields=["supplier", "created_at"]),
            models.Index(name="fee_dispute_queue", fields=["status", "created_at"]),
            models.Index(name="fee_disputes_by_age", fields=["created_at"]),
        ]

    def __str__(self) -> str:
        return str(self.id)[:8]
