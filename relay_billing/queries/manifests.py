"""A supplier's manifests and acceptance checks, and why an action is not on show."""

from datetime import datetime

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from relay_billing.errors import AcceptanceNotFound
from relay_billing.models import (
    AcceptanceCheck,
    Action,
    Manifest,
    Pricing,
    Supplier,
)
from relay_billing.queries.funds import funds_of, late_amounts
from relay_billing.rules import advice
from relay_billing.rules.credit import Funds
from relay_billing.rules.money import with_sign
from relay_billing.rules.terms import Terms
from relay_billing.vocabulary import CheckStatus, ManifestStatus, SupplierStatus
from relay_billing.wire.probes import Finding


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
    funds, lately = funds_of(supplier, Pricing.current(), now), late_amounts(supplier)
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


def has_passed_acceptance(supplier: Supplier) -> bool:
    """Whether the last finished check of the present manifest and endpoint passed."""
    checks = supplier.acceptance_checks.filter(
        manifest=manifest_in_force(supplier), endpoint_url=supplier.endpoint_url
    )
    last = checks.exclude(status=CheckStatus.RUNNING).order_by("id").last()
    return last is not None and last.status == CheckStatus.PASSED
