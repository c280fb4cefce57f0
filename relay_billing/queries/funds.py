"""What a supplier pays, what it has, and how far that goes."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from uuid import UUID

from relay_billing.models import (
    Action,
    FirstApproval,
    Pricing,
    Supplier,
)
from relay_billing.queries.orders import orders_of_supplier
from relay_billing.rules import advice, credit
from relay_billing.rules.credit import Funds
from relay_billing.rules.fees import ONBOARDING_FEE_CENTS, Tariff
from relay_billing.rules.terms import Terms
from relay_billing.vocabulary import Alert, SupplierStatus
from tavern.accounts.addresses import counted_with
from tavern.accounts.models import Owner
from tavern.core.db.hot_queries import ID, HotQuery


def tariff_of(supplier: Supplier, pricing: Pricing, now: datetime) -> Tariff:
    rates = [pricing.rate_bp]
    if supplier.has_discount(now):
        rates.append(supplier.discount_rate_bp or 0)
    return Tariff(
        rate_bp=min(rates),
        query_price_cents=pricing.query_price_cents,
        overdraft_cents=pricing.overdraft_cents,
        order_fee_waived=pricing.order_fee_waived,
        onboarding_fee_waived=pricing.onboarding_fee_waived,
    )


def funds_of(supplier: Supplier, pricing: Pricing, now: datetime) -> Funds:
    return Funds(
        tariff=tariff_of(supplier, pricing, now),
        balance_cents=supplier.account.balance or 0,
        held_cents=supplier.account.held,
        topups_cents=supplier.topups_cents,
        onboarding_fee_cents=supplier.onboarding_fee_cents,
        trial_credit_cents=supplier.trial_credit_cents,
        min_alert_line_cents=supplier.min_alert_line_cents or 0,
    )


@dataclass(frozen=True)
class Onboarding:
    """What an owner's next approval would take. Only its first has a fee and a trial credit."""

    is_first: bool
    is_waived: bool
    owner_id: UUID

    @cached_property
    def is_trial_taken(self) -> bool:
        return self.is_first and was_trial_taken(Owner(id=self.owner_id))

    def fee_cents(self, kind: str) -> int:
        return ONBOARDING_FEE_CENTS[kind] if self.is_first and not self.is_waived else 0

    def unpaid_cents(self, supplier: Supplier) -> int:
        fee_cents = self.fee_cents(supplier.kind)
        if not fee_cents or supplier.status == SupplierStatus.CLOSED:
            return 0
        return max(0, fee_cents - (supplier.account.balance or 0))


def onboarding_of(owner_id: UUID) -> Onboarding:
    return Onboarding(
        is_first=not FirstApproval.objects.filter(owner_id=owner_id).exists(),
        is_waived=Pricing.current().onboarding_fee_waived,
        owner_id=owner_id,
    )


def was_trial_taken(owner: Owner) -> bool:
    """Whether another account with the owner's address has had the trial credit."""
    return Supplier.objects.filter(owner__in=counted_with(owner), trial_credit_cents__gt=0).exists()


def unpaid_onboarding_cents(supplier: Supplier) -> int:
    """What the supplier must still top up before staff can approve it."""
    return onboarding_of(supplier.owner_id).unpaid_cents(supplier)


@dataclass(frozen=True)
class Coverage:
    """A supplier's funds beside the actions that they must cover."""

    funds: Funds
    actions: list[Terms]

    @property
    def alert(self) -> Alert:
        return credit.alert_level(self.actions, self.funds)

    @property
    def alert_line(self) -> credit.AlertLine:
        return credit.alert_line(self.actions, self.funds.tariff, self.funds.min_alert_line_cents)

    @property
    def alert_line_cents(self) -> int:
        return self.alert_line.cents

    @property
    def bills(self) -> bool:
        return credit.bills(self.actions, self.funds.tariff)


_OFFERED = HotQuery(
    Action.objects.filter(supplier=ID, in_force=True, delisted_reason="")
    .only("terms_json")
    .order_by("id")
)


def coverage_of(supplier: Supplier, now: datetime) -> Coverage:
    return Coverage(
        funds_of(supplier, Pricing.current(), now),
        [action.terms for action in _OFFERED.all(id=supplier.id)],
    )


def advice_for(supplier: Supplier, coverage: Coverage) -> advice.Advice:
    return advice.advise(coverage.actions, coverage.funds, late_amounts(supplier))


def late_amounts(supplier: Supplier) -> defaultdict[str, list[int]]:
    """By action. Orders that were not sent count too: they are what a top-up is for."""
    latest = orders_of_supplier(supplier).real().order_by("-created_at")[: advice.ORDERS_SAMPLED]
    amounts = defaultdict[str, list[int]](list)
    for action, cents in latest.values_list("action", "deal_cents"):
        if cents is not None:
            amounts[action].append(cents)
    return amounts
