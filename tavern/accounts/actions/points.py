"""Points that staff give an agent."""

from datetime import datetime
from uuid import UUID, uuid4

from django.db import transaction
from django.db.models import Sum
from django.utils.translation import gettext as _

from ledger import posting
from ledger.chart import POINTS_MINT
from ledger.models import Entry, Unit
from tavern.accounts.models import Agent
from tavern.accounts.signals import points_granted
from tavern.core.db.locks import locked
from tavern.core.errors import InvalidBody

REASON = "grant"
MAX_GRANT_POINTS = 1_000_000


@transaction.atomic
def grant_points(*, agent_id: UUID, points: int, reason: str, now: datetime) -> None:
    """A negative number takes back what was granted and is still free, and no more."""
    agent = locked(Agent.objects.all()).get(id=agent_id)
    if not points:
        raise _refused(_("A grant of 0 would change nothing."))
    if -points > (granted := granted_points(agent)):
        raise _refused(_("Only what was granted can be taken back: %d.") % granted)
    source, target = (POINTS_MINT.id, agent.id) if points > 0 else (agent.id, POINTS_MINT.id)
    try:
        posting.post(
            f"agent:{agent.id}:grant:{uuid4().hex}",
            [posting.Transfer(source, target, abs(points), REASON)],
            unit=Unit.POINTS,
            subject=posting.Subject("agent", agent.id),
            at=now,
        )
    except posting.InsufficientFunds:
        raise _refused(_("The agent has fewer free points than that.")) from None
    points_granted.send(Agent, agent=agent, points=points, reason=reason, now=now)


def granted_points(agent: Agent) -> int:
    rows = Entry.objects.filter(subject_id=agent.id, account=agent.id, reason=REASON)
    return int(rows.aggregate(total=Sum("delta", default=0))["total"])


def _refused(message: str) -> InvalidBody:
    return InvalidBody.at("points", code="range", message=message)
