"""A confirmed order as an iCalendar event (RFC 5545)."""

from datetime import UTC, timedelta

from django.conf import settings
from django.http import HttpResponse
from django.utils import timezone
from django.utils.http import content_disposition_header

from relay_billing import links
from relay_billing.errors import OrderNotConfirmed
from relay_billing.models import Order
from relay_billing.vocabulary import Status
from tavern.core.payloads import jsontext
from tavern.core.text import MAX_PROSE

# A supplier names no end, and calendars draw an event without one as a line.
SHOWN_FOR = timedelta(hours=1)


def calendar_of(order: Order) -> bytes:
    """Each file of an order has one UID and a rising SEQUENCE, so it replaces the one before."""
    from icalendar import Calendar, Event  # 3 MB that few processes need

    if order.starts_at is None:
        raise OrderNotConfirmed
    supplier, url = order.supplier, links.confirm_url(order.id)
    said = jsontext.load(order.output or "{}").get("text") or ""
    city = "" if supplier.city in supplier.address else supplier.city
    is_on = order.is_open or order.status == Status.COMPLETED
    properties = {
        "uid": f"{order.id}@{settings.TAVERN_HOST}",
        "sequence": order.version,
        "dtstamp": timezone.now(),
        "dtstart": order.starts_at.astimezone(UTC),
        "dtend": order.starts_at.astimezone(UTC) + SHOWN_FOR,
        "status": "CONFIRMED" if is_on else "CANCELLED",
        "summary": _as_text(f"{order.title} · {supplier.name}"),
        "location": _as_text(f"{city} {supplier.address}".strip()),
        "description": _as_text(said[:MAX_PROSE], supplier.phone, url),
        "url": url,
    }
    event, calendar = Event(), Calendar()
    for name, value in properties.items():
        if value != "":
            event.add(name, value)
    calendar.add("prodid", "-//Reef Tavern//Bookings//ZH")
    calendar.add("version", "2.0")
    calendar.add_component(event)
    return bytes(calendar.to_ical())


def calendar_download(order: Order) -> HttpResponse:
    disposition = content_disposition_header(True, f"booking-{str(order.id)[:8]}.ics")
    return HttpResponse(
        calendar_of(order),
        content_type="text/calendar; charset=utf-8",
        headers={"Content-Disposition": disposition},
    )


def _as_text(*parts: str) -> str:
    """The format has an escape for a line break, and allows no other control character."""
    lines = (line for part in parts for line in part.splitlines())
    return "\n".join("".join(each if each >= " " else " " for each in line) for line in lines)
