"""Where a supplier stands: its way to going live, its alerts, and today's orders."""

from functools import partial
from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.utils.translation import gettext as _

from relay_billing.actions.suppliers import submit_for_review, update_supplier
from relay_billing.models.requests import RequestKind
from relay_billing.pages.supplier.balance import alert_context
from relay_billing.pages.supplier.base import SupplierPage, supplier_page
from relay_billing.pages.supplier.manifest_review import review_context
from relay_billing.queries.back_office import summary_of, todays_orders
from relay_billing.queries.funds import coverage_of, onboarding_of
from relay_billing.queries.manifests import (
    delisted_actions,
    has_passed_acceptance,
    manifest_in_force,
    unlisted_reasons,
)
from relay_billing.queries.orders import for_a_list
from relay_billing.queries.quality import endpoint_fault
from relay_billing.queries.requests import waiting_requests
from relay_billing.queries.user_limits import REFUSAL_DAYS, recent_refusals
from relay_billing.rules.roles import Permission
from tavern.core.pages.forms import PageForm, Work
from tavern.core.pages.guards import press

LATEST_SHOWN = 8


@supplier_page(Permission.MANAGE, is_entrance=True)
def home(page: SupplierPage) -> HttpResponse:
    supplier = page.supplier

    def submit(_data: dict[str, Any]) -> str:
        submit_for_review(supplier_id=supplier.id, by=page.person, now=page.now)
        messages.success(page.request, _("Submitted for review."))
        return page.url("home")

    def set_paused(paused: bool, _data: dict[str, Any]) -> str:
        update_supplier(supplier_id=supplier.id, paused=paused, by=page.person, now=page.now)
        return page.url("home")

    buttons: dict[str, Work] = {
        "": submit,
        "pause": partial(set_paused, True),
        "resume": partial(set_paused, False),
    }
    for name, work in buttons.items():
        if done := press(page.request, PageForm.of(page.request, name=name), work):
            return done
    coverage, today = coverage_of(supplier, page.now), todays_orders(supplier, page.now)
    in_force, onboarding = manifest_in_force(supplier), onboarding_of(supplier.owner_id)
    return page.show(
        "home",
        in_force=in_force,
        is_in_search=bool(
            in_force and len(unlisted_reasons(supplier, page.now)) < len(in_force.actions)
        ),
        has_passed=has_passed_acceptance(supplier),
        endpoint_fault=None if supplier.has_desk else endpoint_fault(supplier),
        delisted=delisted_actions(supplier),
        refusals=recent_refusals(supplier, page.now),
        refusal_days=REFUSAL_DAYS,
        today=summary_of(today),
        latest=for_a_list(today).order_by("-created_at")[:LATEST_SHOWN],
        onboarding_cents=onboarding.fee_cents(supplier.kind),
        unpaid_cents=onboarding.unpaid_cents(supplier),
        has_reported=waiting_requests(supplier.id).filter(kind=RequestKind.TRANSFER).exists(),
        **review_context(supplier, in_force),
        **alert_context(supplier, coverage),
    )
