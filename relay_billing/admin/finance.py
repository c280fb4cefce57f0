"""The monthly finance report, laid out for the dashboard."""

from datetime import datetime, timedelta
from typing import Any

from django.utils.translation import gettext as _

from relay_billing.queries.finance import FEES, REFUNDS, month_report
from relay_billing.rules.calendar import month_named, month_of
from relay_billing.rules.money import with_sign
from relay_billing.vocabulary import RowKind


def finance_panel(month_text: str, now: datetime) -> dict[str, Any]:
    """The month named as "2030-01". For anything else, this month."""
    try:
        start, end = month_named(month_text)
    except ValueError:
        start, end = month_of(now)
    report = month_report((start, end))
    moved, closing = report.moved_cents, report.closing
    is_over = end <= now
    headlines = [
        (
            _("Cash received"),
            report.cash_cents,
            _("Less payouts and reversals. To date: %s") % with_sign(report.cash_to_date_cents),
        ),
        (_("Fees less refunds"), report.net_fees_cents, _("Also those paid from trial credit")),
        (_("Trial credit given"), moved[RowKind.TRIAL_CREDIT], _("A gift, not cash")),
        (_("Debt"), closing.debt_cents, _("Suppliers in debt: %d") % closing.debtors),
    ]
    first = (RowKind.TOPUP, RowKind.TRIAL_CREDIT, *FEES, *REFUNDS)
    lines = [
        (_("Suppliers' balances at the start"), report.opening.net_cents, "total"),
        *((kind.label, moved[kind], "part") for kind in dict.fromkeys((*first, *RowKind))),
        (
            _("Suppliers' balances at the end") if is_over else _("Suppliers' balances now"),
            closing.net_cents,
            "total",
        ),
        (_("of which in credit"), closing.credit_cents, "part"),
        (_("of which in debt"), -closing.debt_cents, "part"),
    ]
    return {
        "month": f"{start:%Y-%m}",
        "previous": f"{start - timedelta(days=1):%Y-%m}",
        "next": f"{end:%Y-%m}" if is_over else None,
        "headlines": [(label, with_sign(cents), note) for label, cents, note in headlines],
        "lines": [(label, with_sign(cents), role) for label, cents, role in lines],
    }
