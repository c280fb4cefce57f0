from django.db import models
from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from relay_billing.models.suppliers import Supplier
from tavern.accounts.models import Owner


class Pricing(models.Model):
    """The platform's prices: one row, or these defaults until staff first change them."""

    id = models.PositiveSmallIntegerField(primary_key=True, default=1, editable=False)
    rate_bp = models.PositiveIntegerField(_("rate"), default=300)
    query_price_cents = models.PositiveBigIntegerField(_("query price"), default=0)
    overdraft_cents = models.PositiveBigIntegerField(_("overdraft"), default=5_000)
    order_fee_waived = models.BooleanField(_("promotion: no order fees"), default=False)
    onboarding_fee_waived = models.BooleanField(_("promotion: no onboarding fee"), default=False)
    online_topup = models.BooleanField(_("online top-up"), default=False)

    class Meta:
        verbose_name = _("pricing")
        verbose_name_plural = _("pricing")
        constraints = [models.CheckConstraint(name="one_pricing", condition=Q(id=1))]

    def __str__(self) -> str:
        return str(self._meta.verbose_name)

    @classmethod
    def current(cls) -> "Pricing":
        return cls.objects.first() or cls()


class StaffAction(models.Model):
    """Who did what, and why, whichever door they used. A trigger refuses to change it."""

    by = models.ForeignKey(Owner, models.PROTECT, verbose_name=_("by"))
    action = models.CharField(_("action"), max_length=32)
    supplier = models.ForeignKey(Supplier, models.PROTECT, null=True, verbose_name=_("supplier"))
    reason = models.TextField(_("reason"), blank=True)
    data = models.JSONField(_("data"))
    at = models.DateTimeField(_("time"))

    class Meta:
        verbose_name = _("staff action")
        verbose_name_plural = _("staff actions")

    def __str__(self) -> str:
        return self.action
