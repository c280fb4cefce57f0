"""What a market tells search about one kind of row. An app's `search_source.py` registers it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, ClassVar
from uuid import UUID

from django.db.models import Model, QuerySet

from tavern.search.places import Point

DEFAULT_KINDS = ("listing", "action")
DEFAULT_WITHIN_KM = 5.0


@dataclass(frozen=True)
class Search:
    """What was asked for. A filter that is empty or None is not applied."""

    q: str = ""
    kinds: Sequence[str] = DEFAULT_KINDS
    category: str = ""
    max_price: int | None = None
    min_budget: int | None = None
    min_rating: float | None = None
    supplier_id: UUID | None = None
    city: str = ""  # as `city_key` writes it
    near: Point | None = None
    within_km: float = DEFAULT_WITHIN_KM
    sort: str = "best"

    @property
    def filters(self) -> set[str]:
        names = ("category", "max_price", "min_budget", "min_rating", "supplier_id", "city", "near")
        return {name for name in names if getattr(self, name) not in ("", None)}


@dataclass(frozen=True)
class Face:
    """What anyone may know of a row. `facets` has any of those that `words` filters by."""

    title: str
    description: str
    context: Sequence[str]  # searched for words, but no part of its meaning
    facets: dict[str, Any] = field(default_factory=dict)


class Source(ABC):
    kind: ClassVar[str]
    model: ClassVar[type[Model]]
    filters: ClassVar[set[str]]  # a search with any other filter leaves this kind out
    categories: ClassVar[Sequence[str]] = ()
    poster: ClassVar[str] = "pk"  # rows that share this column may not crowd out the others

    def __init_subclass__(cls) -> None:
        SOURCES[cls.kind] = cls()

    @abstractmethod
    def faces(self, keys: Sequence[str]) -> Iterable[tuple[object, Face]]:
        """Those of the rows that are on the market, each after its primary key."""

    @abstractmethod
    def on_show(self, search: Search, now: datetime) -> QuerySet[Any]:
        """The rows that pass the filters and may be shown, as the kind's own list loads them.

        Each has `created_at`, `price`, `weighted_rating`, `distance_km` if the search is near
        somewhere, and `record`: from about 0 to about 1, and a half for a newcomer.
        """

    def last_check(self, now: datetime) -> Callable[[Any], bool]:
        """A test of a loaded row, for a rule that the database cannot apply."""
        return lambda row: True


SOURCES: dict[str, Source] = {}
