"""Keyset paging: a page starts after the last row of the one before, however the list grows."""

import heapq
from collections.abc import Callable, Iterator, Sequence
from operator import attrgetter
from typing import Any, TypeVar

from django.core import signing
from django.db import connection
from django.db.models import Func, IntegerField, Model, Q, QuerySet, TextField
from django.http import HttpRequest
from django.utils.encoding import escape_uri_path
from rest_framework.pagination import BasePagination
from rest_framework.response import Response

from tavern.core.errors import ApiError, InvalidCursor, InvalidLimit
from tavern.core.payloads.jsontext import MIB

Row = TypeVar("Row", bound=Model)
Item = TypeVar("Item")
# Takes `start` and `limit`, and returns those items and where the next page starts, if one does.
Ranked = Callable[..., tuple[list[Item], int | None]]

DEFAULT_LIMIT = 50
MAX_LIMIT = 200
PAGE_BYTES = 8 * MIB
NEWEST_FIRST = ("-created_at", "-pk")


class ByteLength(Func):
    function, output_field = "OCTET_LENGTH", IntegerField()

    def as_sqlite(self, compiler: Any, connection: Any, **extra: Any) -> Any:
        return self.as_sql(compiler, connection, template="LENGTH(CAST(%(expressions)s AS BLOB))")


class KeysetPagination(BasePagination):
    """Links to the next page in a header. A view may set `ordering`, `keep` and `parts`."""

    def paginate_queryset(self, queryset: Any, request: Any, view: Any = None) -> list[Any]:
        options = {
            name: getattr(view, name)
            for name in ("ordering", "keep", "parts")
            if hasattr(view, name)
        }
        page, self._next = read_page(request, queryset, **options)
        return page

    def paginate_ranked(self, find: Ranked[Item], request: Any) -> list[Item]:
        page, self._next = read_ranked_page(request, find)
        return page

    def get_paginated_response(self, data: Any) -> Response:
        return Response(data, headers={"Link": f'<{self._next}>; rel="next"'} if self._next else {})


def whole_number(text: str, *, allowed: range, error: ApiError) -> int:
    if not (text.isascii() and text.isdigit() and len(text) < 19 and int(text) in allowed):
        raise error
    return int(text)


def read_limit(request: HttpRequest, name: str = "limit") -> int:
    return whole_number(
        request.GET.get(name, str(DEFAULT_LIMIT)),
        allowed=range(1, MAX_LIMIT + 1),
        error=InvalidLimit(f"{name} must be a whole number from 1 to {MAX_LIMIT}."),
    )


def read_page(
    request: HttpRequest,
    rows: QuerySet[Row],
    ordering: Sequence[str] = NEWEST_FIRST,
    keep: Callable[[Row], bool] | None = None,
    parts: Sequence[Q] = (),
) -> tuple[list[Row], str | None]:
    """Return the page that the request asks for, and the address of the next if there is one.

    `ordering` names the rows' own columns or annotations, and must end in a unique one. Rows that
    fail `keep` are left out. Where no one index yields the rows in order, name disjoint `parts`
    that each have one, and they are merged. Do not filter `rows` by the parts as well: PostgreSQL
    then expects few, and sorts them all.

    A page ends before the row that would take its text past PAGE_BYTES, but has at least one row.
    """
    limit, ordering = read_limit(request), [ordering] if isinstance(ordering, str) else ordering
    signer = signing.Signer(salt=f"tavern.cursor:{request.path}:{','.join(ordering)}")
    if position := _cursor(request, signer):
        rows = rows.filter(_after(ordering, position))
    texts = _text_columns(rows)
    streams = [
        _in_batches(each, ordering, limit + 1, texts)
        for each in [*map(rows.filter, parts)] or [rows]
    ]
    columns = attrgetter(*(name.lstrip("-") for name in ordering))
    merged = heapq.merge(*streams, key=columns, reverse=ordering[0].startswith("-"))
    page, total_bytes = list[Row](), 0
    for row in filter(keep, merged):
        total_bytes += sum(len((getattr(row, name) or "").encode()) for name in texts)
        if len(page) == limit or (page and total_bytes > PAGE_BYTES):
            return page, _link(request, signer, _position(page[-1], ordering))
        page.append(row)
    return page, None


def read_ranked_page(request: HttpRequest, find: Ranked[Item]) -> tuple[list[Item], str | None]:
    """As `read_page`, for a ranking: that has no key to go by, so its cursor counts items."""
    signer = signing.Signer(salt=f"tavern.cursor:{request.path}")
    page, following = find(start=_cursor(request, signer) or 0, limit=read_limit(request))
    return page, _link(request, signer, following) if following else None


def every_row(rows: QuerySet[Row], ordering: Sequence[str]) -> Iterator[Row]:
    """All of them, a page's worth in memory at a time, with no cursor left open in between."""
    return _in_batches(rows, ordering, MAX_LIMIT, _text_columns(rows))


def _cursor(request: HttpRequest, signer: signing.Signer) -> Any:
    try:
        return signer.unsign_object(request.GET["cursor"]) if "cursor" in request.GET else None
    except signing.BadSignature:
        raise InvalidCursor from None


def _link(request: HttpRequest, signer: signing.Signer, position: object) -> str:
    query = request.GET.copy()
    query["cursor"] = signer.sign_object(position)
    return f"{escape_uri_path(request.path)}?{query.urlencode()}"


def _text_columns(rows: QuerySet[Row]) -> list[str]:
    """The columns of unlimited length that `rows` loads."""
    named, are_deferred = rows.query.deferred_loading
    return [
        field.name
        for field in rows.model._meta.concrete_fields
        if isinstance(field, TextField) and (field.name in named) != are_deferred
    ]


def _in_batches(
    rows: QuerySet[Row], ordering: Sequence[str], most: int, texts: Sequence[str]
) -> Iterator[Row]:
    rest = rows = rows.order_by(*ordering)
    while True:
        size = _batch_size(rest, most, texts) if texts else most
        batch = list(rest[:size])
        yield from batch
        if len(batch) < size:
            return
        rest, most = rows.filter(_after(ordering, _position(batch[-1], ordering))), MAX_LIMIT


def _batch_size(rows: QuerySet[Row], most: int, texts: Sequence[str]) -> int:
    """How many rows to load: `most`, or up to the first that takes them past PAGE_BYTES."""
    lengths = rows.values_list(*map(ByteLength, texts))[:most]
    # PostgreSQL knows a text's length. SQLite reads the text to find it, so is stopped early.
    found = lengths.iterator(chunk_size=1) if connection.vendor == "sqlite" else lengths
    total_bytes = 0
    for count, of_row in enumerate(found, start=1):
        total_bytes += sum(filter(None, of_row))
        if total_bytes > PAGE_BYTES:
            return count
    return most


def _position(row: Model, ordering: Sequence[str]) -> list[str]:
    return [str(getattr(row, name.lstrip("-"))) for name in ordering]


def _after(ordering: Sequence[str], values: Sequence[str]) -> Q:
    column, beyond = ordering[0].lstrip("-"), "lt" if ordering[0].startswith("-") else "gt"
    strictly = Q((f"{column}__{beyond}", values[0]))
    if len(ordering) == 1:
        return strictly
    # The first term is implied by the second, but it is the one that an index can seek to.
    return Q((f"{column}__{beyond}e", values[0])) & (strictly | _after(ordering[1:], values[1:]))
