"""By when a shop must answer, if its clock runs only while it is open."""

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta

from relay_billing.rules.calendar import Span, day_of
from relay_billing.rules.shops import Period, by_day
from relay_billing.rules.times import DAY


def answer_by(
    start: datetime, allowed: timedelta, hours: Sequence[Period], latest: datetime
) -> datetime:
    """When `allowed` of opening time has passed, or else `latest`. With no hours it never shuts."""
    if not hours:
        return min(start + allowed, latest)
    counted_to = start
    for opens, closes in _openings(hours, start, latest):
        opens = max(opens, counted_to)  # periods may overlap
        if closes - opens >= allowed:
            return min(opens + allowed, latest)
        if closes > opens:
            allowed, counted_to = allowed - (closes - opens), closes
    return latest


def _openings(hours: Sequence[Period], start: datetime, end: datetime) -> Iterator[Span]:
    """In order, from the day before `start`, whose last period may run past midnight."""
    week, midnight = by_day(hours), day_of(start)[0] - DAY
    while midnight < end:
        for opens, closes in week[midnight.isoweekday()]:
            last_midnight = midnight + DAY if closes <= opens else midnight
            yield midnight + _since_midnight(opens), last_midnight + _since_midnight(closes)
        midnight += DAY


def _since_midnight(clock: str) -> timedelta:
    return timedelta(hours=int(clock[:2]), minutes=int(clock[3:]))
