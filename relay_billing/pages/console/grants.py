"""What an owner lets each agent order from suppliers."""

from typing import Any
from uuid import UUID

from django import forms
from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils import timezone
from django.utils.text import capfirst
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from django_filters import CharFilter, FilterSet

from relay_billing.actions.grants import update_grant
from relay_billing.models import Grant, Order
from relay_billing.pages.fields import YuanField
from relay_billing.queries.consent import orders_to_confirm
from relay_billing.queries.grants import get_own_grant
from relay_billing.vocabulary import Risk
from tavern.accounts.models import Agent, Owner
from tavern.core.db.matching import spelling_each_word
from tavern.core.pages.forms import PageForm
from tavern.core.pages.guards import owners_page, press
from tavern.core.pages.lists import browse


class GrantForm(PageForm):
    max_amount_cents = YuanField(label=_("Most for one order"))
    max_daily_cents = YuanField(
        label=_("Most in one day"),
        help_text=_("Open and completed orders count, by Shanghai’s day. Empty means no limit."),
        required=False,
    )
    max_risk = forms.ChoiceField(
        label=_("Highest risk"),
        help_text=_("Each action states its risk. Riskier ones are refused."),
        choices=[(each.value, capfirst(each.label)) for each in Risk],
        widget=forms.RadioSelect,
    )
    confirm_each = forms.BooleanField(
        label=_("Ask me to confirm every order"),
        help_text=_(
            "Without this, orders within the limits go to the supplier at once. "
            "Queries, which book nothing, always do."
        ),
        required=False,
    )


class GrantFilters(FilterSet):  # type: ignore[misc]
    q = CharFilter(label=_("Search"), method="search", widget=forms.SearchInput)

    def search(self, agents: QuerySet[Agent], _column: str, text: str) -> QuerySet[Agent]:
        return agents.filter(spelling_each_word(text, "name"))


@owners_page
def grants(request: HttpRequest, owner: Owner) -> HttpResponse:
    agents = owner.agents.select_related("grant").order_by("created_at")
    found = browse(request, GrantFilters, agents)
    rows = [(agent, getattr(agent, "grant", None) or Grant()) for agent in found.page]
    return render(request, "console/grants.html", {"found": found, "rows": rows})


@owners_page
def grant(request: HttpRequest, owner: Owner, agent_id: UUID) -> HttpResponse:
    grant, order_url = get_own_grant(agent_id, owner), _order_that_led_here(request, agent_id)

    def save(data: dict[str, Any]) -> str:
        update_grant(agent_id=agent_id, owner=owner, **data)
        messages.success(request, gettext("The grant is saved, and applies from now on."))
        return order_url or request.path

    def revoke(_data: object) -> str:
        update_grant(agent_id=agent_id, owner=owner, enabled=False)
        said = gettext("The grant is revoked, and any order awaiting confirmation is cancelled.")
        messages.success(request, said)
        return request.path

    def restore(_data: object) -> str:
        update_grant(agent_id=agent_id, owner=owner, enabled=True)
        messages.success(request, gettext("The grant is restored, with the limits below."))
        return request.path

    form = GrantForm.of(request, editing=lambda: vars(get_own_grant(agent_id, owner)))
    waiting = orders_to_confirm(owner, timezone.now()).filter(agent_id=agent_id)
    context = {
        "grant": grant,
        "agent": grant.agent,
        "form": form,
        "waiting": waiting,
        "order_url": order_url,
    }
    return (
        press(request, PageForm.of(request, name="revoke"), revoke)
        or press(request, PageForm.of(request, name="restore"), restore)
        or form.act(request, save)
        or render(request, "console/grant.html", context)
    )


def _order_that_led_here(request: HttpRequest, agent_id: UUID) -> str:
    """Where to go back to, for an owner who came to make room for a proposal."""
    try:
        order_id = UUID(request.GET.get("order", ""))
    except ValueError:
        return ""
    is_its_order = Order.objects.filter(id=order_id, agent_id=agent_id).exists()
    return reverse("console_booking", args=[order_id]) if is_its_order else ""
