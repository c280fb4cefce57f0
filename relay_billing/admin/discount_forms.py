"""The forms by which staff set a supplier's rate."""

from datetime import datetime, timedelta
from typing import Any

from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from relay_billing.actions import pricing
from relay_billing.admin.figures import DiscountField, LastDayField
from relay_billing.admin.log import discount_in_words
from relay_billing.admin.money_forms import OnOpenSupplier
from relay_billing.models import Pricing, Supplier
from relay_billing.rules.calendar import SHANGHAI, last_day
from relay_billing.rules.money import percent
from tavern.accounts.models import Owner
from tavern.core.admin.forms import NothingToDo
from tavern.core.admin.texts import FactField, reason_field
from tavern.core.staff import Readers

FIRST_YEAR_RATE_BP = 100


class Discount(OnOpenSupplier):
    permission = "relay_billing.discount_supplier"

    reason = reason_field(Readers.STAFF)

    def give(self, row: Supplier, rate_bp: int, until: datetime, by: Owner, now: datetime) -> None:
        if (rate_bp, until) == (row.discount_rate_bp, row.discount_until):
            raise NothingToDo(_("It has this very discount already. Nothing was changed."))
        reason = self.cleaned_data["reason"]
        pricing.give_discount(
            supplier_id=row.id, rate_bp=rate_bp, until=until, by=by, now=now, reason=reason
        )


class GiveDiscount(Discount):
    slug = "discount"
    title = _("Give a discount")
    consequence = _(
        "It replaces any earlier discount. New orders with a price pay this or the platform's rate,"
        " if lower. Fixed fees and queries cost the same as before."
    )

    rate_bp = DiscountField(label=_("Rate in percent"))
    until = LastDayField(
        label=_("Last day"),
        help_text=_("Such as 2030-12-31. The discount runs to the end of this day, Beijing time."),
    )
    field_order = ["rate_bp", "until"]

    def prepare(self, row: Supplier) -> None:
        rate: Any = self.fields["rate_bp"]
        rate.usual_bp = Pricing.current().rate_bp
        advice = _("What the supplier is to pay in place of the platform's %s.")
        rate.help_text = advice % percent(rate.usual_bp)
        if row.has_discount(timezone.now()):
            self.initial = {"rate_bp": row.discount_rate_bp, "until": row.discount_until}

    def perform(self, row: Supplier, *, by: Owner, now: datetime) -> None:
        self.give(row, self.cleaned_data["rate_bp"], self.cleaned_data["until"], by, now)

    def summary(self) -> str:
        terms = discount_in_words(self.cleaned_data["rate_bp"], self.cleaned_data["until"])
        return f"{self.title} · {terms}"


class GiveFirstYearDiscount(Discount):
    slug = "first-year"
    title = _("Give the first-year discount")
    consequence = _(
        "New orders with a price pay one percent for a year from now, then the platform's rate."
    )

    @staticmethod
    def applies_to(row: Supplier) -> bool:
        is_lower = Pricing.current().rate_bp > FIRST_YEAR_RATE_BP
        return Discount.applies_to(row) and not row.has_discount(timezone.now()) and is_lower

    def perform(self, row: Supplier, *, by: Owner, now: datetime) -> None:
        today = now.astimezone(SHANGHAI)
        # Counted from the first of the month, so that 29 February has an anniversary.
        until = today.replace(year=today.year + 1, day=1) + timedelta(days=today.day - 1)
        self.give(row, FIRST_YEAR_RATE_BP, until, by, now)


class EndDiscount(Discount):
    slug = "end-discount"
    title = _("End the discount")
    consequence = _("New orders pay the platform's rate. Orders already made keep theirs.")

    rate = FactField(_("Discount in force"))
    last_day = FactField(_("Last day"))
    field_order = ["rate", "last_day"]

    @staticmethod
    def applies_to(row: Supplier) -> bool:
        return Discount.applies_to(row) and row.has_discount(timezone.now())

    def prepare(self, row: Supplier) -> None:
        if row.discount_until:
            self.initial["rate"] = percent(row.discount_rate_bp or 0)
            self.initial["last_day"] = last_day(row.discount_until).isoformat()

    def perform(self, row: Supplier, *, by: Owner, now: datetime) -> None:
        pricing.end_discount(supplier_id=row.id, by=by, now=now, reason=self.cleaned_data["reason"])
