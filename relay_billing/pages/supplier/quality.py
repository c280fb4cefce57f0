"""Each quality figure beside its limit, its week, and the orders that counted against it."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import TYPE_CHECKING, Any
from uuid import UUID

from django import forms
from django.conf import settings
from django.http import HttpResponse
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from relay_billing.models import Quality, QualityHour
from relay_billing.models.orders import UNLISTED_FIELDS
from relay_billing.models.quality import Measurements
from relay_billing.pages.supplier.base import SupplierPage, supplier_page
from relay_billing.pages.supplier.blocking import answer_blocking
from relay_billing.pages.supplier.reporting import reporting
from relay_billing.queries.manifests import delisted_actions
from relay_billing.queries.quality import (
    BEFORE_DELISTING,
    measured_orders,
    record_at_delisting,
    record_at_suspension,
    record_of,
)
from relay_billing.queries.user_limits import is_blocked
from relay_billing.rules import quality as rules
from relay_billing.rules.calendar import SHANGHAI
from relay_billing.rules.roles import Permission
from relay_billing.vocabulary import SupplierStatus
from tavern.core.pages.charts import Chart, Point, line_chart
from tavern.core.pages.lists import browse_plain

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise

CHART_HOURS = 7 * 24
MARKS = {
    "failure": _("Counted as a failure"),
    "timeout": _("Counted as a time-out"),
    "slow": _("Slow to answer"),
}


@dataclass(frozen=True)
class Gauge:
    """One figure, kept in the column `name`. It is shown as a percentage or in seconds."""

    name: str
    title: StrOrPromise
    limit: float
    is_floor: bool = False
    is_time: bool = False
    suspends: bool = True

    def scaled(self, value: float) -> float:
        return value / 1000 if self.is_time else value * 100

    def with_unit(self, number: object) -> str:
        return gettext("%s s") % number if self.is_time else f"{number}%"

    def text(self, value: float | None) -> str:
        if value is None:
            return "—"
        return self.with_unit(f"{self.scaled(value):.{2 if self.is_time else 1}f}")

    @property
    def limit_text(self) -> str:
        rule = gettext("Limit: at least %s") if self.is_floor else gettext("Limit: at most %s")
        return rule % self.with_unit(f"{self.scaled(self.limit):g}")

    def is_past(self, value: float | None) -> bool:
        return value is not None and (value < self.limit if self.is_floor else value > self.limit)


FIRST_ANSWER = Gauge(
    "first_answer_p95_ms", _("First answer, p95"), rules.HIGHEST_P95_MS, is_time=True
)
GAUGES = (
    Gauge("success_rate", _("Success rate"), float(rules.LOWEST_SUCCESS_RATE), is_floor=True),
    Gauge("timeout_rate", _("Time-out rate"), float(rules.HIGHEST_TIMEOUT_RATE)),
    FIRST_ANSWER,
    Gauge("dispute_rate_7d", _("Dispute rate"), float(rules.HIGHEST_DISPUTE_RATE), suspends=False),
)


class MarkFilter(forms.Form):
    mark = forms.ChoiceField(
        label=_("How it counted"), choices=[("", _("All")), *MARKS.items()], required=False
    )


@supplier_page(Permission.READ_SETUP)
def quality(page: SupplierPage) -> HttpResponse:
    if done := answer_blocking(page):
        return done
    latest, week = page.supplier.quality, _week(page)
    figures = [_reading(gauge, latest) | {"chart": _chart(gauge, week)} for gauge in GAUGES]
    return page.show(
        "quality",
        quality=latest,
        figures=figures,
        is_any_past=any(figure["is_past"] for figure in figures) or latest.tally.past_limits(),
        reporting=reporting(page, latest),
        enough=rules.ORDERS_TO_SUSPEND,
        vouching=rules.ORDERS_TO_VOUCH,
        minutes=f"{settings.RELAY_QUALITY_INTERVAL.total_seconds() / 60:.3g}",
        **_suspect(page, latest),
        **_cause(page),
        **_orders_against(page),
    )


def _suspect(page: SupplierPage, latest: Quality) -> dict[str, Any]:
    if latest.suspect_id is None:
        return {}
    return {
        "user_ref": page.supplier.ref_of(latest.suspect_id),
        "is_blocked": is_blocked(page.supplier, latest.suspect_id),
    }


def _week(page: SupplierPage) -> dict[datetime, QualityHour | None]:
    last = page.now.astimezone(SHANGHAI).replace(minute=0, second=0, microsecond=0)
    hours = [last - timedelta(hours=back) for back in reversed(range(CHART_HOURS))]
    measured = {row.hour: row for row in page.supplier.quality_hours.filter(hour__gte=hours[0])}
    return {hour: measured.get(hour) for hour in hours}


def _reading(gauge: Gauge, measured: Measurements) -> dict[str, Any]:
    value = getattr(measured, gauge.name)
    return {
        "gauge": gauge,
        "value": value,
        "text": gauge.text(value),
        "is_past": gauge.is_past(value),
    }


def _chart(gauge: Gauge, week: dict[datetime, QualityHour | None]) -> Chart | None:
    def point(hour: datetime, value: float | None) -> Point:
        return Point(
            None if value is None else gauge.scaled(value),
            f"{hour:%m-%d %H:00} {gauge.text(value)}",
            f"{hour:%m-%d}" if hour.hour == 0 and hour.toordinal() % 2 else "",
        )

    return line_chart(
        gettext("%s, hour by hour for 7 days") % gauge.title,
        [point(hour, getattr(row, gauge.name, None)) for hour, row in week.items()],
        limit=gauge.scaled(gauge.limit),
        limit_label=gauge.limit_text,
        level_label=gauge.with_unit,
    )


def _cause(page: SupplierPage) -> dict[str, Any]:
    """What lay behind the suspension, or behind one delisting: the one asked for, or the first."""
    supplier = page.supplier
    delisted = list(delisted_actions(supplier))
    action = next((each for each in delisted if each.key == page.request.GET.get("action")), None)
    if action is None and supplier.status == SupplierStatus.SUSPENDED:
        record = record_at_suspension(supplier)
    elif action := action or next(iter(delisted), None):
        record = record_at_delisting(supplier, action)
    else:
        return {}
    readings = [_reading(gauge, record) for gauge in GAUGES if gauge.suspends]
    cause = {"action": action, "record": record, "readings": readings}
    return {
        "cause": cause | _marked_orders(page, record.marks, prefix="cause"),
        "delisted": delisted,
        "days": BEFORE_DELISTING.days,
    }


def _orders_against(page: SupplierPage) -> dict[str, Any]:
    form = MarkFilter(page.request.GET)
    wanted = form.is_valid() and form.cleaned_data["mark"]
    record = record_of(page.supplier, measured_orders(page.supplier, page.now), page.now)
    marked = [(order_id, its) for order_id, its in record.marks if not wanted or wanted in its]
    return _marked_orders(page, marked, form=form)


def _marked_orders(
    page: SupplierPage, marked: list[tuple[str, list[str]]], **options: Any
) -> dict[str, Any]:
    found = browse_plain(page.request, marked, per_page=10, **options)
    marks = {UUID(order_id): its for order_id, its in found.page}
    orders = page.supplier.orders.defer(*UNLISTED_FIELDS).in_bulk(marks)
    rows = [
        (order, [MARKS[mark] for mark in marks[order.id]], FIRST_ANSWER.text(order.answer_ms))
        for order in (orders[each] for each in marks)
    ]
    return {"found": found, "rows": rows}
