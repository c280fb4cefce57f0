"""Suppliers, their funds and their manifests, and who may see them."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from uuid import UUID

from django.db.models import Model, QuerySet
from django.utils.translation import gettext as _

from ledger.models import Entry
from relay_billing.errors import AcceptanceNotFound, SupplierNotFound, WrongRole
from relay_billing.models import (
    AcceptanceCheck,
    Action,
    Dispute,
    FirstApproval,
    Invoice,
    Manifest,
    Order,
    Pricing,
    Supplier,
    TopUp,
)
from relay_billing.queries.orders import orders_of_supplier
from relay_billing.rules import advice, credit, roles
from relay_billing.rules.credit import Funds
from relay_billing.rules.fees import ONBOARDING_FEE_CENTS, Tariff
from relay_billing.rules.money import with_sign
from relay_billing.rules.roles import Permission as Permission
from relay_billing.rules.terms import Terms
from relay_billing.vocabulary import Alert, ManifestStatus, SupplierStatus
from relay_billing.wire.probes import Finding
from tavern.accounts.addresses import counted_with
from tavern.accounts.models import Owner
from tavern.core import staff

# Staff have these when the admin would show them the model, and never have any other.
_STAFF_READ: dict[Permission, type[Model]] = {
    Permission.READ: Supplier,
    Permission.READ_MONEY: Supplier,
    Permission.READ_SETUP: Supplier,
    Permission.READ_MEMBERS: Supplier,
    Permission.READ_INVOICES: Invoice,
    Permission.READ_LEDGER: Entry,
    Permission.READ_ORDERS: Order,
    Permission.READ_FEES: Order,
    Permission.READ_CALLS: Order,
    Permission.READ_DISPUTES: Dispute,
    Permission.READ_TOPUPS: TopUp,
}


def get_supplier(
    supplier_id: UUID, actor: Owner | Supplier, permission: Permission, *, admit_staff: bool = True
) -> Supplier:
    """Every door's way to a supplier. To a stranger it does not exist, and a member is refused
    what its role lacks."""
    supplier = Supplier.objects.select_related("account").filter(id=supplier_id).first()
    if supplier is None:
        raise SupplierNotFound
    granted = permissions_of(actor, supplier)
    if permission in granted or (admit_staff and _staff_may(actor, permission)):
        return supplier
    raise WrongRole if granted else SupplierNotFound


def permissions_of(actor: Owner | Supplier, supplier: Supplier) -> frozenset[Permission]:
    """What an actor may do as one of the supplier's own. Each route says if it takes a key."""
    if actor.id == (supplier.id if isinstance(actor, Supplier) else supplier.owner_id):
        return roles.EVERYTHING
    member = supplier.members.active().filter(user_id=actor.id).only("supplier", "role").first()
    return roles.granted_to(member.role) if member else frozenset()


def may(actor: Owner | Supplier, supplier: Supplier, permission: Permission) -> bool:
    """For a part of an answer that needs more than the whole does."""
    return permission in permissions_of(actor, supplier) or _staff_may(actor, permission)


def _staff_may(actor: Owner | Supplier, permission: Permission) -> bool:
    model = _STAFF_READ.get(permission)
    return isinstance(actor, Owner) and model is not None and staff.may_read(actor, model)


def tariff_of(supplier: Supplier, pricing: Pricing, now: datetime) -> Tariff:
    rates = [pricing.rate_bp]
    if supplier.discount_until and now < supplier.discount_until:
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


def coverage_of(supplier: Supplier, now: datetime) -> Coverage:
    offered = supplier.actions.filter(in_force=True, delisted_reason="").order_by("id")
    return Coverage(
        funds_of(supplier, Pricing.current(), now),
        [action.terms for action in offered.only("supplier", "terms_json")],
    )


def advice_for(supplier: Supplier, coverage: Coverage) -> advice.Advice:
    return advice.advise(coverage.actions, coverage.funds, _late_amounts(supplier))


def _late_amounts(supplier: Supplier) -> defaultdict[str, list[int]]:
    """By action. Orders that were not sent count too: they are what a top-up is for."""
    latest = orders_of_supplier(supplier).real().order_by("-created_at")[: advice.ORDERS_SAMPLED]
    amounts = defaultdict[str, list[int]](list)
    for action, cents in latest.values_list("action", "deal_cents"):
        if cents is not None:
            amounts[action].append(cents)
    return amounts


def delisted_actions(supplier: Supplier) -> QuerySet[Action]:
    return supplier.actions.filter(in_force=True).exclude(delisted_reason="").order_by("id")


def manifest_in_force(supplier: Supplier) -> Manifest | None:
    return supplier.manifests.filter(status=ManifestStatus.IN_FORCE).first()


def pending_manifest(supplier: Supplier) -> Manifest | None:
    return supplier.manifests.filter(status=ManifestStatus.PENDING).first()


def rejected_manifest(supplier: Supplier) -> Manifest | None:
    """The newest version, if staff rejected it."""
    newest = supplier.manifests.defer("actions_json").order_by("version").last()
    return newest if newest and newest.status == ManifestStatus.REJECTED else None


def newest_actions(supplier: Supplier) -> list[Terms]:
    """Those that the next change starts from: waiting for staff, or else in force."""
    newest = pending_manifest(supplier) or manifest_in_force(supplier)
    return newest.actions if newest else []


def rejected_actions(supplier: Supplier) -> list[Terms]:
    """Those that the newest version would have added, if staff rejected it."""
    if (rejected := rejected_manifest(supplier)) is None:
        return []
    kept = {terms.id for terms in newest_actions(supplier)}
    return [terms for terms in rejected.actions if terms.id not in kept]


def unlisted_reasons(supplier: Supplier, now: datetime) -> dict[str, str]:
    """For each action that is not in search now: what is wrong, and what mends it."""
    funds, lately = funds_of(supplier, Pricing.current(), now), _late_amounts(supplier)
    return {
        action.key: reason
        for action in supplier.actions.filter(in_force=True)
        if (reason := _unlisted_reason(supplier, action, funds, lately[action.key]))
    }


def _unlisted_reason(
    supplier: Supplier, action: Action, funds: Funds, lately: list[int]
) -> str | None:
    if action.delisted_reason and supplier.status != SupplierStatus.CLOSED:
        return _("Staff delisted it: %s. Ask them to relist it.") % action.delisted_reason
    if supplier.status != SupplierStatus.LIVE:
        return _("The supplier is %s. Only a live one is listed.") % supplier.get_status_display()
    if supplier.paused:
        return _("You have paused new orders. Resume to list it again.")
    if (need := advice.need_of(action.terms, funds, lately)).is_hidden:
        amount = with_sign(need.top_up_cents)
        return _("Your funds do not cover its fee. Top up %s to list it.") % amount
    return None


def latest_acceptance(supplier: Supplier) -> AcceptanceCheck:
    check = supplier.acceptance_checks.order_by("id").last()
    if check is None:
        raise AcceptanceNotFound
    return check


def findings_of(check: AcceptanceCheck) -> list[Finding]:
    return [Finding(**stored) for stored in check.findings]
