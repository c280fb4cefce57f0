from django.db import models
from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from ledger.models import Entry
from relay_billing.models.suppliers import Supplier
from relay_billing.rules.money import with_sign
from relay_billing.vocabulary import RowKind
from tavern.accounts.models import Owner
from tavern.core.db.hot_queries import HotQuery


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
        return _PRICING.first() or cls()


_PRICING = HotQuery(Pricing.objects.order_by("pk"))


class Adjustment(models.Model):
    """A top-up, clawback or payout by staff. It has the id of its row in the supplier's ledger."""

    id = models.UUIDField(primary_key=True, editable=False)
    supplier = models.ForeignKey(
        Supplier, models.PROTECT, related_name="adjustments", verbose_name=_("supplier")
    )
    entry = models.OneToOneField(Entry, models.PROTECT, related_name="+")
    reversal = models.OneToOneField(Entry, models.PROTECT, null=True, related_name="+")
    # The bank's reference as it was typed, and what its other spellings share. A clawback has none.
    voucher = models.TextField(_("Payment voucher"), blank=True)
    voucher_hash = models.CharField(max_length=64, blank=True, db_index=True, editable=False)

    class Meta:
        verbose_name = _("balance adjustment")
        verbose_name_plural = _("balance adjustments")
        permissions = [
            ("pay_out_supplier", "Can pay a supplier's balance back to it"),
            ("reverse_adjustment", "Can reverse a top-up, clawback or payout"),
        ]

    def __str__(self) -> str:
        return f"{RowKind(self.entry.reason).label} {with_sign(abs(self.entry.delta))}"


class StaffAction(models.Model):
    """Who did what, and why, whichever door they used. Only its reason can be erased."""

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
