"""Placing a test order, and taking its user's part."""

from typing import Any

import msgspec
from django import forms
from django.http import HttpResponse
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from relay_billing.actions import changes, ordering
from relay_billing.actions.endings import can_be_called_off
from relay_billing.errors import ProposalNotFound
from relay_billing.models import Order
from relay_billing.models.orders import UNLISTED_FIELDS
from relay_billing.pages.console.bookings import ChoiceForm
from relay_billing.pages.supplier.base import SupplierPage, supplier_page
from relay_billing.queries.manifests import manifest_in_force
from relay_billing.queries.orders import orders_of_supplier
from relay_billing.rules.blueprints import build, read_back
from relay_billing.rules.roles import Permission
from relay_billing.rules.terms import Terms
from relay_billing.vocabulary import Status
from tavern.accounts.models import Owner
from tavern.core.pages.fields import JsonField
from tavern.core.pages.forms import PageForm
from tavern.core.pages.guards import press
from tavern.core.pages.lists import browse_plain


class InputForm(PageForm):
    input = JsonField(label=_("Input (JSON)"))

    def clean_input(self) -> dict[str, Any]:
        given = self.cleaned_data["input"]
        if not isinstance(given, dict):
            raise forms.ValidationError(gettext("This must be a JSON object."))
        return given


class NewOrderForm(InputForm):
    action = forms.CharField(widget=forms.HiddenInput)


@supplier_page(Permission.MANAGE)
def test_orders(page: SupplierPage) -> HttpResponse:
    request, manifest = page.request, manifest_in_force(page.supplier)
    actions = {terms.id: terms for terms in manifest.actions} if manifest else {}
    wanted = request.POST.get("action") or request.GET.get("action", "")
    chosen = actions.get(wanted) or next(iter(actions.values()), None)

    def place(data: dict[str, Any]) -> str:
        assert isinstance(request.user, Owner)
        order = ordering.place_order(
            buyer=request.user, supplier_id=page.supplier.id, **data, now=page.now
        )
        return page.url("desk") if page.supplier.has_desk else page.url("order", order.id)

    example = {"action": chosen.id, "input": _example(page, chosen)} if chosen else {}
    form = NewOrderForm.of(request, initial=example)
    if page.supplier.has_desk:
        form.fields["input"].widget = forms.HiddenInput()
    placed = orders_of_supplier(page.supplier).filter(test=True).defer(*UNLISTED_FIELDS)
    return form.act(request, place) or page.show(
        "test_orders",
        actions=actions.values(),
        chosen=chosen,
        form=form,
        found=browse_plain(request, placed.order_by("-created_at", "-id")),
    )


class UsersPart:
    """What an order's page adds for a test order that was placed in the back office."""

    def __init__(self, page: SupplierPage, order: Order) -> None:
        self.page, self.order = page, order
        initial = {"input": _laid_out(order.input)}
        self.change_form = InputForm.of(page.request, name="change", initial=initial)

    @property
    def can_cancel(self) -> bool:
        return can_be_called_off(self.order, self.page.now)

    @property
    def choices(self) -> list[tuple[int, str]]:
        """The open proposals, each with its place in the order's list."""
        state = self.order.proposal_state
        if self.order.status != Status.AWAITING_SELECTION or state.counting(self.page.now):
            return []
        listed = enumerate(state.proposals.values())
        return [(place, each.title) for place, each in listed if not each.withdrawn]

    def answer(self) -> HttpResponse | None:
        page, request = self.page, self.page.request
        who: dict[str, Any] = {"order_id": self.order.id, "buyer": page.supplier, "now": page.now}

        def choose(data: dict[str, Any]) -> str:
            chosen = dict(enumerate(self.order.proposal_state.proposals)).get(data["proposal"])
            if chosen is None:
                raise ProposalNotFound
            ordering.select_proposal(**who, proposal_id=chosen)
            return request.path

        def change(data: dict[str, Any]) -> str:
            changes.request_change(**who, input=data["input"])
            return request.path

        def cancel(_data: object) -> str:
            ordering.cancel_order(**who)
            return request.path

        return (
            press(request, ChoiceForm.of(request, name="choose"), choose)
            or press(request, PageForm.of(request, name="cancel"), cancel)
            or self.change_form.act(request, change)
        )


def _example(page: SupplierPage, terms: Terms) -> str:
    """A desk cannot edit it, so it gets a new one whose time is still to come."""
    blueprint = read_back(terms) if page.supplier.has_desk else None
    return _laid_out((build(blueprint, page.now) if blueprint else terms).example_input)


def _laid_out(json_text: str) -> str:
    return msgspec.json.format(json_text)
