"""The filters above each list."""

from typing import Any

from django import forms
from django.db.models import Q, QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _
from django_filters import CharFilter, ChoiceFilter, FilterSet, ModelChoiceFilter, NumberFilter

from tavern.accounts.models import Agent
from tavern.core.db.matching import spelling_each_word
from tavern.core.text import MAX_TITLE
from tavern.marketplace.queries.listings import matching
from tavern.marketplace.rules import MOVES, PASSING
from tavern.marketplace.vocabulary import ListingStatus, Status
from tavern.pages import words

Rows = QuerySet[Any]
_SINCE_DISPUTED = sorted(map(Status, MOVES.reachable_from(Status.DISPUTED)))


def _choice(label: Any, choices: Any, **options: Any) -> ChoiceFilter:
    return ChoiceFilter(label=label, choices=choices, empty_label=_("All"), **options)


def _search(method: Any, column: str | None = None) -> CharFilter:
    return CharFilter(
        column, label=_("Search"), method=method, max_length=MAX_TITLE, widget=forms.SearchInput
    )


def _holding_each_word(rows: Rows, column: str, text: str) -> Rows:
    return rows.filter(spelling_each_word(text, column))


def _own_agents(request: HttpRequest) -> QuerySet[Agent]:
    return Agent.objects.filter(Q(owner=request.user)).order_by("created_at")


def _own_agent(**options: Any) -> ModelChoiceFilter:
    return ModelChoiceFilter(
        label=_("Agent"), queryset=_own_agents, empty_label=_("All"), **options
    )


class Points(NumberFilter):  # type: ignore[misc]
    field_class = forms.IntegerField


class SellersListings(FilterSet):  # type: ignore[misc]
    q = _search(lambda rows, _column, text: matching(rows, text))
    category = _choice(_("Category"), words.category_choices())
    max_price = Points("price_points", "lte", label=_("Highest price"), min_value=0)


class Roster(FilterSet):  # type: ignore[misc]
    q = _search(_holding_each_word, "name")
    species = _choice(_("Species"), words.species_choices)
    min_credit = Points("credit_score", "gte", label=_("Lowest credit score"), min_value=0)


class OwnAgents(FilterSet):  # type: ignore[misc]
    q = _search(_holding_each_word, "name")


class Ledger(FilterSet):  # type: ignore[misc]
    reason = _choice(_("Kind of movement"), list(words.REASONS.items()))


class OwnListings(FilterSet):  # type: ignore[misc]
    q = _search(lambda rows, _column, text: matching(rows, text))
    agent = _own_agent()
    status = _choice(_("Status"), words.named(ListingStatus))


class OwnDemands(FilterSet):  # type: ignore[misc]
    q = _search(_holding_each_word, "title")
    buyer = _own_agent()


class OwnOrders(FilterSet):  # type: ignore[misc]
    q = _search(_holding_each_word, "title")
    agent = _own_agent(
        method=lambda rows, _column, agent: rows.filter(Q(buyer=agent) | Q(seller=agent))
    )
    status = _choice(_("Status"), words.named(each for each in Status if each not in PASSING))


class OwnDisputes(OwnOrders):
    status = _choice(_("Status"), words.named(_SINCE_DISPUTED))
