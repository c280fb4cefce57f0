"""The manifest: what each action costs, whether it is in search, its editor and its versions."""

from typing import Any

import django_filters
from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from relay_billing.actions.manifests import publish_manifest, publish_rest, read_actions
from relay_billing.models import Pricing, Supplier
from relay_billing.pages.fields import YuanField
from relay_billing.pages.supplier.base import SupplierPage, supplier_page, tell_of_withdrawal
from relay_billing.pages.supplier.manifest_form import ManifestForm, as_text, starter_text
from relay_billing.pages.supplier.manifest_keys import explained_keys
from relay_billing.pages.supplier.manifest_review import review_context
from relay_billing.queries.funds import tariff_of
from relay_billing.queries.manifests import (
    has_passed_acceptance,
    manifest_in_force,
    pending_manifest,
    unlisted_reasons,
)
from relay_billing.queries.user_limits import held_limit_in_force
from relay_billing.rules import fees
from relay_billing.rules.money import MAX_CENTS
from relay_billing.rules.roles import Permission
from relay_billing.rules.terms import Terms, highest_amount_cents
from relay_billing.vocabulary import Billing, ManifestStatus, Mode
from tavern.core.pages.forms import PageForm
from tavern.core.pages.guards import press
from tavern.core.pages.lists import browse, browse_plain
from tavern.core.text import searchable, words_of

EXAMPLE_PRICE_CENTS = 10_000


class ActionFilter(forms.Form):
    q = forms.CharField(label=_("Action name or id"), required=False)
    price = YuanField(label=_("Try a deal price"), required=False)


class RestForm(PageForm):
    version = forms.IntegerField()


class VersionFilter(django_filters.FilterSet):  # type: ignore[misc]
    status = django_filters.ChoiceFilter(
        label=_("Status"), choices=ManifestStatus.choices, empty_label=_("All")
    )


@supplier_page(Permission.MANAGE)
def manifest(page: SupplierPage) -> HttpResponse:
    request, supplier = page.request, page.supplier
    in_force = manifest_in_force(supplier)
    form = ManifestForm.of(request, name="edit", editing=lambda: _saved(supplier))
    form.fields["text"].initial = starter_text(supplier.tier)

    def publish(data: dict[str, Any]) -> str:
        if form.unknown and not form.is_confirmed(form.unknown):
            read_actions(supplier, data["actions"])  # its errors cannot be overruled
            form.ask(
                form.unknown,
                gettext(
                    "Nothing was saved: the keys named below are not known, and would be dropped. "
                    "Correct them, or save without them."
                ),
            )
        saved = publish_manifest(
            supplier=supplier, actions=data["actions"], by=page.person, now=page.now
        )
        if pending_manifest(saved):
            messages.warning(request, _("The manifest is sent to staff, and is not in force yet."))
        else:
            messages.success(request, _("The manifest is saved."))
        tell_of_withdrawal(page, saved)
        return page.url("manifest")

    def keep_rest(data: dict[str, Any]) -> str:
        publish_rest(supplier_id=supplier.id, by=page.person, now=page.now, **data)
        messages.success(request, _("The other changes are in force."))
        return page.url("manifest")

    versions = supplier.manifests.defer("actions_json").order_by("-version")
    return (
        form.act(request, publish)
        or press(request, RestForm.of(request, name="rest"), keep_rest)
        or page.show(
            "manifest",
            form=form,
            keys=explained_keys(),
            in_force=in_force,
            needs_check=supplier.may_take("submit")
            and not supplier.has_desk
            and not has_passed_acceptance(supplier),
            versions=browse(request, VersionFilter, versions, per_page=10, prefix="versions"),
            **review_context(supplier, in_force),
            **_priced_actions(page, in_force.actions if in_force else []),
        )
    )


@supplier_page(Permission.READ_SETUP)
def version(page: SupplierPage, version: int) -> HttpResponse:
    found = get_object_or_404(page.supplier.manifests, version=version)
    return page.show("manifest_version", manifest=found, text=as_text(found))


def _saved(supplier: Supplier) -> dict[str, Any]:
    newest = pending_manifest(supplier) or manifest_in_force(supplier)
    return {"text": as_text(newest)} if newest else {}


def _priced_actions(page: SupplierPage, actions: list[Terms]) -> dict[str, Any]:
    form = ActionFilter(page.request.GET)
    form.is_valid()
    words, price_cents = words_of(form.cleaned_data.get("q", "")), form.cleaned_data.get("price")
    price_cents = EXAMPLE_PRICE_CENTS if price_cents is None else price_cents
    tariff = tariff_of(page.supplier, Pricing.current(), page.now)
    reasons = unlisted_reasons(page.supplier, page.now)

    def described(terms: Terms) -> dict[str, Any]:
        amount_cents = price_cents if terms.amount_field else terms.fixed_amount_cents
        return {
            "terms": terms,
            "mode": Mode(terms.mode).label,
            "billing": Billing(terms.billing).label,
            "amount_cents": amount_cents,
            "quote": fees.quote(terms, amount_cents, tariff),
            "unlisted_reason": reasons.get(terms.id),
        }

    rows = [
        described(terms)
        for terms in actions
        if all(word in searchable(f"{terms.id} {terms.title}") for word in words)
    ]
    return {
        "actions": browse_plain(page.request, rows, form=form),
        "unbounded": _unbounded(page, actions, tariff),
        "tariff": tariff,
        "listed": len(actions) - len(reasons),
    }


def _unbounded(
    page: SupplierPage, actions: list[Terms], tariff: fees.Tariff
) -> list[tuple[Terms, int]]:
    """Actions whose fee follows an amount with no maximum, with the most that one order holds."""
    has_limit = page.supplier.max_held_per_user_cents is not None
    limit_cents = held_limit_in_force(page.supplier, page.now) if has_limit else MAX_CENTS
    quotes = [(terms, fees.usual_quote(terms, MAX_CENTS, tariff)) for terms in actions]
    return [
        (terms, min(quote.fee_cents, limit_cents))
        for terms, quote in quotes
        if quote.rate_bp and terms.amount_field and highest_amount_cents(terms) is None
    ]
