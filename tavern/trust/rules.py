"""The credit score and the habit of disputes, as pure functions. docs/trust.md has the reasons."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum
from fractions import Fraction
from typing import NamedTuple, Self
from uuid import UUID

from tavern.accounts.rules import STARTING_CREDIT
from tavern.marketplace.vocabulary import Failure, Role, Status

MAX_CREDIT = 1000
PARTNERS_TO_BE_ESTABLISHED = 3
AGE_TO_BE_ESTABLISHED = timedelta(days=14)
POOR_UNDER = 450
HABIT_PARTNERS, FEWEST_HABIT_PARTNERS = 20, 3
# A buyer's unmet schema costs it nothing if it has had no other in this time.
ONE_UNMET_SCHEMA_IN = timedelta(days=30)


class Kind(StrEnum):
    """What an order's end says about one of its parties."""

    SOLD = "sold"
    SOLD_LATE = "sold_late"
    BOUGHT = "bought"
    CANCELLED = "cancelled"
    FAILED_DELIVERY = "failed_delivery"
    LOST_DISPUTE = "lost_dispute"
    # Of a buyer: the winner of its demand with an output schema cancelled or failed.
    UNMET_SCHEMA = "unmet_schema"
    UNMET_AGAIN = "unmet_again"


@dataclass(frozen=True)
class Pair:
    """The two sides of a record. They are kept apart so that neither can hide the other."""

    good: int = 0
    bad: int = 0

    def __add__(self, other: Self) -> "Pair":
        return Pair(self.good + other.good, self.bad + other.bad)

    def __sub__(self, other: Self) -> "Pair":
        return Pair(self.good - other.good, self.bad - other.bad)


WEIGHTS = {
    Kind.SOLD: Pair(good=4),
    Kind.SOLD_LATE: Pair(good=2),
    Kind.BOUGHT: Pair(good=1),
    Kind.CANCELLED: Pair(bad=4),
    Kind.FAILED_DELIVERY: Pair(bad=8),
    Kind.LOST_DISPUTE: Pair(bad=12),
    Kind.UNMET_SCHEMA: Pair(),
    Kind.UNMET_AGAIN: Pair(bad=4),
}
# The weight at which one owner has had half of all the influence that it can ever have.
HALF_INFLUENCE_WEIGHT = 20
# Influence is kept in whole millionths of a point, so that running totals never drift.
INFLUENCE_UNIT = 1_000_000


class Tier(NamedTuple):
    """Limits in points: for one owner in each direction, and for all of them together."""

    most_good: int
    most_bad: int
    reach: int


# By whether the other owner was established when the outcome was recorded.
TIERS = {False: Tier(most_good=20, most_bad=30, reach=100), True: Tier(40, 60, 400)}

_SELLERS_FAULTS: dict[str, Kind] = {
    Failure.CANCELLED_BY_SELLER: Kind.CANCELLED,
    Failure.OVERDUE: Kind.FAILED_DELIVERY,
    Failure.UNDELIVERED: Kind.FAILED_DELIVERY,
    Failure.DELIVERY_FAILED: Kind.FAILED_DELIVERY,
}


def outcomes(*, status: str, failure: str, disputed: bool, late: bool) -> dict[Role, Kind]:
    """What a final order counts as, for those of its parties that it says something about."""
    if status == Status.SETTLED:
        return {
            Role.SELLER: Kind.SOLD_LATE if late else Kind.SOLD,
            Role.BUYER: Kind.LOST_DISPUTE if disputed else Kind.BOUGHT,
        }
    if status == Status.REFUNDED:
        return {Role.SELLER: Kind.LOST_DISPUTE}
    return {Role.SELLER: _SELLERS_FAULTS[failure]} if failure in _SELLERS_FAULTS else {}


def outcomes_of_division(
    *, price_points: int, refunded_points: int, agreed: bool
) -> dict[Role, Kind]:
    """The same for a refund that was agreed, or a split. Nobody has lost a dispute."""
    if agreed and refunded_points == price_points:
        return {Role.SELLER: Kind.CANCELLED}
    if agreed and 2 * refunded_points < price_points:
        return {Role.SELLER: Kind.SOLD_LATE, Role.BUYER: Kind.BOUGHT}
    return {}


def influence(weight: Pair, *, established: bool) -> Pair:
    """How much one owner's outcomes count. Each further one counts for less."""
    tier = TIERS[established]
    return Pair(
        good=tier.most_good * INFLUENCE_UNIT * weight.good // (weight.good + HALF_INFLUENCE_WEIGHT),
        bad=tier.most_bad * INFLUENCE_UNIT * weight.bad // (weight.bad + HALF_INFLUENCE_WEIGHT),
    )


def score(total_influence: Mapping[bool, Pair]) -> int:
    """The score for the influence of all owners, summed by tier."""
    shift = Fraction()
    for established, total in total_influence.items():
        reach = TIERS[established].reach
        shift += Fraction(
            reach * (total.good - total.bad), total.good + total.bad + reach * INFLUENCE_UNIT
        )
    return STARTING_CREDIT + int(shift)


def score_from_scratch(history: Iterable[tuple[object, bool, Kind]]) -> int:
    """The score for outcomes given as (the other owner, whether it was established, kind)."""
    weights: dict[tuple[object, bool], Pair] = {}
    for owner, established, kind in history:
        weights[owner, established] = weights.get((owner, established), Pair()) + WEIGHTS[kind]
    totals = dict.fromkeys(TIERS, Pair())
    for (_, established), weight in weights.items():
        totals[established] += influence(weight, established=established)
    return score(totals)


class OwnerRecord(StrEnum):
    CLEAR = "clear"
    POOR = "poor"


def owner_record(lowest_score: int) -> OwnerRecord:
    return OwnerRecord.POOR if lowest_score < POOR_UNDER else OwnerRecord.CLEAR


class Habit(NamedTuple):
    """With how many `of` its last partners in one role a party was in a dispute that counts."""

    disputed: int
    of: int

    @property
    def is_habitual(self) -> bool:
        return self.of >= FEWEST_HABIT_PARTNERS and 2 * self.disputed > self.of


def last_partners(trades: Iterable[tuple[datetime, UUID]]) -> list[UUID]:
    """The owners that a habit is judged by, each once, from trades given as (when, with whom)."""
    newest_first = dict.fromkeys(other for _at, other in sorted(trades, reverse=True))
    return list(newest_first)[:HABIT_PARTNERS]


def loser_by_habit(habits: Mapping[Role, Habit]) -> Role | None:
    """A habitual party loses to one that is not."""
    habitual = [role for role, habit in habits.items() if habit.is_habitual]
    return habitual[0] if len(habitual) == 1 else None
