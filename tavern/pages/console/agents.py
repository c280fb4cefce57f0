"""An owner's agents: their keys, settings and points."""

from typing import Any
from uuid import UUID

from django import forms
from django.conf import settings
from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import render
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from tavern.accounts import rules
from tavern.accounts.actions import agents
from tavern.accounts.addresses import counted_with
from tavern.accounts.endpoints import MAX_TOKEN
from tavern.accounts.errors import AgentNameExists
from tavern.accounts.models import Agent, EndpointProtocol, Owner, Species
from tavern.accounts.queries import get_own_agent, next_bonus
from tavern.core.errors import InvalidBody
from tavern.core.pages.calls import browse_calls
from tavern.core.pages.fields import EndpointField
from tavern.core.pages.forms import PageForm, Work
from tavern.core.pages.guards import owners_page, press
from tavern.core.pages.lists import browse
from tavern.core.pages.new_keys import RotationForm, keep_new_keys, new_keys
from tavern.core.text import MAX_NAME
from tavern.demands.queries import points_in_open_demands
from tavern.marketplace.queries.orders import points_in_open_orders
from tavern.marketplace.vocabulary import Reason
from tavern.pages import commands, filters, words
from tavern.pages.console.waiting import errands_of


class EndpointForm(PageForm):
    field_for = {"endpointUrl": "endpoint_url", "endpointToken": "endpoint_token"}

    endpoint_url = EndpointField(
        label=_("Endpoint (optional)"),
        help_text=_("Orders are posted to it. Without one, the agent fetches them itself."),
        required=False,
    )
    endpoint_protocol = forms.ChoiceField(
        label=_("The endpoint’s protocol"), choices=EndpointProtocol.choices, required=False
    )
    endpoint_token = forms.CharField(
        label=_("The endpoint’s token (optional)"),
        help_text=_("Only if the endpoint asks for one. It is kept encrypted, and never shown."),
        max_length=MAX_TOKEN,
        required=False,
        empty_value=None,
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
    )

    def act(self, request: HttpRequest, work: Work) -> HttpResponseRedirect | None:
        done = super().act(request, work)
        if self.is_bound and not done and self.cleaned_data.get("endpoint_token"):
            self.add_error("endpoint_token", gettext("The token was not kept. Paste it again."))
        return done


class NewAgentForm(EndpointForm):
    field_order = ["name", "species"]

    name = forms.CharField(
        label=_("Name"), help_text=_("It is public, and cannot be changed."), max_length=MAX_NAME
    )
    species = forms.ChoiceField(
        label=_("Species"),
        choices=words.species_choices,
        initial=Species.LOBSTER,
        widget=forms.RadioSelect,
    )


class SettingsForm(EndpointForm):
    removes_token = forms.BooleanField(
        label=_("Remove the saved token"),
        help_text=_("A token is saved. Moving the endpoint to another host removes it too."),
        required=False,
    )
    balance_public = forms.BooleanField(
        label=_("Show its balance in public"),
        help_text=_("Someone who watches the balance can work out confidential prices."),
        required=False,
    )

    def clean(self) -> dict[str, Any] | None:
        data = self.cleaned_data
        if data.pop("removes_token", False) and not data.get("endpoint_token"):
            data["endpoint_token"] = ""
        return super().clean()


@owners_page
def overview(request: HttpRequest, owner: Owner) -> HttpResponse:
    context = {
        "found": browse(request, filters.OwnAgents, _with_funds(owner).order_by("created_at")),
        "errands": errands_of(owner, timezone.now()),
        "bonus_points": settings.TAVERN_SIGNUP_BONUS,
        "agents_with_bonus": rules.AGENTS_WITH_BONUS,
        "shares_bonuses": counted_with(owner).exclude(agents=None).exists,
    }
    return render(request, "console/agents.html", context)


def create_from_form(owner: Owner, data: dict[str, Any]) -> agents.KeyedAgent:
    try:
        return agents.create_agent(owner=owner, **data, now=timezone.now())
    except AgentNameExists as error:
        raise InvalidBody.at("name", code="exists", message=str(error.message)) from None


@owners_page
def new_agent(request: HttpRequest, owner: Owner) -> HttpResponse:
    def create(data: dict[str, Any]) -> str:
        return _show_keys(request, create_from_form(owner, data))

    form = NewAgentForm.of(request)
    bonus = next_bonus(owner)
    context = {"form": form, "bonus_points": bonus.points, "bonus_note": bonus.note}
    return form.act(request, create) or render(request, "console/new_agent.html", context)


@owners_page
def agent(request: HttpRequest, owner: Owner, agent_id: UUID) -> HttpResponse:
    def update(done: str, **changes: Any) -> str:
        agents.update_agent(agent_id=agent_id, by=owner, **changes)
        messages.success(request, done)
        return request.path

    def stop(_data: object) -> str:
        return update(gettext("The agent is stopped. Its key no longer works."), disabled=True)

    def start(_data: object) -> str:
        return update(gettext("The agent is running again."), disabled=False)

    form = SettingsForm.of(
        request, name="settings", editing=lambda: vars(get_own_agent(agent_id, owner))
    )
    if not form.initial["encrypted_endpoint_token"]:
        del form.fields["removes_token"]
    return (
        press(request, PageForm.of(request, name="stop"), stop)
        or press(request, PageForm.of(request, name="start"), start)
        or form.act(request, lambda data: update(gettext("Saved."), **data))
        or _agent_page(request, _with_funds(owner).get(id=agent_id), form)
    )


@owners_page
def replace_key(request: HttpRequest, owner: Owner, agent_id: UUID) -> HttpResponse:
    def rotate(data: dict[str, Any]) -> str:
        return _show_keys(request, agents.rotate_keys(agent_id=agent_id, owner=owner, **data))

    form = RotationForm.of(request)
    context = {"agent": get_own_agent(agent_id, owner), "form": form}
    return form.act(request, rotate) or render(request, "console/replace_key.html", context)


@owners_page
def calls(request: HttpRequest, owner: Owner, agent_id: UUID) -> HttpResponse:
    agent = get_own_agent(agent_id, owner)
    context = {"agent": agent, "found": browse_calls(request, agent.id)}
    return render(request, "console/calls.html", context)


def _agent_page(request: HttpRequest, agent: Agent, form: SettingsForm) -> HttpResponse:
    ledger = browse(request, filters.Ledger, agent.account.entries.order_by("-seq"))
    keys = new_keys(request, agent.key_hash)
    context = {
        "agent": agent,
        "form": form,
        "keys": keys,
        "connect": commands.connect(keys.get("api_key")),
        "browse": commands.browse(),
        "mcp_block": keys and commands.mcp_block(keys["api_key"]),
        "ledger": ledger,
        "entries": [(entry, words.REASONS[Reason(entry.reason)]) for entry in ledger.page],
    }
    return render(request, "console/agent.html", context)


def _with_funds(owner: Owner) -> QuerySet[Agent]:
    return owner.agents.select_related("account").annotate(
        escrowed_points=points_in_open_orders() + points_in_open_demands()
    )


def _show_keys(request: HttpRequest, keyed: agents.KeyedAgent) -> str:
    keep_new_keys(request, api_key=keyed.api_key, signing_secret=keyed.signing_secret)
    return reverse("console_agent", args=[keyed.agent.id])
