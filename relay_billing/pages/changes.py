"""A change to a booking as people read it: each field, as it was and as it is asked to be."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple
from uuid import UUID

from relay_billing import notes
from relay_billing.models import Change, Order
from relay_billing.pages.payloads import input_lines
from relay_billing.vocabulary import ChangeStatus
from tavern.core.pages.payloads import Line
from tavern.core.phrases import reworded


class Compared(NamedTuple):
    """A side that lacks the field is empty."""

    label: str
    old: str
    new: str


@dataclass(frozen=True)
class ShownChange:
    id: UUID
    status: ChangeStatus
    expires_at: datetime
    why_refused: str
    rows: list[Compared]


def shown_change(order: Order, change: Change, now: datetime) -> ShownChange:
    status = ChangeStatus(change.status)
    why = reworded(change.error_message) or change.error_code
    # Looking changes nothing, so one that no sweep has reached yet is only shown as refused.
    if code := change.overdue_code(now):
        status, why = ChangeStatus.REFUSED, reworded(notes.CHANGE_REFUSED[code])
    old, new = (_by_label(input_lines(order, text)) for text in (change.was_input, change.input))
    rows = [Compared(key[0], old.get(key, ""), new.get(key, "")) for key in old | new]
    return ShownChange(change.id, status, change.expires_at, why, rows)


def change_for_user(order: Order, now: datetime) -> ShownChange | None:
    """The latest, while the booking stands and nothing newer is known of it."""
    change = order.latest_change
    if change is None or not order.can_be_changed or change.error_code == "proposal_withdrawn":
        return None
    if change.settled_at and order.details_at and change.settled_at < order.details_at:
        return None
    return shown_change(order, change, now)


def change_for_supplier(order: Order, now: datetime) -> ShownChange | None:
    """The latest that it was sent."""
    change = order.changes.filter(sent_at__isnull=False).order_by("sent_at").last()
    return shown_change(order, change, now) if change else None


def _by_label(lines: list[Line]) -> dict[tuple[str, int], str]:
    """Two fields can be given one label, and neither may hide the other."""
    seen, values = Counter[str](), {}
    for label, value in lines:
        seen[label] += 1
        values[label, seen[label]] = value
    return values
