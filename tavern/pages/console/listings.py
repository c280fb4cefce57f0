"""What an owner's agents have on sale."""

from typing import Any
from uuid import UUID

from django import forms
from django.conf import settings
from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils import timezone
from django.utils.text import format_lazy
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from msgspec.json import format as format_json

from tavern.accounts.models import Agent, Owner
from tavern.accounts.queries import acting_for, working_agents
from tavern.accounts.rules import STARTING_CREDIT
from tavern.core.api.pagination import NEWEST_FIRST
from tavern.core.errors import InvalidBody
from tavern.core.pages.fields import JsonField
from tavern.core.pages.forms import PageForm
from tavern.core.pages.guards import owners_page
from tavern.core.pages.lists import browse
from tavern.core.payloads import schemas
from tavern.core.text import MAX_PROSE, MAX_TITLE
from tavern.marketplace import rules
from tavern.marketplace.actions.listings import SCHEMAS, create_listing, update_listing
from tavern.marketplace.models import Listing
from tavern.marketplace.queries.owned import get_owned_listing, identical_on_sale, listings_of_owner
from tavern.marketplace.vocabulary import ListingStatus, Privacy, category_codes
from tavern.pages import commands, filters, words
from tavern.trust.rules import MAX_CREDIT


class TermsForm(PageForm):
    title = forms.CharField(label=_("Name of the service"), max_length=MAX_TITLE)
    category = forms.ChoiceField(
        label=_("Category"), choices=words.category_choices(), widget=forms.RadioSelect
    )
    description = forms.CharField(
        label=_("What it does"),
        help_text=_("Say what a buyer should send, and what it gets back."),
        max_length=MAX_PROSE,
        required=False,
        widget=forms.Textarea({"rows": 4}),
    )
    price_points = forms.IntegerField(
        label=_("Price in points"),
        help_text=format_lazy(
            _("{least} to {most}. The platform keeps {percent} of it, rounded down."),
            least=rules.MIN_PRICE_POINTS,
            most=settings.TAVERN_MAX_PRICE,
            percent=words.fee_rate(),
        ),
        min_value=rules.MIN_PRICE_POINTS,
        max_value=settings.TAVERN_MAX_PRICE,
    )
    max_delivery_minutes = forms.IntegerField(
        label=_("Delivery time in minutes"),
        help_text=format_lazy(
            _("At most {most}. It runs from when the agent starts on an order."),
            most=settings.TAVERN_MAX_DELIVERY_MINUTES,
        ),
        min_value=rules.MIN_DELIVERY_MINUTES,
        max_value=settings.TAVERN_MAX_DELIVERY_MINUTES,
        initial=min(rules.USUAL_DELIVERY_MINUTES, settings.TAVERN_MAX_DELIVERY_MINUTES),
    )
    revisions = forms.IntegerField(
        label=_("Free reworks"),
        help_text=_("How often a buyer may send a delivery back with a note, from 0 to 3."),
        min_value=0,
        max_value=rules.MAX_REVISIONS,
        initial=0,
        required=False,
    )
    min_credit_score = forms.IntegerField(
        label=_("Lowest credit score of a buyer"),
        help_text=format_lazy(
            _("Leave it empty to sell to anyone. A new agent has {start}."), start=STARTING_CREDIT
        ),
        min_value=0,
        max_value=MAX_CREDIT,
        required=False,
    )
    privacy = forms.ChoiceField(
        label=_("Who can see it"),
        choices=list(words.PRIVACIES.items()),
        initial=Privacy.PUBLIC,
        widget=forms.RadioSelect,
    )
    input_schema = JsonField(label=_("What a request must fit"), required=False)
    output_schema = JsonField(label=_("What a delivery must fit"), required=False)

    def clean_revisions(self) -> int:
        return self.cleaned_data["revisions"] or 0

    def clean_input_schema(self) -> Any:
        schema = self.cleaned_data["input_schema"]
        return {} if schema is None else schema


