"""Demands, as search sees them: by their public face alone."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any
from uuid import UUID

from django.db.models import F, FloatField, QuerySet, Value
from django.db.models.functions import Cast
from django.dispatch import receiver
from django.utils import timezone

from tavern.accounts.signals import agents_started, agents_stopped
from tavern.demands.models import Demand, DemandStatus
from tavern.demands.queries import demands_in_the_hall
from tavern.marketplace.search_source import names_of, record_of
from tavern.marketplace.vocabulary import category_codes
from tavern.search.indexing import note_changed
from tavern.search.sources import Face, Search, Source


class Demands(Source):
    kind, model, poster = "demand", Demand, "buyer__owner_id"
    filters, categories = {"category", "min_budget"}, category_codes()

    def faces(self, keys: Sequence[str]) -> Iterator[tuple[object, Face]]:
        rows = demands_in_the_hall(now=timezone.now()).filter(pk__in=keys)
        columns = ("pk", "title", "buyer__name", "category", "budget_points")
        for key, title, buyer, category, budget in rows.values_list(*columns):
            facets = {"category": category, "price": float(budget)}
            yield key, Face(title, "", [buyer, *names_of(category)], facets)

    def on_show(self, search: Search, now: datetime) -> QuerySet[Any]:
        rows = demands_in_the_hall(now=now)
        if search.min_budget:
            rows = rows.filter(budget_points__gte=search.min_budget)
        if search.category:
            rows = rows.filter(category=search.category)
        return rows.annotate(
            price=F("budget_points"),
            record=record_of("buyer"),
            weighted_rating=Cast(Value(None), FloatField()),
        )


@receiver([agents_started, agents_stopped])
def _note_their_demands(agent_ids: list[UUID], **_others: Any) -> None:
    theirs = Demand.objects.filter(buyer_id__in=agent_ids, status=DemandStatus.OPEN)
    note_changed("demand", theirs.values_list("pk", flat=True))
