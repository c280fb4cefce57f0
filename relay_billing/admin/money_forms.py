"""The forms by which staff move a supplier's money and set its rate."""

from datetime import date, datetime, time, timedelta
from uuid import uuid4

from django import forms
from django.core.validators import MaxValueValidator
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from unfold.widgets import UnfoldAdminTextInputWidget

from relay_billing.actions import funding, pricing
from relay_billing.admin.base import PercentField, shown_reason_field, yuan_field
from relay_billing.models import Supplier
from relay_billing.rules.money import SHANGHAI, with_sign
from relay_billing.vocabulary import SupplierStatus
from tavern.accounts.models import Owner
from tavern.core.admin.forms import StaffAction
from tavern.core.text import MAX_TITLE

FIRST_YEAR_RATE_BP = 100
LATEST_DAY = date(2999, 12, 31)


def has_discount(supplier: Supplier) -> bool:
    return supplier.discount_until is not None and timezone.now() < supplier.discount_until


class OnOpenSupplier(StaffAction):
    is_occasional = True

    @staticmethod
    def applies_to(row: Supplier) -> bool:
        return row.status != SupplierStatus.CLOSED


class Movement(OnOpenSupplier):
    amount_cents = yuan_field(label=_("Amount in yuan"))
    field_order = ["amount_cents"]

    def summary(self) -> str:
        return f"{self.title} {with_sign(self.cleaned_data['amount_cents'])}"


class CreditPayment(Movement):
    slug, permission = "top-up", "relay_billing.top_up_supplier"
    title = _("Credit a payment")
    consequence = _("Check that the money has arrived. Only a clawback can correct a mistake.")

    reason = forms.CharField(
        label=_("Payment voucher"),
        help_text=_("The bank's reference. It is credited once, and logged as your reason."),
        max_length=MAX_TITLE,
        widget=UnfoldAdminTextInputWidget,
    )

    def perform(self, row: Supplier, *, by: Owner, now: datetime) -> None:
        cents, voucher = self.cleaned_data["amount_cents"], self.cleaned_data["reason"]
        funding.top_up_by_voucher(
            supplier_id=row.id, amount_cents=cents, voucher=voucher, by=by, now=now
        )


class ClawBack(Movement):
    slug, permission, is_drastic = "claw-back", "relay_billing.claw_back_supplier", True
    title = _("Claw back")
    consequence = _("The amount leaves the balance at once, even past the overdraft.")

    reason = shown_reason_field()
    request_id = forms.UUIDField(initial=uuid4, widget=forms.HiddenInput)

    def perform(self, row: Supplier, *, by: Owner, now: datetime) -> None:
        funding.claw_back(supplier_id=row.id, by=by, now=now, **self.cleaned_data)


class Discount(OnOpenSupplier):
    permission = "relay_billing.discount_supplier"

    def give(self, row: Supplier, rate_bp: int, until: datetime, by: Owner, now: datetime) -> None:
        reason = self.cleaned_data["reason"]
        pricing.give_discount(
            supplier_id=row.id, rate_bp=rate_bp, until=until, by=by, now=now, reason=reason
        )


class GiveDiscount(Discount):
    slug = "discount"
    title = _("Give a discount")
    consequence = _(
        "It replaces any earlier discount. New orders pay this or the platform's rate, if lower."
    )

    rate_bp = PercentField(label=_("Rate in percent"))
    until = forms.DateField(
        label=_("Last day"),
        help_text=_("The discount ends by itself when this day does, in Shanghai."),
        validators=[MaxValueValidator(LATEST_DAY)],
        widget=UnfoldAdminTextInputWidget({"type": "date"}),
    )
    field_order = ["rate_bp", "until"]

    def perform(self, row: Supplier, *, by: Owner, now: datetime) -> None:
        until = datetime.combine(self.cleaned_data["until"] + timedelta(days=1), time(), SHANGHAI)
        self.give(row, self.cleaned_data["rate_bp"], until, by, now)


class GiveFirstYearDiscount(Discount):
    slug = "first-year"
    title = _("Give the first-year discount")
    consequence = _("New orders pay one percent for a year from now, then the platform's rate.")

    @staticmethod
    def applies_to(row: Supplier) -> bool:
        return Discount.applies_to(row) and not has_discount(row)

    def perform(self, row: Supplier, *, by: Owner, now: datetime) -> None:
        today = now.astimezone(SHANGHAI)
        # Counted from the first of the month, so that 29 February has an anniversary.
        until = today.replace(year=today.year + 1, day=1) + timedelta(days=today.day - 1)
        self.give(row, FIRST_YEAR_RATE_BP, until, by, now)


class EndDiscount(Discount):
    slug = "end-discount"
    title = _("End the discount")
    consequence = _("New orders pay the platform's rate. Orders already made keep theirs.")

    @staticmethod
    def applies_to(row: Supplier) -> bool:
        return Discount.applies_to(row) and has_discount(row)

    def perform(self, row: Supplier, *, by: Owner, now: datetime) -> None:
        pricing.end_discount(supplier_id=row.id, by=by, now=now, reason=self.cleaned_data["reason"])
