"""The quality page's part on whether sales are reported: three figures, and the orders."""

from dataclasses import asdict
from typing import Any

from django.utils.translation import gettext as _

from relay_billing.models import Quality
from relay_billing.pages.dodging import finding_in_words
from relay_billing.pages.supplier.base import SupplierPage
from relay_billing.queries.dodging import AGAINST, orders_against
from relay_billing.rules import dodging as rules
from relay_billing.rules.dodging import Sign, Tally
from tavern.core.pages.lists import browse_plain


def reporting(page: SupplierPage, quality: Quality) -> dict[str, Any]:
    tally, cleared_at = quality.tally, quality.dodging_cleared_at
    orders = orders_against(quality, list(AGAINST), page.now)
    figures = [
        words | {"is_past": sign in tally.past_limits(), "is_sign": sign in tally.signs()}
        for sign, words in _figures(tally).items()
    ]
    return {
        "figures": figures,
        "findings": [
            (each.at, finding_in_words(each.sign, each.tally)) for each in quality.dodging_findings
        ],
        "cleared_at": cleared_at if cleared_at and cleared_at > page.now - rules.WINDOW else None,
        "found": browse_plain(page.request, orders, per_page=10, prefix="unsold"),
    }


def _figures(tally: Tally) -> dict[Sign, dict[str, Any]]:
    values = asdict(tally) | {"orders": rules.ORDERS_TO_REVIEW, "owners": rules.OWNERS_TO_REVIEW}
    return {
        Sign.HAPPENED: {
            "title": _("Users who say they came, on an order that you did not complete"),
            "text": str(tally.witnesses),
            "limit": _("Limit: at most %s") % (rules.OWNERS_TO_REVIEW - 1),
            "help": _("We ask a user whose confirmed booking failed, expired or was cancelled."),
        },
        Sign.UNPAID: {
            "title": _("Orders that ended in a sale"),
            "text": _percent(tally.paid_rate),
            "limit": _("Limit: at least %s") % f"{float(rules.LOWEST_PAID_RATE):.0%}",
            "help": _(
                "%(paid_orders)d of the %(fee_orders)d that had a fee. The limit applies from"
                " %(orders)d orders by %(owners)d users."
            )
            % values,
        },
        Sign.UNREPORTED: {
            "title": _("Bookings that expired with no word from you"),
            "text": _percent(tally.unreported_rate),
            "limit": _("Limit: at most %s") % f"{float(rules.HIGHEST_UNREPORTED_RATE):.0%}",
            "help": _(
                "%(unreported)d of the %(bookings)d that you confirmed. The limit applies from"
                " %(orders)d bookings. Always report whether the customer came."
            )
            % values,
        },
    }


def _percent(rate: float | None) -> str:
    return "" if rate is None else f"{rate:.1%}"
