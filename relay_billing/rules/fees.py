"""What a supplier pays."""

from dataclasses import dataclass
from typing import NamedTuple

from relay_billing.rules.terms import Terms
from relay_billing.vocabulary import Billing, SupplierKind

TRIAL_CREDIT_CENTS = 10_000
ONBOARDING_FEE_CENTS: dict[str, int] = {
    SupplierKind.INDIVIDUAL: 3_000,
    SupplierKind.MERCHANT: 30_000,
}


@dataclass(frozen=True)
class Tariff:
    """The prices that apply to one supplier at one moment."""

    rate_bp: int
    query_price_cents: int
    overdraft_cents: int
    order_fee_waived: bool
    onboarding_fee_waived: bool


class Quote(NamedTuple):
    """An order's fee. The rate is 0 unless the fee is a share of the amount."""

    fee_cents: int
    rate_bp: int = 0


def commission_cents(*, amount_cents: int, rate_bp: int) -> int:
    """The amount times the rate, rounded half up to the fen."""
    return (amount_cents * rate_bp + 5_000) // 10_000


def quote(terms: Terms, amount_cents: int | None, tariff: Tariff) -> Quote:
    return Quote(0) if tariff.order_fee_waived else usual_quote(terms, amount_cents, tariff)


def usual_quote(terms: Terms, amount_cents: int | None, tariff: Tariff) -> Quote:
    """The fee outside the promotion."""
    if terms.read_only:
        return Quote(tariff.query_price_cents)
    if terms.billing == Billing.NONE:
        return Quote(0)
    if amount_cents is None:
        return Quote(terms.fee)
    return Quote(
        commission_cents(amount_cents=amount_cents, rate_bp=tariff.rate_bp), tariff.rate_bp
    )


def fee_known_in_advance(terms: Terms, tariff: Tariff) -> int:
    """One order's usual fee, or 0 where that depends on the input."""
    return usual_quote(
        terms, 0 if terms.amount_field else terms.fixed_amount_cents, tariff
    ).fee_cents
