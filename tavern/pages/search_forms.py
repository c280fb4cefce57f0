"""The search box of each public page: the search's own form, with labels and fewer fields."""

from dataclasses import replace
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from tavern.pages import words
from tavern.search.forms import ANY_PRICE, HIGHEST_RATING, LOWEST_RATING, SearchForm
from tavern.search.sources import DEFAULT_KINDS, DEFAULT_WITHIN_KM, Search

_SORTS = {
    "": _("Default order"),
    "new": _("Newest first"),
    "price": _("Cheapest first"),
    "rating": _("Best rated first"),
    "distance": _("Nearest first"),
}
_LABELS = {
    "q": _("What are you looking for?"),
    "category": _("Category"),
    "minRating": _("Lowest rating"),
    "city": _("City"),
    "near": _("Near (latitude, longitude)"),
    "withinKm": _("Within (km)"),
    "sort": pgettext_lazy("search", "Order"),
}


class Box(SearchForm):
    """A subclass names its fields in `field_order`."""

    field_order: list[str]
    kinds: tuple[str, ...]
    sorts: tuple[str, ...]
    example: Any
    sort_without_words = "best"

    def __init__(self, data: Any = None) -> None:
        super().__init__(data)
        every: dict[str, Any] = self.fields
        for name, label in _LABELS.items():
            every[name].label = label
        for name, hint in [("q", self.example), ("near", _("Such as 30.58,114.29"))]:
            every[name].widget.attrs["placeholder"] = hint
        every["withinKm"].widget.attrs["placeholder"] = f"{DEFAULT_WITHIN_KM:g}"
        every["minRating"].widget.attrs["placeholder"] = f"{LOWEST_RATING}–{HIGHEST_RATING}"
        every["category"].choices = [("", _("All")), *words.category_choices()]
        every["sort"].choices = [(name, _SORTS[name]) for name in ("", *self.sorts)]
        self.fields = {name: every[name] for name in self.field_order}

    def clean(self) -> None:
        given = self.cleaned_data
        given["kind"] = self.kinds
        if not (given.get("q") or given.get("sort")):
            given["sort"] = self.sort_without_words
        super().clean()

    @property
    def filters(self) -> list[forms.BoundField]:
        return [each for each in self.visible_fields() if each.name != "q"]

    @property
    def has_filters(self) -> bool:
        return bool({*self.changed_data} - {"q"})


class BothMarkets(Box):
    field_order = ["q", "city", "near", "withinKm", "minRating", "sort"]
    kinds, sorts = DEFAULT_KINDS, ("new", "rating", "distance")
    example = _("A table for four, or a summary")


class Market(Box):
    max_price = forms.IntegerField(label=_("Highest price"), required=False, min_value=0)

    field_order = ["q", "category", "max_price", "minRating", "sort"]
    kinds, sorts, sort_without_words = ("listing",), ("new", "price", "rating"), "new"
    example = _("Summarize an article")

    def clean(self) -> None:
        self.cleaned_data["maxPrice"] = self.cleaned_data.get("max_price")
        super().clean()


class Demands(Box):
    min_budget = forms.IntegerField(label=_("Lowest budget"), required=False, min_value=0)

    field_order = ["q", "category", "min_budget", "sort"]
    kinds, sorts, sort_without_words = ("demand",), ("new",), "new"
    example = _("Translate a manual")

    def search(self) -> Search:
        least = min(self.cleaned_data["min_budget"] or 0, ANY_PRICE)
        return replace(super().search(), min_budget=least)


class Actions(Box):
    supplier = forms.UUIDField(required=False, widget=forms.HiddenInput)

    field_order = ["q", "city", "near", "withinKm", "minRating", "sort", "supplier"]
    kinds, sorts = ("action",), ("new", "price", "rating", "distance")
    example = _("Hotpot with a private room")

    def search(self) -> Search:
        return replace(super().search(), supplier_id=self.cleaned_data["supplier"])
