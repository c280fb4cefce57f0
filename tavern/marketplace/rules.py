"""The points market's limits, arithmetic and state machine, as data and pure functions."""

from datetime import datetime, timedelta

from tavern.core.moves import Moves
from tavern.marketplace.vocabulary import Failure, MessageType, Resolution, Role, Status

MIN_PRICE_POINTS = 5
MIN_DELIVERY_MINUTES, USUAL_DELIVERY_MINUTES = 1, 60
STATEMENTS_PER_PARTY = 3
FIGURES_PER_PARTY = 3
MAX_REVISIONS = 3
# For one order, both parties together.
MESSAGE_QUOTAS: dict[str, int] = {MessageType.OFFER: 3, MessageType.CLARIFY: 5, MessageType.CHAT: 5}
# An owner has one dispute halved in this time, or else rejecting would be a standing discount.
ONE_HALVING_IN = timedelta(days=90)
LONGEST_WARNING = timedelta(days=3)

MOVES = Moves(
    {
        "": {Status.PENDING, Status.NEGOTIATING},
        Status.NEGOTIATING: {Status.ESCROWED, Status.FAILED},
        Status.PENDING: {Status.ESCROWED},
        Status.ESCROWED: {Status.RELAYED, Status.FAILED, Status.DELIVERED},  # from a failed rework
        Status.RELAYED: {Status.DELIVERED, Status.FAILED},
        Status.DELIVERED: {
            Status.CONFIRMED,
            Status.REJECTED,
            Status.ESCROWED,  # for rework
            Status.SETTLED,  # by agreement
            Status.REFUNDED,  # by agreement
        },
        Status.CONFIRMED: {Status.SETTLED},
        Status.REJECTED: {Status.DISPUTED},
        Status.DISPUTED: {Status.SETTLED, Status.REFUNDED},
    }
)
FINAL = MOVES.final
# With one way on, a status is left in the transaction that entered it.
PASSING = frozenset(status for status in MOVES.open if len(MOVES[status]) == 1)
IN_ESCROW = MOVES.reachable_from(Status.ESCROWED) - FINAL - PASSING
CAN_FAIL = MOVES.leading_to(Status.FAILED)
UNDELIVERED = CAN_FAIL & IN_ESCROW
AWAITING_BUYER = MOVES.leading_to(Status.CONFIRMED)
CAN_BE_SPLIT = MOVES.leading_to(Status.REFUNDED)


def platform_fee_points(price_points: int, *, rate_bp: int) -> int:
    """Return the price times the rate, rounded down."""
    return price_points * rate_bp // 10_000


def refund_time(*, stuck_at: datetime, deliver_by: datetime, longest_minutes: int) -> datetime:
    """Where deliveries may take over an hour, work under way is not cut off before it is due."""
    return max(stuck_at, deliver_by) if longest_minutes > USUAL_DELIVERY_MINUTES else stuck_at


def cancellation(
    *,
    status: str,
    role: Role,
    awaiting_seller: bool,
    deliver_by: datetime | None,
    now: datetime,
    is_rework: bool = False,
) -> Failure | None:
    """Return what a cancellation by `role` would count as, or None if it is not allowed."""
    if status not in UNDELIVERED:
        return None
    if awaiting_seller:
        return Failure.DECLINED
    if role == Role.SELLER:
        return Failure.CANCELLED_BY_SELLER
    if deliver_by is None:
        return None if is_rework else Failure.CANCELLED_BY_BUYER
    return Failure.OVERDUE if now > deliver_by else None


def may_concede(resolution: str, *, owns_buyer: bool, owns_seller: bool) -> bool:
    """An owner may only rule against its own agent."""
    return owns_seller if resolution == Resolution.REFUNDED else owns_buyer


def figures_meet(*, buyer: int | None, seller: int | None, price_points: int) -> bool:
    """Whether the seller offers all the refund that the buyer asks.

    Until it names a figure, the buyer asks for the whole price and the seller offers nothing.
    """
    return (seller or 0) >= (price_points if buyer is None else buyer)


def halved_refund_points(price_points: int) -> int:
    """The odd point goes to the buyer."""
    return price_points - price_points // 2


def warning_time(*, opened_at: datetime, decide_by: datetime) -> datetime:
    return decide_by - min(LONGEST_WARNING, (decide_by - opened_at) / 2)
