from uuid import uuid4

from django.conf import settings
from django.db import models
from django.db.models import Q
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from relay_billing.models.manifests import Action
from relay_billing.models.platform import Adjustment
from relay_billing.models.suppliers import Supplier
from tavern.core.text import MAX_TITLE


class RequestKind(models.TextChoices):
    TRANSFER = "transfer", _("Transfer to credit")
    RESUMPTION = "resumption", _("Request to resume")
    RELISTING = "relisting", _("Request to relist")
    QUESTION = "question", _("Question about money")


class RequestStatus(models.TextChoices):
    WAITING = "waiting", pgettext_lazy("request", "waiting for staff")
    DONE = "done", pgettext_lazy("request", "done")
    DECLINED = "declined", pgettext_lazy("request", "declined")
    WITHDRAWN = "withdrawn", pgettext_lazy("request", "withdrawn")


class SupplierRequest(models.Model):
    """Something that a supplier asks of the staff. Changed under the supplier's lock."""

    id = models.UUIDField(primary_key=True, default=uuid4, editable=False)
    supplier = models.ForeignKey(
        Supplier, models.PROTECT, related_name="requests", verbose_name=_("supplier")
    )
    kind = models.CharField(_("kind"), max_length=16, choices=RequestKind)
    # Tells requests of one kind apart: the hash of a voucher or question, or an action's key.
    subject = models.CharField(max_length=64, blank=True, db_index=True, editable=False)
    note = models.TextField(_("what the supplier wrote"), blank=True)
    action = models.ForeignKey(
        Action, models.PROTECT, null=True, related_name="+", verbose_name=_("action")
    )
    # A transfer as the supplier reports it, and the credit that staff then made.
    amount_cents = models.PositiveBigIntegerField(null=True)
    voucher = models.TextField(_("Payment voucher"), blank=True)
    credit = models.ForeignKey(Adjustment, models.PROTECT, null=True, related_name="+")

    status = models.CharField(
        _("status"), max_length=16, choices=RequestStatus, default=RequestStatus.WAITING
    )
    answer = models.TextField(_("the staff’s answer"), blank=True)
    created_at = models.DateTimeField(_("created"))
    ended_at = models.DateTimeField(_("ended at"), null=True)

    class Meta:
        verbose_name = _("supplier’s request")
        verbose_name_plural = _("suppliers’ requests")
        constraints = [
            models.UniqueConstraint(
                name="a_request_waits_once",
                fields=["kind", "supplier", "subject"],
                condition=Q(status=RequestStatus.WAITING),
            )
        ]
        indexes = [
            models.Index(name="requests_by_age", fields=["created_at"]),
            models.Index(name="suppliers_requests", fields=["supplier", "created_at"]),
        ]

    def __str__(self) -> str:
        return f"{self.supplier} ({str(self.id)[:8]})"

    @property
    def is_waiting(self) -> bool:
        return self.status == RequestStatus.WAITING


class Payee(models.Model):
    """Where suppliers pay, and how they reach the staff: one row, blank until staff fill it."""

    id = models.PositiveSmallIntegerField(primary_key=True, default=1, editable=False)
    account_name = models.CharField(_("Account name"), max_length=MAX_TITLE, blank=True)
    bank = models.CharField(_("Bank and branch"), max_length=MAX_TITLE, blank=True)
    account_number = models.CharField(_("Account number"), max_length=MAX_TITLE, blank=True)
    instructions = models.TextField(_("Notes on paying"), blank=True)
    contact = models.CharField(_("How to reach the staff"), max_length=MAX_TITLE, blank=True)

    class Meta:
        verbose_name = verbose_name_plural = _("payee and contact")
        constraints = [models.CheckConstraint(name="one_payee", condition=Q(id=1))]

    def __str__(self) -> str:
        return str(self._meta.verbose_name)

    @classmethod
    def current(cls) -> "Payee":
        return cls.objects.first() or cls()

    @property
    def shown_contact(self) -> str:
        return self.contact or str(settings.TAVERN_CONTACT)
