"""Paged, filterable lists."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from django import forms
from django.core.paginator import Page, Paginator
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.functional import cached_property
from django_filters import CharFilter, FilterSet

from tavern.core.text import MAX_TITLE

PER_PAGE = 25
COUNTED_AHEAD = 250


class AtLeast(int):
    """A count that stopped early. It is shown as "250+"."""

    def __str__(self) -> str:
        return f"{int(self)}+"


class BoundedPaginator(Paginator):  # type: ignore[type-arg]
    """Counts only a little past the page that was asked for, so a long list costs no more."""

    def __init__(self, rows: Any, per_page: int, *, asked: str | None) -> None:
        super().__init__(rows, per_page)
        self.most = _reach(asked, per_page)

    @cached_property
    def count(self) -> int:
        if not isinstance(self.object_list, QuerySet):
            return len(self.object_list)
        found: int = self.object_list[: self.most].count()
        return found if found < self.most else AtLeast(found)

    def page(self, number: int | str) -> Page[Any]:
        """Django's stops at the count, so a row that has come since would push the last one off."""
        number = self.validate_number(number)
        first = (number - 1) * self.per_page
        return Page(self.object_list[first : first + self.per_page], number, self)


@dataclass(frozen=True)
class ListPage:
    page: Page[Any]
    form: forms.Form | None = None
    page_parameter: str = "page"

    @property
    def is_filtered(self) -> bool:
        return self.form is not None and self.form.has_changed()


def browse(
    request: HttpRequest,
    filters: type[FilterSet],
    rows: QuerySet[Any],
    *,
    per_page: int = PER_PAGE,
    prefix: str | None = None,
    narrow: Callable[[QuerySet[Any], int], QuerySet[Any]] = lambda rows, _most: rows,
) -> ListPage:
    """One page of the ordered `rows` that pass the query's filters. A bad filter shows its error.

    `prefix` tells a page's lists apart. Where no index yields the rows in order, `narrow` is told
    how many of the first are needed, and may drop any that come after those.
    """
    chosen = filters(request.GET, rows, request=request, prefix=prefix)
    for each in chosen.filters.values():
        if isinstance(each, CharFilter):  # SQLite fails on a very long pattern
            each.extra.setdefault("max_length", MAX_TITLE)
    rows = narrow(chosen.qs, _reach(request.GET.get(_page_parameter(prefix)), per_page))
    return browse_plain(request, rows, form=chosen.form, per_page=per_page, prefix=prefix)


def browse_plain(
    request: HttpRequest,
    rows: QuerySet[Any] | Sequence[Any],
    *,
    form: forms.Form | None = None,
    per_page: int = PER_PAGE,
    prefix: str | None = None,
) -> ListPage:
    """One page of rows that are filtered already, by `form` if there is one."""
    parameter = _page_parameter(prefix)
    asked = request.GET.get(parameter)
    return ListPage(BoundedPaginator(rows, per_page, asked=asked).get_page(asked), form, parameter)


def _page_parameter(prefix: str | None) -> str:
    return f"{prefix}-page" if prefix else "page"


def _reach(asked: str | None, per_page: int) -> int:
    """How many rows to count for the page that was asked for."""
    try:
        number = int(asked or 1)
    except ValueError:
        number = 1
    return (min(max(number, 1), 10**9) - 1) * per_page + COUNTED_AHEAD
