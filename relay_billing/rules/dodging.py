"""The three signs that a supplier serves customers without reporting the sale.

Each has an honest explanation too, so all that one does is to bring the orders before staff.
"""

from dataclasses import dataclass
from datetime import timedelta
from enum import StrEnum
from fractions import Fraction

from relay_billing.rules.quality import as_float, ratio

WINDOW = timedelta(days=30)
OWNERS_TO_REVIEW = 3
ORDERS_TO_REVIEW = 20
LOWEST_PAID_RATE = Fraction(1, 5)
HIGHEST_UNREPORTED_RATE = Fraction(1, 5)

# A user is asked this long after the booking's time, when the visit is likely to be over.
ASKED_AFTER = timedelta(hours=3)
TIME_TO_ANSWER = timedelta(days=7)


class Sign(StrEnum):
    HAPPENED = "happened"
    UNPAID = "unpaid"
    UNREPORTED = "unreported"


@dataclass(frozen=True)
class Tally:
    # Those who say that a confirmed booking took place, though it was not completed.
    witnesses: int = 0
    # Orders that had a fee, how many owners placed them, and how many brought the fee.
    fee_orders: int = 0
    fee_owners: int = 0
    paid_orders: int = 0
    # Confirmed bookings, and how many of them were left to expire.
    bookings: int = 0
    unreported: int = 0

    @property
    def paid_rate(self) -> float | None:
        return as_float(ratio(self.paid_orders, self.fee_orders))

    @property
    def unreported_rate(self) -> float | None:
        return as_float(ratio(self.unreported, self.bookings))

    def past_limits(self) -> list[Sign]:
        """On however few orders. A share exactly at its limit is not past it."""
        tests = {
            Sign.HAPPENED: self.witnesses >= OWNERS_TO_REVIEW,
            Sign.UNPAID: self.paid_orders < LOWEST_PAID_RATE * self.fee_orders,
            Sign.UNREPORTED: self.unreported > HIGHEST_UNREPORTED_RATE * self.bookings,
        }
        return [sign for sign, is_past in tests.items() if is_past]

    def signs(self) -> list[Sign]:
        """Those that send the supplier to review."""
        is_enough = {
            Sign.HAPPENED: True,
            Sign.UNPAID: self.fee_orders >= ORDERS_TO_REVIEW
            and self.fee_owners >= OWNERS_TO_REVIEW,
            Sign.UNREPORTED: self.bookings >= ORDERS_TO_REVIEW,
        }
        return [sign for sign in self.past_limits() if is_enough[sign]]
