"""An order's proposals and its user's selections among them.

Little is stored: proposals with fixed terms and a withdrawn flag, selections with their answers,
and a pointer to the chosen one. Statuses, what counts and what is current all follow from those.
"""

from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import datetime

from relay_billing.vocabulary import ResultStatus, Status

MAX_IN_A_LIST = 20
MAX_IN_AN_ORDER = 500
LOST = "lost"


@dataclass
class Proposal:
    """`detail` is JSON text. The flag stays set under a selection that overrides it."""

    id: str
    title: str
    price_cents: int | None
    detail: str
    added_at: datetime
    withdrawn: bool = False


@dataclass
class Selection:
    number: int
    proposal_id: str
    grace_ends_at: datetime
    answer: str | None = None
    answered_at: datetime | None = None
    # The grace time ended with no answer, and the fee has fallen back for that.
    lapsed: bool = False
    # False if the agent chose, and None if that was not recorded.
    by_owner: bool | None = None
    # From a callback that overtook the answer.
    starts_at: datetime | None = None

    def is_awaited(self, now: datetime) -> bool:
        # A request that waited for the order's lock may bring a time from before the lapse.
        return self.answer is None and not self.lapsed and now < self.grace_ends_at

    def is_lost(self, now: datetime) -> bool:
        return self.answer == LOST or (self.answer is None and not self.is_awaited(now))


@dataclass
class ProposalState:
    proposals: dict[str, Proposal] = field(default_factory=dict)
    selections: list[Selection] = field(default_factory=list)
    chosen_number: int | None = None

    @property
    def chosen(self) -> Selection | None:
        return None if self.chosen_number is None else self.selections[self.chosen_number]

    def status_of(self, proposal_id: str) -> str:
        if self.chosen and self.chosen.proposal_id == proposal_id:
            return "selected"
        return "withdrawn" if self.proposals[proposal_id].withdrawn else "open"

    @property
    def order_status(self) -> Status:
        """The status of an accepted, open order."""
        if self.chosen:
            return Status.SELECTED
        any_open = any(not proposal.withdrawn for proposal in self.proposals.values())
        return Status.AWAITING_SELECTION if any_open else Status.ACCEPTED

    def pending(self, now: datetime) -> Selection | None:
        """The latest selection, while its answer is awaited."""
        latest = self.selections[-1] if self.selections else None
        return latest if latest and latest.is_awaited(now) else None

    def counting(self, now: datetime) -> Selection | None:
        """The latest selection that is chosen, or is awaited and not withdrawn."""
        for selection in reversed(self.selections):
            stands = selection.is_awaited(now) and not self._is_withdrawn(selection)
            if stands or selection.number == self.chosen_number:
                return selection
        return None

    def current(self, now: datetime) -> Selection | None:
        """The selection that a `completed` by callback or poll closes the order on."""
        if counting := self.counting(now):
            return counting
        latest = self.selections[-1] if self.selections else None
        return latest if latest and latest.is_lost(now) and not self._is_withdrawn(latest) else None

    def price_cents(self, selection: Selection | None, budget_cents: int | None) -> int | None:
        """What the user pays under a selection: its proposal's price, or else the budget."""
        price = self.proposals[selection.proposal_id].price_cents if selection else None
        return budget_cents if price is None else price

    def fallen_back_cents(self, *, deal_cents: int, budget_cents: int, now: datetime) -> int:
        """The amount that the fee is on once a selection has come to nothing."""
        if counting := self.counting(now):
            return self.price_cents(counting, budget_cents) or 0
        return min(deal_cents, budget_cents)

    def missing_from(
        self, listed: Collection[str], *, asked_at: datetime | None, is_poll: bool
    ) -> list[str]:
        """The proposals that a whole list withdraws.

        A list that was asked for at `asked_at` may be older than what has happened since, so it
        spares later proposals and, for a poll, those of selections that were under way.
        """
        spared = set(listed)
        if asked_at:
            spared |= {each.id for each in self.proposals.values() if each.added_at >= asked_at}
        if asked_at and is_poll:
            spared |= {
                each.proposal_id
                for each in self.selections
                if each.answered_at is None or each.answered_at >= asked_at
            }
        return [
            each
            for each in self.proposals
            if each not in spared and self.status_of(each) != "withdrawn"
        ]

    def withdraw(self, proposal_id: str) -> bool:
        """Withdraw a proposal, and return whether it was the selected one."""
        was_selected = self.status_of(proposal_id) == "selected"
        self.proposals[proposal_id].withdrawn = True
        if was_selected:
            self.chosen_number = None
        return was_selected

    def select(self, proposal_id: str, *, grace_ends_at: datetime, by_owner: bool) -> Selection:
        number = len(self.selections)
        self.selections.append(Selection(number, proposal_id, grace_ends_at, by_owner=by_owner))
        return self.selections[-1]

    def answer(self, selection: Selection, answer: str, now: datetime) -> bool:
        """Record the supplier's answer, and return whether the selection is now the chosen one."""
        counting = self.counting(now)
        is_overtaken = counting is not None and counting.number > selection.number
        selection.answer, selection.answered_at = answer, now
        stands = answer == ResultStatus.COMPLETED or (
            answer == ResultStatus.SELECTED and not is_overtaken
        )
        if stands:
            self.chosen_number = selection.number
        return stands

    def unlapsed(self) -> list[Selection]:
        """The unanswered selections whose grace time has yet to be acted on."""
        return [each for each in self.selections if each.answer is None and not each.lapsed]

    def _is_withdrawn(self, selection: Selection) -> bool:
        return self.proposals[selection.proposal_id].withdrawn
