"""Amounts, rates and days as staff type them."""

import re
from datetime import date, datetime, time
from decimal import Decimal
from typing import Any

from django import forms
from django.utils import timezone
from django.utils.translation import gettext as _
from unfold.widgets import UnfoldAdminTextInputWidget

from relay_billing.pages.fields import MAX_TYPED, YuanField, plain
from relay_billing.rules import calendar, money

LATEST_YEAR = 2999
_RATE = re.compile(r"(?P<number>[0-9]+\.?[0-9]*|\.[0-9]+) ?(?P<unit>[%‰]?)")
# 8折 and 80折 leave 80% to pay; 8.5折 and 85折 leave 85%.
_ZHE = re.compile(r"打? ?(?!10)([1-9](?:\.[0-9]{1,2}|[0-9])?) ?折")
_NUMERALS = str.maketrans("零一二三四五六七八九点", "0123456789.")
_DAY = re.compile(
    r"([0-9]{4}) ?[-/.年 ] ?([0-9]{1,2}) ?[-/.月 ] ?([0-9]{1,2}) ?[日号]?"
    r"|([0-9]{4})([0-9]{2})([0-9]{2})"
)


def yuan_field(*, min_cents: int = 1, **options: Any) -> YuanField:
    widget = UnfoldAdminTextInputWidget({"inputmode": "decimal", "autocomplete": "off"})
    return YuanField(min_cents=min_cents, widget=widget, **options)


class RateField(forms.Field):
    """Typed as a percentage, and cleaned to basis points. Its initial value is basis points too."""

    widget = UnfoldAdminTextInputWidget({"autocomplete": "off"})

    def prepare_value(self, value: Any) -> Any:
        return money.percent(value) if isinstance(value, int) else value

    def to_python(self, value: Any) -> int | None:
        text = plain(str(value or ""))
        return self.read(text) if text else None

    def read(self, text: str) -> int:
        if text.startswith(("-", "−")):
            raise forms.ValidationError(_("A rate cannot be negative."))
        if not (found := len(text) <= MAX_TYPED and _RATE.fullmatch(text)):
            raise forms.ValidationError(_("Write the rate as a percentage, such as %s.") % "2.5%")
        number, unit = Decimal(found["number"]), found["unit"]
        if 0 < number < 1 and not unit:
            doubt = _("This could mean %(small)s or %(large)s. Write it with its percent sign.")
            readings = {"small": f"{number:f}%", "large": f"{number.scaleb(2):f}%"}
            raise forms.ValidationError(doubt % readings)
        rate_bp = number * (10 if unit == "‰" else 100)
        if rate_bp > money.MAX_RATE_BP:
            raise forms.ValidationError(_("A rate cannot be more than the whole price."))
        if rate_bp % 1:
            raise forms.ValidationError(_("A percentage has at most two decimal places."))
        return int(rate_bp)


class DiscountField(RateField):
    """A rate below `usual_bp`. It may be typed in 折, as a share of that."""

    usual_bp = 0

    def read(self, text: str) -> int:
        rate_bp = self._share(text) if text.endswith("折") else super().read(text)
        if rate_bp >= self.usual_bp:
            refusal = _(
                "%(typed)s is not below the platform's %(usual)s, so it would change nothing."
                " Type the rate that the supplier is to pay: a fifth off is %(example)s."
            )
            figures = {"typed": rate_bp, "usual": self.usual_bp, "example": self._share("8折")}
            rates = {name: money.percent(each) for name, each in figures.items()}
            raise forms.ValidationError(refusal % rates)
        return rate_bp

    def _share(self, text: str) -> int:
        """Rounded down, so that the supplier gets no less than it was promised."""
        if not (found := _ZHE.fullmatch(text.translate(_NUMERALS))):
            raise forms.ValidationError(_("Write a share from 1折 to 9.9折, such as 8.5折."))
        return int(self.usual_bp * Decimal("0." + found[1].replace(".", "")))


class LastDayField(forms.Field):
    """Typed as a day in Shanghai, and cleaned to its end. Its initial value is such an end too."""

    widget = UnfoldAdminTextInputWidget({"autocomplete": "off"})

    def prepare_value(self, value: Any) -> Any:
        return calendar.last_day(value).isoformat() if isinstance(value, datetime) else value

    def to_python(self, value: Any) -> datetime | None:
        if not (text := plain(str(value or ""))):
            return None
        if not (found := _DAY.fullmatch(text)):
            raise forms.ValidationError(_("Write the year, month and day, such as 2030-12-31."))
        try:
            day = date(*(int(each) for each in found.groups() if each))
        except ValueError:
            raise forms.ValidationError(_("The calendar has no such day.")) from None
        if day < timezone.localdate():
            raise forms.ValidationError(_("That day has passed."))
        if day.year > LATEST_YEAR:
            raise forms.ValidationError(_("The year is %s at the latest.") % LATEST_YEAR)
        return calendar.day_of(datetime.combine(day, time(), calendar.SHANGHAI))[1]
