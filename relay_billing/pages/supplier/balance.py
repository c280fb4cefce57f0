"""The balance, the prices that apply, and the statement."""

from datetime import datetime, timedelta
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse, HttpResponseBase, HttpResponseRedirect
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from relay_billing.errors import StatementsBusy
from relay_billing.models import Order, Pricing, Supplier
from relay_billing.pages.supplier.base import SupplierPage, supplier_page
from relay_billing.queries import back_office, statements, workbook
from relay_billing.queries.funds import Coverage, advice_for, coverage_of, onboarding_of
from relay_billing.rules import states
from relay_billing.rules.calendar import Span, month_named, month_of
from relay_billing.rules.money import with_sign
from relay_billing.rules.roles import Permission
from relay_billing.vocabulary import RowKind
from tavern.core.pages.charts import Chart, Point, line_chart
from tavern.core.pages.lists import browse_plain
from tavern.core.pages.order_numbers import numbered
from tavern.core.text import MAX_TITLE

CHART_DAYS = 30
ALL_TIME = "all"


class StatementFilter(forms.Form):
    month = forms.ChoiceField(label=_("Month"))
    kind = forms.ChoiceField(
        label=_("Kind of entry"), choices=[("", _("All")), *RowKind.choices], required=False
    )
    order = forms.CharField(label=_("Order number"), max_length=MAX_TITLE, required=False)

    def __init__(self, page: SupplierPage) -> None:
        months = _months_between(page.supplier.created_at, page.now)
        this_month = {"month": months[0]}
        super().__init__(this_month | page.request.GET.dict(), initial=this_month)
        choices = [*zip(months, months, strict=True), (ALL_TIME, gettext("All time"))]
        self.fields["month"].choices = choices  # type: ignore[attr-defined]


def _months_between(first: datetime, last: datetime) -> list[str]:
    """Newest first."""
    starts = [month_of(last)[0]]
    while starts[-1] > first:
        starts.append(month_of(starts[-1] - timedelta(days=1))[0])
    return [f"{start:%Y-%m}" for start in starts]


def alert_context(supplier: Supplier, coverage: Coverage) -> dict[str, Any]:
    """What supplier/parts/alert.html needs. Before admission no order can come, so it is silent."""
    advice = advice_for(supplier, coverage) if supplier.status in states.ADMITTED else None
    is_due = advice and (advice.unmet or coverage.alert)
    return {"coverage": coverage, "funds": coverage.funds, "advice": advice if is_due else None}


@supplier_page(Permission.READ_LEDGER)
def balance(page: SupplierPage) -> HttpResponse:
    supplier = page.supplier
    coverage, onboarding = coverage_of(supplier, page.now), onboarding_of(supplier.owner_id)
    return page.show(
        "balance",
        chart=_chart(page, coverage),
        platform_rate_bp=Pricing.current().rate_bp,
        has_discount=supplier.has_discount(page.now),
        is_admitted=supplier.status in states.ADMITTED,
        onboarding_cents=onboarding.fee_cents(supplier.kind),
        unpaid_cents=onboarding.unpaid_cents(supplier),
        **alert_context(supplier, coverage),
        **_statement(page),
    )


@supplier_page(Permission.READ_LEDGER)
def export(page: SupplierPage, *, as_workbook: bool = False) -> HttpResponseBase:
    named = page.request.GET.get("month")
    try:
        month = month_named(named) if named else month_of(page.now)
    except ValueError:
        messages.error(page.request, _("Choose a month to export."))
        return HttpResponseRedirect(page.url("balance"))
    if not as_workbook:
        return statements.csv_download(page.supplier, month)
    try:
        return workbook.xlsx_download(page.supplier, month, page.now)
    except StatementsBusy as error:
        messages.error(page.request, error.message)
        return HttpResponseRedirect(f"{page.url('balance')}?month={month[0]:%Y-%m}")


def _statement(page: SupplierPage) -> dict[str, Any]:
    form = StatementFilter(page)
    form.is_valid()
    chosen = {**form.initial, **form.cleaned_data}
    month: Span | None = None if chosen["month"] == ALL_TIME else month_named(chosen["month"])
    number = chosen.get("order")
    entries = statements.rows_of(page.supplier, None if number else month).order_by("-seq")
    if chosen.get("kind"):
        entries = entries.filter(reason=chosen["kind"])
    if number:
        entries = entries.filter(
            numbered("subject_id", number), subject_type=statements.ORDER_SUBJECT
        )
    found = browse_plain(page.request, entries, form=form)
    order_ids = [each for entry in found.page if (each := statements.order_id_of(entry))]
    orders = Order.objects.only("title", "deal_cents", "rate_bp").in_bulk(order_ids)
    return {
        "found": found,
        "is_search": bool(number),
        "is_running": month is None or page.now < month[1],
        "rows": [(entry, orders.get(entry.subject_id)) for entry in found.page],
        "month": chosen["month"] if month else "",
        "totals": back_office.totals_of(page.supplier, month),
    }


def _chart(page: SupplierPage, coverage: Coverage) -> Chart | None:
    balances = back_office.daily_balances(page.supplier, page.now, CHART_DAYS)
    if not any(balances.values()):
        return None
    points = [
        Point(cents, f"{day} {with_sign(cents)}", f"{day:%m-%d}" if index % 7 == 1 else "")
        for index, (day, cents) in enumerate(balances.items())
    ]
    low, high = with_sign(min(balances.values())), with_sign(max(balances.values()))
    return line_chart(
        gettext("Daily closing balance, between %(low)s and %(high)s") % {"low": low, "high": high},
        points,
        limit=coverage.alert_line_cents,
        limit_label=gettext("Alert line %s") % with_sign(coverage.alert_line_cents),
        level_label=lambda cents: with_sign(cents).removesuffix(".00"),
    )
