from typing import Any

from django.db.models import QuerySet
from django_filters.rest_framework import DjangoFilterBackend, TypedChoiceFilter
from drf_spectacular.utils import extend_schema_field

from tavern.core.errors import InvalidCategory, InvalidQuery


class Switch(TypedChoiceFilter):  # type: ignore[misc]
    """`true` or `false`. django-filter's own takes any other word for no filter at all."""

    def __init__(self, **options: Any) -> None:
        choices = [(each, each) for each in ("true", "false")]
        super().__init__(choices=choices, coerce=lambda word: word == "true", **options)
        # Otherwise it is documented with the type of the column that it filters.
        described = {"enum": ["false", "true"], "description": options.get("help_text", "")}
        extend_schema_field({"type": "string", **described})(self)


class FilterBackend(DjangoFilterBackend):  # type: ignore[misc]
    """Answers a bad filter with the API's own codes, and the values that it would take."""

    def filter_queryset(self, request: Any, queryset: QuerySet[Any], view: Any) -> Any:
        filters = self.get_filterset(request, queryset, view)
        if filters is None:
            return queryset
        for name, (problem, *_) in filters.errors.items():
            error = InvalidCategory if name == "category" else InvalidQuery
            choices = getattr(filters.form.fields[name], "choices", ())
            valid = ", ".join(value for value, _ in choices if value)
            raise error(f"{name} must be one of: {valid}." if valid else f"{name}: {problem}")
        return filters.qs
