"""Keyset paging: a page starts after the last row of the one before, however the list grows."""

import heapq
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from operator import attrgetter
from typing import TypeVar

from django.core import signing
from django.db.models import Model, Q, QuerySet
from django.http import HttpRequest
from django.utils.encoding import escape_uri_path

from tavern.core.errors import InvalidCursor, InvalidLimit, Refusal

Row = TypeVar("Row", bound=Model)

DEFAULT_LIMIT = 50
MAX_LIMIT = 200
NEWEST_FIRST = ("-created_at", "-pk")


def whole_number(text: str, *, allowed: range, refusal: Refusal) -> int:
    if not (text.isascii() and text.isdigit() and len(text) < 19 and int(text) in allowed):
        raise refusal
    return int(text)


def read_limit(request: HttpRequest, name: str = "limit") -> int:
    return whole_number(
        request.GET.get(name, str(DEFAULT_LIMIT)),
        allowed=range(1, MAX_LIMIT + 1),
        refusal=InvalidLimit(f"{name} must be a whole number from 1 to {MAX_LIMIT}."),
    )


def read_page(
    request: HttpRequest,
    rows: QuerySet[Row],
    order: Sequence[str],
    keep: Callable[[Row], bool],
    parts: Sequence[Q] = (),
) -> tuple[list[Row], str | None]:
    """Return the page that the request asks for, and the address of the next if there is one.

    `order` must end in a unique column. Rows that fail `keep` are left out. Where no one index
    yields the rows in order, name disjoint `parts` that each have one, and they are merged.
    Do not filter `rows` by the parts as well: PostgreSQL then expects few, and sorts them all.
    """
    limit = read_limit(request)
    signer = signing.Signer(salt=f"tavern.cursor:{request.path}:{','.join(order)}")
    if "cursor" in request.GET:
        try:
            rows = rows.filter(_after(order, signer.unsign_object(request.GET["cursor"])))
        except signing.BadSignature:
            raise InvalidCursor from None
    streams = [_in_batches(each, order, limit + 1) for each in [*map(rows.filter, parts)] or [rows]]
    columns = attrgetter(*(name.lstrip("-") for name in order))
    merged = heapq.merge(*streams, key=columns, reverse=order[0].startswith("-"))
    page = list(islice(filter(keep, merged), limit + 1))
    if len(page) <= limit:
        return page, None
    query = request.GET.copy()
    query["cursor"] = signer.sign_object(_position(page[limit - 1], order))
    return page[:limit], f"{escape_uri_path(request.path)}?{query.urlencode()}"


def _in_batches(rows: QuerySet[Row], order: Sequence[str], size: int) -> Iterator[Row]:
    batch = list(rows.order_by(*order)[:size])
    yield from batch
    while len(batch) == size:
        rest, size = rows.filter(_after(order, _position(batch[-1], order))), MAX_LIMIT
        batch = list(rest.order_by(*order)[:size])
        yield from batch


def _position(row: Model, order: Sequence[str]) -> list[str]:
    return [str(getattr(row, name.lstrip("-"))) for name in order]


def _after(order: Sequence[str], values: Sequence[str]) -> Q:
    column, beyond = order[0].lstrip("-"), "lt" if order[0].startswith("-") else "gt"
    strictly = Q((f"{column}__{beyond}", values[0]))
    if len(order) == 1:
        return strictly
    # The first term is implied by the second, but it is the one that an index can seek to.
    return Q((f"{column}__{beyond}e", values[0])) & (strictly | _after(order[1:], values[1:]))