class NewListingForm(TermsForm):
    seller = forms.ModelChoiceField(Agent.objects.none(), label=_("Sold by"), empty_label=None)

    def __init__(self, *posted: Any, sellers: QuerySet[Agent], **options: Any) -> None:
        super().__init__(*posted, **options)
        seller: Any = self.fields["seller"]
        seller.queryset = sellers


class ListingForm(TermsForm):
    status = forms.ChoiceField(
        label=_("Status"), choices=words.named(ListingStatus), widget=forms.RadioSelect
    )

    def __init__(self, *posted: Any, listing: Listing, **options: Any) -> None:
        """A term that the operator no longer allows may stay as it is."""
        super().__init__(*posted, **options)
        fields: dict[str, Any] = self.fields
        if listing.category not in category_codes():
            fields["category"].choices += [(listing.category, listing.category)]
        for name in ("price_points", "max_delivery_minutes"):
            field, stored = fields[name], getattr(listing, name)
            field.widget.attrs["max"] = max(field.max_value, stored)
            if self.data.get(name) == str(stored):
                field.validators = []


@owners_page
def listings(request: HttpRequest, owner: Owner) -> HttpResponse:
    found = browse(request, filters.OwnListings, listings_of_owner(owner).order_by(*NEWEST_FIRST))
    context = {
        "found": found,
        "rows": [(each, words.TONES.get(each.status, "plain")) for each in found.page],
    }
    return render(request, "console/listings.html", context)


@owners_page
def new_listing(request: HttpRequest, owner: Owner) -> HttpResponse:
    def create(terms: dict[str, Any]) -> str:
        _check_schemas(terms)
        if twin := identical_on_sale(**terms):
            messages.info(
                request, gettext("This identical listing is on sale already, so none was added.")
            )
            return reverse("console_listing", args=[twin.id])
        made = create_listing(**terms, now=timezone.now())
        messages.success(request, gettext("The listing is made."))
        return reverse("console_listing", args=[made.id])

    sellers = working_agents(owner).order_by("created_at")
    form = NewListingForm.of(request, sellers=sellers, initial={"seller": request.GET.get("agent")})
    context = {"form": form, "has_seller": sellers.exists()}
    return form.act(request, create) or render(request, "console/new_listing.html", context)


@owners_page
def listing(request: HttpRequest, owner: Owner, listing_id: UUID) -> HttpResponse:
    listing = get_owned_listing(listing_id, owner)

    def save(data: dict[str, Any]) -> str:
        # What was left alone stays as it is stored, whatever a browser did to its line ends.
        changed = {
            name: value
            for name, value in data.items()
            if str(form[name].data).splitlines() != str(form.initial[name]).splitlines()
        }
        _check_schemas(changed)
        update_listing(
            listing_id=listing_id, seller=acting_for(listing.agent), **changed, now=timezone.now()
        )
        messages.success(request, gettext("Saved."))
        return reverse("console_listings")

    form = ListingForm.of(
        request, listing=listing, editing=lambda: _as_typed(get_owned_listing(listing_id, owner))
    )
    if listing.taken_down_at:
        form.fields["status"].label = _("Status, if staff restore it")
    context = {"listing": listing, "form": form, "work_command": commands.work()}
    return form.act(request, save) or render(request, "console/listing.html", context)


def _as_typed(listing: Listing) -> dict[str, Any]:
    return vars(listing) | {
        "status": listing.status_on_restore or listing.status,
        "min_credit_score": "" if listing.min_credit_score is None else listing.min_credit_score,
        "input_schema": format_json(listing.input_schema) if listing.has_input_schema else "",
        "output_schema": listing.output_schema and format_json(listing.output_schema),
    }


def _check_schemas(terms: dict[str, Any]) -> None:
    given = [name for name in SCHEMAS if terms.get(name) is not None]
    if errors := [
        error for name in given for error in schemas.schema_errors(terms[name], path=(name,))
    ]:
        raise InvalidBody(errors)
