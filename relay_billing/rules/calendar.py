"""Days and months, which are Shanghai's."""

from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

SHANGHAI = ZoneInfo("Asia/Shanghai")


Span = tuple[datetime, datetime]


def day_of(moment: datetime) -> Span:
    """The start of the moment's day, and of the next."""
    start = moment.astimezone(SHANGHAI).replace(hour=0, minute=0, second=0, microsecond=0)
    return start, start + timedelta(days=1)


def last_day(end: datetime) -> date:
    """The last day that something still runs on, if it ends at `end`."""
    return (end - timedelta.resolution).astimezone(SHANGHAI).date()


def end_in_figures(end: datetime) -> str:
    """Midnight is written as 24:00 of the last day, since the day after is not included."""
    clock = f"{end.astimezone(SHANGHAI):%H:%M}"
    return f"{last_day(end)} {'24:00' if end == day_of(end)[0] else clock}"


def month_of(moment: datetime) -> Span:
    start = day_of(moment)[0].replace(day=1)
    return start, (start + timedelta(days=31)).replace(day=1)


def month_named(text: str) -> Span:
    """The month written as "2030-01". Anything else raises ValueError."""
    start = datetime.strptime(text.strip(), "%Y-%m").replace(tzinfo=SHANGHAI)
    if not 1970 <= start.year <= 9000:
        raise ValueError(text)
    return month_of(start)
