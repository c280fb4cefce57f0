"""The platform's own accounts. Their ids are constants, so using one costs no query."""

from dataclasses import dataclass
from uuid import UUID

from ledger.models import Unit


@dataclass(frozen=True)
class PlatformAccount:
    id: UUID
    unit: Unit
    name: str


POINTS_MINT = PlatformAccount(UUID(int=1), Unit.POINTS, "platform:points:mint")
POINTS_ESCROW = PlatformAccount(UUID(int=2), Unit.POINTS, "platform:points:escrow")
POINTS_FEES = PlatformAccount(UUID(int=3), Unit.POINTS, "platform:points:fees")

# Cash paid in, trial credit given, fees earned and clawbacks are kept apart for the accountant.
FEN_CASH = PlatformAccount(UUID(int=4), Unit.FEN, "platform:fen:cash")
FEN_TRIALS = PlatformAccount(UUID(int=5), Unit.FEN, "platform:fen:trials")
FEN_FEES = PlatformAccount(UUID(int=6), Unit.FEN, "platform:fen:fees")
FEN_CLAWBACKS = PlatformAccount(UUID(int=7), Unit.FEN, "platform:fen:clawbacks")

PLATFORM_ACCOUNTS = {
    account.id: account
    for account in (
        POINTS_MINT,
        POINTS_ESCROW,
        POINTS_FEES,
        FEN_CASH,
        FEN_TRIALS,
        FEN_FEES,
        FEN_CLAWBACKS,
    )
}
