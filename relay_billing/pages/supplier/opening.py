"""Opening a supplier: at the desk, or with a server of its own."""

from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from relay_billing.actions.suppliers import KeyedSupplier, open_supplier
from relay_billing.models import Pricing
from relay_billing.pages.supplier.action_templates import Template
from relay_billing.pages.supplier.profile import ProfileForm, reveal
from relay_billing.pages.supplier.shop import ShopForm
from relay_billing.queries.funds import onboarding_of
from relay_billing.rules.credit import SUGGESTED_HELD_LIMIT_CENTS
from relay_billing.rules.fees import ONBOARDING_FEE_CENTS, TRIAL_CREDIT_CENTS
from relay_billing.rules.terms import MIN_FLAT_FEE_CENTS
from relay_billing.vocabulary import Channel, SupplierKind, Tier
from tavern.accounts.models import Owner
from tavern.core.pages.forms import PageForm
from tavern.core.pages.guards import owners_page, public_page
from tavern.core.text import MAX_NAME


class ServerQuestion(forms.Form):
    channel = forms.ChoiceField(
        label=_("Does your shop have a server of its own?"),
        initial=Channel.DESK,
        widget=forms.RadioSelect,
        choices=[
            (Channel.DESK, _("No, or I am not sure. I will take orders on my phone.")),
            (Channel.ENDPOINT, _("Yes, and a programmer will connect it.")),
        ],
    )


class KindForm(PageForm):
    kind = forms.ChoiceField(
        label=_("Kind of supplier"),
        choices=SupplierKind,
        initial=SupplierKind.MERCHANT,
        widget=forms.RadioSelect,
        help_text=_("It cannot be changed later."),
    )


class EndpointSupplierForm(KindForm, ProfileForm):
    field_order = ["name", "kind"]


class DeskSupplierForm(KindForm, ShopForm):
    name = forms.CharField(label=_("Name of the shop"), max_length=MAX_NAME)
    template = forms.ChoiceField(
        label=_("What will customers order first?"),
        choices=Template,
        initial=Template.TABLE,
        widget=forms.RadioSelect,
    )

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        del self.fields["description"], self.fields["location"]
        self.fields["city"].required = self.fields["phone"].required = True


@public_page
def ask_about_server(request: HttpRequest) -> HttpResponse:
    if not (answer := ServerQuestion(request.GET)).is_valid():
        return render(request, "supplier/new.html", {"form": ServerQuestion()})
    form_url = reverse(f"supplier:new_{answer.cleaned_data['channel']}")
    if request.user.is_authenticated:
        return redirect(form_url)
    return redirect(reverse("account_signup", query={"next": form_url}))


@owners_page
def open_at_desk(request: HttpRequest, owner: Owner) -> HttpResponse:
    form = DeskSupplierForm.of(request)

    def create(data: dict[str, Any]) -> str:
        shop = {name: value for name, value in data.items() if name != "template"}
        keyed = _open(owner, channel=Channel.DESK, contact_email=owner.email, **shop)
        query = {"template": data["template"]}
        return reverse("supplier:new_action", args=[keyed.supplier.id], query=query)

    return form.act(request, create) or _show(request, owner, "new_desk", form)


@owners_page
def open_with_endpoint(request: HttpRequest, owner: Owner) -> HttpResponse:
    form = EndpointSupplierForm.of(request, initial={"contact_email": owner.email, "tier": Tier.L2})
    done = form.act(request, lambda data: reveal(request, _open(owner, **data)))
    return done or _show(request, owner, "new_endpoint", form)


def _open(owner: Owner, **given: Any) -> KeyedSupplier:
    limit_cents = SUGGESTED_HELD_LIMIT_CENTS
    return open_supplier(
        owner=owner, max_held_per_user_cents=limit_cents, now=timezone.now(), **given
    )


def _show(request: HttpRequest, owner: Owner, page: str, form: PageForm) -> HttpResponse:
    context = {
        "form": form,
        "pricing": Pricing.current(),
        "onboarding": onboarding_of(owner.id),
        "onboarding_cents": ONBOARDING_FEE_CENTS,
        "least_fee_cents": MIN_FLAT_FEE_CENTS,
        "trial_cents": TRIAL_CREDIT_CENTS,
        "limit_cents": SUGGESTED_HELD_LIMIT_CENTS,
    }
    return render(request, f"supplier/{page}.html", context)
