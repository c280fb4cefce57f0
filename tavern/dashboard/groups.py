"""The groups that every site starts with. One that an operator made or changed is left alone."""

from itertools import chain, count

from django.contrib.auth.models import Group, Permission
from django.db import transaction

from tavern.core.staff import permission_key
from tavern.dashboard.models import ReadyGroup

READY_GROUPS = {
    "review": {
        "relay_billing.review_supplier",
        "relay_billing.review_manifest",
        "relay_billing.suspend_supplier",
        "relay_billing.clear_review",
        "relay_billing.delist_action",
        # A supplier comes under review for its orders or its disputes.
        "relay_billing.view_order",
        "relay_billing.view_dispute",
    },
    "finance": {
        "relay_billing.top_up_supplier",
        "relay_billing.claw_back_supplier",
        "relay_billing.pay_out_supplier",
        "relay_billing.reverse_adjustment",
        "relay_billing.discount_supplier",
        "relay_billing.change_topup",
        "relay_billing.change_pricing",
        "relay_billing.change_payee",
        "relay_billing.issue_invoice",
        "ledger.view_entry",
        "ledger.view_account",
    },
    "arbitration": {
        "relay_billing.rule_dispute",
        "relay_billing.reconcile_order",
        "marketplace.rule_dispute",
        "marketplace.view_order",
        "marketplace.view_listing",
        "reviews.hide_review",
    },
    "moderation": {
        "moderation.dismiss_case",
        "marketplace.take_down_listing",
        "demands.take_down_demand",
        "reviews.hide_review",
        "accounts.disable_agent",
        "accounts.change_owner",
        "relay_billing.suspend_supplier",
    },
}


@transaction.atomic
def ship_groups() -> None:
    """Make each group once, and keep it up to date for as long as nobody changes it."""
    existing = {permission_key(each): each for each in Permission.objects.all()}
    for key, permissions in READY_GROUPS.items():
        ready, is_new = ReadyGroup.objects.get_or_create(key=key)
        if is_new:
            ready.group = Group.objects.create(name=_free_name(key))
        wanted = sorted(permissions & existing.keys())
        if ready.group and ready.given != wanted and _held(ready.group) == ready.given:
            ready.group.permissions.set(existing[each] for each in wanted)
            ready.given = wanted
            ready.save()


def _held(group: Group) -> list[str]:
    return sorted(map(permission_key, group.permissions.all()))


def _free_name(key: str) -> str:
    names = chain([key], (f"{key} {number}" for number in count(2)))
    return next(name for name in names if not Group.objects.filter(name=name).exists())
