"""Admin lists that do not count a whole table to show one page of it."""

from typing import Any

from django.contrib.admin.views.main import PAGE_VAR
from django.http import HttpRequest
from unfold.views import ChangeList

from tavern.core.pages.lists import BoundedPaginator


class BoundedList(ChangeList):  # type: ignore[misc]
    def get_results(self, request: HttpRequest) -> None:
        super().get_results(request)
        if not (self.get_filters_params() or self.query):  # or the theme offers to "Show all"
            self.full_result_count = self.result_count


class BoundedCounts:
    show_full_result_count = False

    def get_changelist(self, request: HttpRequest, **options: Any) -> type[BoundedList]:
        return BoundedList

    def get_paginator(self, request: HttpRequest, rows: Any, per_page: int) -> BoundedPaginator:
        return BoundedPaginator(rows, per_page, asked=request.GET.get(PAGE_VAR))
