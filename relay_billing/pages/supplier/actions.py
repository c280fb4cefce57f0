"""A supplier's actions without JSON: their list, and the form that adds, changes or removes one."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from relay_billing.actions.manifests import drop_action, put_action
from relay_billing.actions.suppliers import submit_for_review
from relay_billing.models import Pricing, Supplier
from relay_billing.pages.supplier.action_form import ActionForm, as_typed
from relay_billing.pages.supplier.action_templates import Template, start_from
from relay_billing.pages.supplier.base import SupplierPage, supplier_page, tell_of_withdrawal
from relay_billing.pages.supplier.manifest_review import review_context
from relay_billing.queries.funds import tariff_of
from relay_billing.queries.manifests import (
    manifest_in_force,
    newest_actions,
    pending_manifest,
    rejected_actions,
    unlisted_reasons,
)
from relay_billing.rules import fees
from relay_billing.rules.blueprints import Blueprint, Kind, build, read_back
from relay_billing.rules.roles import Permission
from relay_billing.rules.terms import Terms
from relay_billing.vocabulary import SupplierStatus
from tavern.core.errors import ApiError
from tavern.core.pages.forms import PageForm
from tavern.core.pages.left_open import ChangedMeanwhile
from tavern.core.text import sha256


class RemovalForm(PageForm):
    seen = forms.CharField(widget=forms.HiddenInput)
    sure = forms.BooleanField(label=_("I no longer offer this service"))


@supplier_page(Permission.MANAGE)
def actions(page: SupplierPage) -> HttpResponse:
    supplier = page.supplier
    in_force, newest = manifest_in_force(supplier), newest_actions(supplier)
    reasons = unlisted_reasons(supplier, page.now)
    rows = [
        {
            "terms": terms,
            "has_form": read_back(terms) is not None,
            "is_rejected": terms not in newest,
            "is_in_force": in_force and terms in in_force.actions,
            "unlisted_reason": reasons.get(terms.id),
        }
        for terms in (*newest, *rejected_actions(supplier))
    ]
    return page.show(
        "actions",
        rows=rows,
        templates=Template.choices,
        in_force=in_force,
        can_submit=in_force and _submits_unchecked(supplier),
        **review_context(supplier, in_force),
    )


@supplier_page(Permission.MANAGE)
def new_action(page: SupplierPage) -> HttpResponse:
    if (wanted := page.request.GET.get("template", Template.TABLE)) not in Template.values:
        raise Http404
    start = start_from(Template(wanted), page.supplier)
    form = ActionForm.of(page.request, supplier=page.supplier, start=start)
    return _save(page, form, None) or _show(page, form)


@supplier_page(Permission.MANAGE)
def edit_action(page: SupplierPage, key: str) -> HttpResponse:
    request, supplier = page.request, page.supplier
    newest = newest_actions(supplier)
    known = (*newest, *rejected_actions(supplier))
    terms = next((each for each in known if each.id == key), None)
    if terms is None:
        messages.info(request, _("This service is no longer among yours."))
        return redirect(page.url("actions"))
    if (saved := read_back(terms)) is None:
        messages.info(request, _("The form cannot express this service, so it was left as it is."))
        return redirect(page.url("actions"))
    # put_action refuses if `terms` have changed by the time that it holds the lock.
    form = ActionForm.of(request, supplier=supplier, start=saved, editing=lambda: as_typed(saved))
    seen = sha256(ascii(terms))
    removal = RemovalForm.of(request, name="remove", initial={"seen": seen})

    def remove(data: dict[str, Any]) -> str:
        if data["seen"] != seen:
            removal.data = {"seen": seen}
            raise ChangedMeanwhile(
                gettext("This service changed after you opened the page, so it was not removed.")
            )
        after = drop_action(supplier_id=supplier.id, terms=terms, by=page.person, now=page.now)
        _tell(page, after, gettext("The service is removed."))
        return page.url("actions")

    return (
        _save(page, form, terms)
        or removal.act(request, remove)
        or _show(page, form, is_saved=True, removal=removal if terms in newest else None)
    )


def _save(page: SupplierPage, form: ActionForm, replaces: Terms | None) -> HttpResponse | None:
    request = page.request

    def save(data: dict[str, Any]) -> str:
        terms = build(data["blueprint"], page.now, replaces)
        after = put_action(
            supplier=page.supplier, terms=terms, replaces=replaces, by=page.person, now=page.now
        )
        if "submit" in request.POST and _submits_unchecked(after):
            submit_for_review(supplier_id=after.id, by=page.person, now=page.now)
            messages.success(request, _("Submitted for review."))
            return page.url("home")
        _tell(page, after, gettext("The service is saved."))
        return page.url("actions")

    if "preview" not in request.POST:
        return form.act(request, save)
    try:
        if form.is_valid():
            form.refuse_if_changed()
    except ApiError as error:
        form.add_api_error(error)
    return None


def _tell(page: SupplierPage, after: Supplier, done: str) -> None:
    if pending_manifest(after):
        messages.warning(page.request, _("Your change is sent to staff, and is not in force yet."))
    else:
        messages.success(page.request, done)
    tell_of_withdrawal(page, after)


def _submits_unchecked(supplier: Supplier) -> bool:
    return supplier.has_desk and supplier.may_take("submit")


def _show(page: SupplierPage, form: ActionForm, **context: Any) -> HttpResponse:
    supplier = page.supplier
    blueprint = form.cleaned_data["blueprint"] if form.is_valid() else form.start
    is_in_review = supplier.status == SupplierStatus.PENDING_REVIEW
    return page.show(
        "action",
        form=form,
        preview=None if form.errors else _preview(page, blueprint),
        can_submit=_submits_unchecked(supplier) or (supplier.has_desk and is_in_review),
        is_waiting=pending_manifest(supplier) is not None,
        **context,
    )


def _preview(page: SupplierPage, blueprint: Blueprint) -> dict[str, Any]:
    tariff = tariff_of(page.supplier, Pricing.current(), page.now)
    terms, amount_cents = build(blueprint, page.now), blueprint.example_amount_cents
    asked, limit_cents = blueprint.amount_question, page.supplier.max_held_per_user_cents
    dearest = fees.quote(terms, asked.most, tariff) if asked and asked.most else None
    return {
        "terms": terms,
        "passes_limit": dearest and limit_cents is not None and dearest.fee_cents > limit_cents,
        "questions": [(each, Kind(each.kind).label) for each in blueprint.questions],
        "amount_question": asked,
        "amount_cents": amount_cents,
        "quote": fees.usual_quote(terms, amount_cents, tariff),
        "is_waived": tariff.order_fee_waived,
    }
