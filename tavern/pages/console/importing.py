"""Putting an A2A agent or an MCP server on sale, from its address."""

from typing import Any

from django import forms
from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from tavern.accounts.models import Agent, EndpointProtocol, Owner
from tavern.accounts.queries import working_agents
from tavern.core.pages.fields import EndpointField
from tavern.core.pages.guards import owners_page
from tavern.core.text import MAX_TITLE, visible
from tavern.marketplace.actions.importing import Imported, import_listings
from tavern.marketplace.queries.catalogue import MAX_SKILLS
from tavern.marketplace.vocabulary import ListingStatus
from tavern.pages.console.agents import EndpointForm
from tavern.pages.console.listings import NewListingForm

MAX_SKIPPED_SHOWN = 10
_TERMS = NewListingForm.base_fields


class ImportForm(EndpointForm):
    seller, category = _TERMS["seller"], _TERMS["category"]
    price_points, max_delivery_minutes = _TERMS["price_points"], _TERMS["max_delivery_minutes"]
    endpoint_url = EndpointField(
        label=_("Address of the A2A agent or MCP server"),
        help_text=_("It becomes this agent’s endpoint, but only if the import succeeds."),
    )
    endpoint_protocol = forms.ChoiceField(
        label=_("The endpoint’s protocol"),
        choices=[("", _("Find out for me")), *EndpointProtocol.choices[1:]],
        required=False,
    )
    only = forms.CharField(
        label=_("Only these tools (optional)"),
        help_text=_("One name to a line. Left empty, every tool goes on sale."),
        max_length=MAX_SKILLS * MAX_TITLE,
        required=False,
        widget=forms.Textarea({"rows": 3}),
    )

    def __init__(self, *posted: Any, sellers: QuerySet[Agent], **options: Any) -> None:
        super().__init__(*posted, **options)
        seller: Any = self.fields["seller"]
        seller.queryset = sellers

    def clean_only(self) -> list[str]:
        return list(filter(None, map(visible, self.cleaned_data["only"].splitlines())))


@owners_page
def import_page(request: HttpRequest, owner: Owner) -> HttpResponse:
    def run(data: dict[str, Any]) -> str:
        _report(request, import_listings(by=owner, **data, now=timezone.now()))
        return f"{reverse('console_listings')}?agent={data['seller'].id}"

    sellers = working_agents(owner).order_by("created_at")
    named = next((each for each in sellers if str(each.id) == request.GET.get("agent")), None)
    initial: dict[str, Any] = {"category": "extraction", "seller": named}
    if named and named.endpoint_protocol != EndpointProtocol.PLAIN:
        initial["endpoint_url"] = named.endpoint_url
        # So that an update does not put on sale a tool that was left out on purpose.
        skills = named.listings.exclude(skill="").order_by("skill").values_list("skill", flat=True)
        initial["only"] = "\n".join(skills)
    form = ImportForm.of(request, sellers=sellers, initial=initial)
    context = {"form": form, "has_seller": bool(sellers)}
    return form.act(request, run) or render(request, "console/import.html", context)


def _report(request: HttpRequest, done: Imported) -> None:
    counts = {
        "active": sum(each.status == ListingStatus.ACTIVE for each in done.listings),
        "paused": len(done.paused),
        "skipped": len(done.skipped),
    }
    summary = gettext(
        "Imported. On sale: %(active)d. Paused, as their tools are gone: %(paused)d."
        " Left out: %(skipped)d."
    )
    messages.success(request, summary % counts)
    for each in done.skipped[:MAX_SKIPPED_SHOWN]:
        messages.warning(request, gettext("%(skill)s was left out. %(reason)s") % each)
