from uuid import uuid4

from django.db import models
from django.db.models import Q
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from relay_billing.models.suppliers import Supplier
from relay_billing.rules.money import with_sign
from tavern.core.text import MAX_EMAIL, MAX_NAME, MAX_TITLE


class InvoiceStatus(models.TextChoices):
    REQUESTED = "requested", pgettext_lazy("invoice", "requested")
    ISSUED = "issued", pgettext_lazy("invoice", "issued")
    REJECTED = "rejected", pgettext_lazy("invoice", "rejected")


class Invoice(models.Model):
    """A tax invoice for cash that a supplier paid in. Changed under the supplier's lock."""

    id = models.UUIDField(primary_key=True, default=uuid4, editable=False)
    supplier = models.ForeignKey(
        Supplier, models.PROTECT, related_name="invoices", verbose_name=_("supplier")
    )
    amount_cents = models.PositiveBigIntegerField(_("amount"))
    title = models.CharField(_("Made out to"), max_length=MAX_TITLE)
    tax_id = models.CharField(_("Tax id"), max_length=18, blank=True)
    email = models.CharField(_("Email for the invoice"), max_length=MAX_EMAIL)
    status = models.CharField(
        _("status"), max_length=16, choices=InvoiceStatus, default=InvoiceStatus.REQUESTED
    )
    number = models.CharField(_("Invoice number"), max_length=MAX_NAME, blank=True)
    # Under 1 MiB and part of the books, so it is kept and backed up with them.
    document = models.BinaryField(default=b"")
    document_suffix = models.CharField(max_length=8, blank=True, editable=False)
    reason = models.TextField(_("reason"), blank=True)
    created_at = models.DateTimeField(_("created"))
    issued_at = models.DateTimeField(_("issued at"), null=True)

    class Meta:
        verbose_name = _("invoice")
        verbose_name_plural = _("invoices")
        permissions = [("issue_invoice", "Can record, reject and void suppliers' invoices")]
        constraints = [
            models.CheckConstraint(name="invoice_has_an_amount", condition=Q(amount_cents__gt=0)),
            models.UniqueConstraint(
                name="invoice_number_is_issued_once",
                fields=["number"],
                condition=Q(status="issued"),
            ),
        ]
        indexes = [
            models.Index(
                name="invoice_waits", fields=["created_at"], condition=Q(status="requested")
            ),
            models.Index(name="invoices_by_age", fields=["created_at"]),
            models.Index(name="suppliers_invoices", fields=["supplier", "created_at"]),
        ]

    def __str__(self) -> str:
        return f"{self.title} {with_sign(self.amount_cents)}"

    @property
    def is_void(self) -> bool:
        return self.status == InvoiceStatus.REJECTED and self.issued_at is not None
