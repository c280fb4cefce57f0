"""An order's proposals as its user reads them: who chose each, and what stands in its way."""

from dataclasses import dataclass
from datetime import datetime

from django.utils.translation import gettext as _

from relay_billing.models import Grant, Order
from relay_billing.pages.payloads import plain_lines
from relay_billing.queries.grants import grant_over, limits_passed, spent_beside
from relay_billing.rules.money import with_sign
from relay_billing.rules.proposals import Proposal
from relay_billing.vocabulary import ResultStatus
from tavern.core.pages.payloads import Line


@dataclass(frozen=True)
class ShownProposal:
    title: str
    status: str
    price_cents: int | None
    lines: list[Line]
    # Its words and its tone.
    badge: tuple[str, str] | None
    is_offered: bool
    obstacles: list[str]


def shown_proposals(
    order: Order, now: datetime, *, is_open: bool, can_choose: bool
) -> list[ShownProposal]:
    state = order.proposal_state
    grant = grant_over(order) if can_choose else Grant()
    spent_cents = spent_beside(grant, order_id=order.id, day=order.created_at)

    def shown(proposal: Proposal) -> ShownProposal:
        status = state.status_of(proposal.id)
        cents = order.amount_cents if proposal.price_cents is None else proposal.price_cents
        is_offered = can_choose and status == "open"
        return ShownProposal(
            title=proposal.title,
            status=status,
            price_cents=cents,
            lines=plain_lines(proposal.detail),
            badge=_badge(order, proposal, now, is_open=is_open),
            is_offered=is_offered,
            obstacles=_obstacles(grant, cents or 0, spent_cents) if is_offered else [],
        )

    return [shown(each) for each in state.proposals.values()]


def _badge(
    order: Order, proposal: Proposal, now: datetime, *, is_open: bool
) -> tuple[str, str] | None:
    state = order.proposal_state
    if state.chosen and state.chosen.proposal_id == proposal.id:
        whose = {True: _("Your choice"), False: _("Your agent’s choice"), None: _("Chosen")}
        return whose[state.chosen.by_owner], "good"
    if proposal.withdrawn:
        return _("No longer offered"), "plain"
    latest = state.selections[-1] if state.selections else None
    if latest is None or latest.proposal_id != proposal.id:
        return None
    if latest.answer == ResultStatus.FAILED:
        return _("Turned down"), "warn"
    if is_open and latest.is_awaited(now):
        return _("Awaiting the supplier"), "busy"
    return _("Chosen, but not answered"), "warn"


def _obstacles(grant: Grant, cents: int, spent_cents: int) -> list[str]:
    sentences = {
        "max_amount_cents": _(
            "This is above the agent’s limit of %(limit)s an order. "
            "To choose it, raise that to %(needed)s or more."
        ),
        "max_daily_cents": _(
            "With that day’s other orders, this is above the agent’s limit of %(limit)s a day. "
            "To choose it, raise that to %(needed)s or more."
        ),
    }
    return [
        sentences[name] % {"limit": with_sign(getattr(grant, name)), "needed": with_sign(needed)}
        for name, needed in limits_passed(grant, cents, spent_cents).items()
    ]
