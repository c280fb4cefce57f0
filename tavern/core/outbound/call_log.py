"""What was sent to sellers and suppliers, what came back, and how it was read."""

import re
import time
from dataclasses import dataclass
from datetime import datetime, timedelta
from uuid import UUID

from django.db.models import QuerySet
from django.utils import timezone

from tavern.core.db.hot_queries import append
from tavern.core.models import LoggedCall
from tavern.core.outbound.calls import Answer, CallError, Request

KEPT_FOR = timedelta(days=7)
REQUEST_BYTES = 16 * 1024
ANSWER_BYTES = 2 * 1024
PRUNED_AT_ONCE = 1_000
NEWEST_FIRST = ("-at", "-id")

# Base64, also as JSON, a URL or HTML may have escaped it.
_DIGIT = r"(?:[a-z0-9+/]|\\+/|(?:\\+u00|%)2[bf]|&#(?:43|47|x2[bf]);)"
_PADDING = r"(?:=|(?:\\+u00|%)3d|&#(?:61|x3d);)"
# Told by their form, since an error page may also print a key that this call did not use.
_SECRET = re.compile(
    rf"(?:rsk|tv2)_[\w-]{{16,}}|(?:whsec_|v1,|v1%2c){_DIGIT}{{16,}}{_PADDING}?"
    rf"|{_DIGIT}{{43}}{_PADDING}".encode(),
    re.IGNORECASE,
)
_LONGEST_SECRET_BYTES = 512


@dataclass(frozen=True)
class Trip:
    """A request that has been sent, and what came of it."""

    request: Request
    reply: Answer | CallError
    at: datetime
    milliseconds: int

    @classmethod
    def of(cls, request: Request) -> "Trip":
        at, started = timezone.now(), time.monotonic()
        reply = request.send()
        return cls(request, reply, at, round((time.monotonic() - started) * 1000))


def record(
    trip: Trip,
    *,
    party_id: UUID,
    order_id: UUID | None,
    type: str,
    verdict: str,
    is_fault: bool,
    hiding: str = "",
) -> None:
    """Log a call in one statement. `hiding` is a secret that its form does not give away."""
    answer = trip.reply if isinstance(trip.reply, Answer) else None
    hidden = [hiding, trip.request.token.text if trip.request.token else ""]
    call = LoggedCall(
        party_id=party_id,
        order_id=order_id,
        type=type,
        at=trip.at,
        duration_ms=trip.milliseconds,
        request=_excerpt(trip.request.body, REQUEST_BYTES, hidden),
        status_code=answer.status if answer else None,
        answer=_excerpt(answer.body, ANSWER_BYTES, hidden) if answer else "",
        verdict=_excerpt(verdict.encode(errors="replace"), ANSWER_BYTES, hidden),
        is_fault=is_fault,
    )
    append([call])


def calls_to(party_id: UUID, now: datetime) -> QuerySet[LoggedCall]:
    kept = LoggedCall.objects.filter(party_id=party_id, at__gt=now - KEPT_FOR)
    return kept.order_by(*NEWEST_FIRST)


def prune(now: datetime) -> None:
    """A batch at a time, since on SQLite every other write waits for each."""
    old = LoggedCall.objects.filter(at__lte=now - KEPT_FOR).values("id")[:PRUNED_AT_ONCE]
    while LoggedCall.objects.filter(id__in=old).delete()[0]:
        pass


def _excerpt(content: bytes, most_bytes: int, hidden: list[str]) -> str:
    """The start of `content` without its secrets, as text that both databases can store."""
    # Masks keep their secrets' lengths, so one that this first cut splits falls to the second.
    start = content[: most_bytes + max(_LONGEST_SECRET_BYTES, *map(len, hidden))]
    for secret in hidden:
        start = start.replace(secret.encode(), b"*" * len(secret))
    start = _SECRET.sub(lambda found: b"*" * len(found[0]), start)
    text = start.decode(errors="replace").replace("\0", "\ufffd")
    return text.encode()[:most_bytes].decode(errors="ignore")
