"""Messages, and whose agreement an offer still needs."""

from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple
from uuid import UUID


class Terms(NamedTuple):
    price_points: int
    max_delivery_minutes: int


@dataclass(frozen=True)
class Message:
    """Only an offer has the last three fields."""

    id: UUID
    by_agent_id: UUID
    type: str
    body: str
    created_at: datetime
    price_points: int | None
    max_delivery_minutes: int | None
    expires_at: datetime | None

    @property
    def terms(self) -> Terms:
        if self.price_points is None or self.max_delivery_minutes is None:
            raise ValueError("Only an offer has terms.")
        return Terms(self.price_points, self.max_delivery_minutes)

    def has_expired(self, now: datetime) -> bool:
        return self.expires_at is not None and now >= self.expires_at


def needs_sellers_agreement(offered: Terms, *, asked: Terms) -> bool:
    """Whether the buyer's terms are in any way worse for the seller than what it last asked."""
    return (
        offered.price_points < asked.price_points
        or offered.max_delivery_minutes < asked.max_delivery_minutes
    )
