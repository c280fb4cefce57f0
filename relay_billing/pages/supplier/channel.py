"""Moving between the desk and an endpoint."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.utils.translation import gettext_lazy as _

from relay_billing.actions.suppliers import update_supplier
from relay_billing.models import Supplier
from relay_billing.pages.supplier.base import SupplierPage, supplier_page, tell_of_withdrawal
from relay_billing.queries.manifests import has_passed_acceptance
from relay_billing.rules.roles import Permission
from relay_billing.vocabulary import Channel
from tavern.core.pages.fields import EndpointField
from tavern.core.pages.forms import PageForm
from tavern.core.pages.guards import press


class AddressForm(PageForm):
    endpoint_url = EndpointField(label=_("Endpoint address"))


class MoveForm(PageForm):
    channel = forms.ChoiceField(choices=Channel)


@supplier_page(Permission.MANAGE)
def channel(page: SupplierPage) -> HttpResponse:
    request, supplier = page.request, page.supplier
    saved = Supplier.objects.filter(id=supplier.id).values
    address = AddressForm.of(request, name="address", editing=lambda: saved().get())

    def update(data: dict[str, Any]) -> str:
        after = update_supplier(supplier_id=supplier.id, by=page.person, now=page.now, **data)
        messages.success(request, _("The settings are saved."))
        tell_of_withdrawal(page, after)
        return page.url("settings" if "channel" in data else "channel")

    # An endpoint that takes orders is changed in the settings, which test it first.
    return (
        (address.act(request, update) if supplier.has_desk else None)
        or press(request, MoveForm.of(request), update)
        or page.show("channel", address=address, has_passed=has_passed_acceptance(supplier))
    )
