"""Answers a search: which rows, and in what order."""

import heapq
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import chain, islice
from typing import Any

from django.db.models import F, OrderBy

from tavern.core.api.pagination import NEWEST_FIRST, PAGE_BYTES
from tavern.search.index import the_index
from tavern.search.sources import SOURCES, Search

MAX_RESULTS = 1000
REORDERED = 50
LOADED_AT_ONCE = 100
# The best record adds this share to a match's score, and a newcomer's half of it.
RECORD_WEIGHT = 0.3
FEWEST_WEIGHED = 100
# One poster's matches after its best few keep only this share, so that copies fill no page.
UNCROWDED, CROWDED_SHARE = 3, 0.7
# For each sort: what it goes by, and whether the highest comes first.
SORTS = {
    "best": ("record", True),
    "price": ("price", False),
    "rating": ("weighted_rating", True),
    "distance": ("distance_km", False),
    "new": ("created_at", True),
}
MAY_BE_NULL = ("price", "weighted_rating")

Name = tuple[str, str]  # kind and key


@dataclass(frozen=True)
class Result:
    kind: str
    item: Any

    @property
    def distance_km(self) -> float | None:
        km: float | None = getattr(self.item, "distance_km", None)
        return None if km is None else round(km, 3)


def find(
    search: Search, *, start: int, limit: int, now: datetime
) -> tuple[list[Result], int | None]:
    """The results from `start` on, and where the next page starts if there is one."""
    kinds = [kind for kind in search.kinds if search.filters <= SOURCES[kind].filters]
    if not kinds:
        return [], None
    search = replace(search, kinds=kinds)
    names = _by_match(search, now) if search.q else _in_order(search, now)
    results: Iterable[Result] = _shown(names, search, now, min(start + limit + 1, LOADED_AT_ONCE))
    if search.q and search.sort != "best":
        column, best = SORTS[search.sort][0], islice(results, REORDERED)
        results = sorted(best, key=lambda each: _place(getattr(each.item, column), search))
    page, size = list[Result](), 0
    for result in islice(results, start, MAX_RESULTS):
        size += sum(len(text.encode()) for text in vars(result.item).values() if type(text) is str)
        if len(page) == limit or (page and size > PAGE_BYTES):
            return page, start + len(page)
        page.append(result)
    return page, None


def _by_match(search: Search, now: datetime) -> Iterator[Name]:
    """Each fetch of matches is weighed by its records as they are now, and only if it is needed."""
    weighed, fresh = set[str](), dict[str, float]()
    for scores in the_index().matches(search):
        fresh = {name: score for name, score in scores.items() if name not in weighed}
        if len(fresh) >= FEWEST_WEIGHED:
            yield from _weighed(fresh, search, now)
            weighed, fresh = weighed | fresh.keys(), {}
    yield from _weighed(fresh, search, now)


def _weighed(scores: dict[str, float], search: Search, now: datetime) -> list[Name]:
    ranked = []
    for kind in search.kinds:
        if keys := [name.partition(":")[2] for name in scores if name.startswith(f"{kind}:")]:
            source, posted = SOURCES[kind], Counter[object]()
            rows = source.on_show(search, now).filter(pk__in=keys)
            matches = [
                (-scores[f"{kind}:{key}"] * (1 + RECORD_WEIGHT * record), -record, str(key), poster)
                for key, record, poster in rows.values_list("pk", "record", source.poster)
            ]
            for score, record, key, poster in sorted(matches):
                posted[poster] += 1
                share = 1 if posted[poster] <= UNCROWDED else CROWDED_SHARE
                ranked.append((score * share, record, kind, key))
    return [(kind, key) for *_, kind, key in sorted(ranked)]


def _in_order(search: Search, now: datetime) -> Iterator[Name]:
    """With no words to match, the database sorts each kind, and the kinds are merged."""
    column, highest_first = SORTS[search.sort]
    order = OrderBy(F(column), descending=highest_first, nulls_last=column in MAY_BE_NULL or None)

    def sorted_rows(kind: str) -> Iterator[tuple[Any, ...]]:
        rows = SOURCES[kind].on_show(search, now).order_by(order, *NEWEST_FIRST)
        rows = rows.values_list(column, "created_at", "pk")
        # Twice the results, since some may yet fail the source's last check.
        for value, at, key in chain(rows[:LOADED_AT_ONCE], rows[LOADED_AT_ONCE : 2 * MAX_RESULTS]):
            yield _place(value, search), -at.timestamp(), kind, str(key)

    return ((kind, key) for *_, kind, key in heapq.merge(*map(sorted_rows, search.kinds)))


def _place(value: Any, search: Search) -> tuple[bool, float]:
    """A key that sorts as the search asks, with what has no value last."""
    number = value.timestamp() if isinstance(value, datetime) else value or 0
    return value is None, -number if SORTS[search.sort][1] else number


def _shown(names: Iterator[Name], search: Search, now: datetime, at_once: int) -> Iterator[Result]:
    while batch := list(islice(names, at_once)):
        rows = _load(batch, search, now)
        yield from (Result(name[0], rows[name]) for name in batch if name in rows)
        at_once = LOADED_AT_ONCE


def _load(names: Sequence[Name], search: Search, now: datetime) -> dict[Name, Any]:
    loaded = dict[Name, Any]()
    for kind in {kind for kind, _key in names}:
        source, keys = SOURCES[kind], [key for each, key in names if each == kind]
        rows = filter(source.last_check(now), source.on_show(search, now).filter(pk__in=keys))
        loaded |= {(kind, str(row.pk)): row for row in rows}
    return loaded
