"""A supplier's quality figures, and when they suspend it or send it to review."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import timedelta
from fractions import Fraction
from typing import NamedTuple

from relay_billing.vocabulary import Status

WINDOW = timedelta(hours=24)
DISPUTE_WINDOW = timedelta(days=7)
REVIEW_AFTER = timedelta(days=30)
ORDERS_TO_SUSPEND = 20
LOWEST_SUCCESS_RATE = Fraction(8, 10)
HIGHEST_TIMEOUT_RATE = Fraction(2, 10)
HIGHEST_P95_MS = 30_000
HIGHEST_DISPUTE_RATE = Fraction(1, 10)
BUSINESS_OUTCOMES = ("not_available", "invalid_input")


class Sample(NamedTuple):
    """One order, as it stands. `neglected` is an expiry that was the supplier's to prevent."""

    status: str
    error_code: str
    neglected: bool
    timed_out: bool
    answer_ms: int

    @property
    def is_failure(self) -> bool:
        broke = self.status == Status.FAILED and self.error_code not in BUSINESS_OUTCOMES
        return broke or self.status == Status.UNKNOWN or self.neglected

    @property
    def is_timeout(self) -> bool:
        return self.timed_out or self.neglected


@dataclass(frozen=True)
class Figures:
    orders: int = 0
    failures: int = 0
    timeouts: int = 0
    first_answer_p95_ms: int | None = None

    @property
    def success_rate(self) -> Fraction | None:
        return ratio(self.orders - self.failures, self.orders)

    @property
    def timeout_rate(self) -> Fraction | None:
        return ratio(self.timeouts, self.orders)

    @property
    def rank(self) -> int:
        """The success rate in basis points, drawn toward 80% as if by five more orders, so that
        one lucky order does not outrank a long good record."""
        return 10_000 * (self.orders - self.failures + 4) // (self.orders + 5)

    def breaches(self) -> dict[str, float]:
        """The figures that suspend the supplier. One exactly at its limit does not."""
        if self.orders < ORDERS_TO_SUSPEND:
            return {}
        past_limit = {
            "success_rate": self.orders - self.failures < LOWEST_SUCCESS_RATE * self.orders,
            "timeout_rate": self.timeouts > HIGHEST_TIMEOUT_RATE * self.orders,
            "first_answer_p95_ms": (self.first_answer_p95_ms or 0) > HIGHEST_P95_MS,
        }
        return {name: getattr(self, name) for name, is_past in past_limit.items() if is_past}


def ratio(part: int, whole: int) -> Fraction | None:
    """A rate from 0 to 1, or None with nothing to measure."""
    return min(Fraction(part, whole), Fraction(1)) if whole else None


def measure(orders: Iterable[Sample]) -> Figures:
    samples = list(orders)
    times = sorted(sample.answer_ms for sample in samples)
    nearest_rank = -(-95 * len(times) // 100)
    return Figures(
        orders=len(samples),
        failures=sum(sample.is_failure for sample in samples),
        timeouts=sum(sample.is_timeout for sample in samples),
        first_answer_p95_ms=times[nearest_rank - 1] if times else None,
    )
