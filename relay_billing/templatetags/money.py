"""`{% load money %}`: fen and basis points as people read them."""

from datetime import datetime

from django import template

from relay_billing.rules import calendar, money
from tavern.core.pages.tags import moment

register = template.Library()


@register.filter
def yuan(cents: int | None) -> str:
    return "—" if cents is None else money.with_sign(cents)


@register.filter
def signed_yuan(cents: int) -> str:
    """A movement: money coming in carries a plus."""
    return f"{'+' if cents > 0 else ''}{money.with_sign(cents)}"


@register.filter
def at_least_zero(cents: int) -> int:
    return max(cents, 0)


@register.filter
def percent(rate_bp: int) -> str:
    return money.percent(rate_bp)


@register.filter
def ending(end: datetime) -> str:
    """Like `moment`, for the end of a period that was given by its last day."""
    return moment(end, calendar.end_in_figures(end))
