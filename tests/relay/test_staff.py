"""Each staff action needs a permission of its own, and is logged with who and why."""

import pytest
from django.contrib.auth.models import Permission

from relay_billing.models import StaffAction
from tavern.accounts.models import Owner
from tests.support.api import answer, refusal
from tests.support.booking import COMPLETED, ROOT, action

WHY = {"reason": "有凭有据"}
DISCOUNT = WHY | {"rate_bp": 100, "until": "2999-01-01T00:00:00Z"}
# The name in the log: (permission, method, route, body)
ACTIONS = {
    "pricing": ("change_pricing", "PATCH", "pricing", WHY | {"rate_bp": 1}),
    "approve": ("review_supplier", "POST", "{applicant}/approve", WHY),
    "reject": ("review_supplier", "POST", "{applicant}/reject", WHY),
    "suspend": ("suspend_supplier", "POST", "{shop}/suspend", WHY),
    "resume": ("suspend_supplier", "POST", "{suspended}/resume", WHY),
    "approve_manifest": (
        "review_manifest",
        "POST",
        "{shop}/manifest/approve",
        WHY | {"version": 2},
    ),
    "reject_manifest": ("review_manifest", "POST", "{shop}/manifest/reject", WHY | {"version": 2}),
    "delist": ("delist_action", "POST", "{shop}/actions/book/delist", WHY),
    "relist": ("delist_action", "POST", "{shop}/actions/book/relist", WHY),
    "top_up": (
        "top_up_supplier",
        "POST",
        "{shop}/topups",
        {"amount_cents": 1, "voucher": "有凭有据"},
    ),
    "claw_back": ("claw_back_supplier", "POST", "{shop}/clawbacks", WHY | {"amount_cents": 1}),
    "discount": ("discount_supplier", "PUT", "{shop}/discount", DISCOUNT),
    "end_discount": ("discount_supplier", "DELETE", "{shop}/discount", WHY),
    "reconcile": (
        "reconcile_order",
        "POST",
        "orders/{unknown}/reconcile",
        {"outcome": "failed", "note": "有凭有据"},
    ),
    "rule": ("rule_dispute", "POST", "disputes/{dispute}/rule", WHY | {"outcome": "dismiss"}),
}


@pytest.fixture
def subjects(relay, guest):
    shop, suspended = relay.live_supplier(), relay.live_supplier()
    applicant = relay.new_supplier(action(), owner=shop.owner).submit()
    answer(suspended.staff_post("suspend", reason="核查"))
    answer(shop.publish(action(), action("new")))
    return {
        "shop": f"suppliers/{shop.id}",
        "suspended": f"suppliers/{suspended.id}",
        "applicant": f"suppliers/{applicant.id}",
        "unknown": shop.order(guest).answer(500).id,
        "dispute": answer(shop.order(guest).answer(COMPLETED).dispute(), 201)["id"],
    }


@pytest.mark.runs_once
@pytest.mark.parametrize("name", ACTIONS)
def test_a_staff_action_needs_its_permission_and_is_logged(market, subjects, name):
    codename, method, route, body = ACTIONS[name]
    client = market.new_owner()
    clerk = Owner.objects.get(email=client.email)
    every = Permission.objects.filter(content_type__app_label="relay_billing")

    def attempt(permissions, *, is_staff):
        clerk.user_permissions.set(permissions)
        Owner.objects.filter(id=clerk.id).update(is_staff=is_staff)
        return client.request(method, f"{ROOT}/admin/{route.format(**subjects)}", body)

    assert refusal(attempt(every, is_staff=False)) == (403, "FORBIDDEN")
    assert refusal(attempt(every.exclude(codename=codename), is_staff=True)) == (403, "FORBIDDEN")
    assert attempt(every.filter(codename=codename), is_staff=True).is_success

    logged = StaffAction.objects.filter(by=clerk).values_list("action", "reason")
    assert list(logged) == [(name, "有凭有据")]


def test_someone_who_is_no_longer_staff_reads_no_suppliers_books(relay):
    shop = relay.new_supplier()
    assert relay.staff.get(f"{shop.path}/balance").status_code == 200

    Owner.objects.filter(email=relay.staff.email).update(is_staff=False)

    assert refusal(relay.staff.get(f"{shop.path}/balance")) == (404, "SUPPLIER_NOT_FOUND")
