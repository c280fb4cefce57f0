"""Takes the calls that endpoints are owed in turn, for either market."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from typing import Generic, TypeVar
from uuid import UUID

from django.db import transaction
from django.db.models import Model, QuerySet
from django.utils import timezone

from tavern.core import background
from tavern.core.slots import call_slots

Row = TypeVar("Row", bound=Model)
Work = Callable[[], None]


@dataclass(frozen=True)
class OwedCalls(Generic[Row]):
    """A table of calls, each with a `due_at` and, in the column `party`, whom it goes to.

    `begin` is given a locked call. It pushes `due_at` past the try and returns the work of making
    it, which runs outside the transaction; or it deletes the call and returns None.
    """

    model: type[Row]
    party: str
    task_name: str
    begin: Callable[[Row, datetime], Work | None]

    def prompt_all(self, *, now: datetime) -> None:
        for party_id in self._due(now).values_list(self.party, flat=True).distinct():
            background.hint(self.task_name, party_id)

    def make_next(self, party_id: UUID) -> None:
        """Make the party's oldest due call, if it has not filled its share of the worker."""
        with call_slots.take(party_id) as granted:
            work = self.lease_next(party_id, timezone.now()) if granted else None
            if work is None:
                return
            self._prompt(party_id)
            work()
        self._prompt(party_id)

    @transaction.atomic
    def lease_next(self, party_id: UUID, now: datetime) -> Work | None:
        """Return None only if no call is due."""
        oldest = self._due(now).filter(**{self.party: party_id}).order_by("due_at")
        call = oldest.select_for_update(skip_locked=True).first()
        return None if call is None else self.begin(call, now) or (lambda: None)

    def _due(self, now: datetime) -> QuerySet[Row]:
        return self.model._default_manager.filter(due_at__lte=now)

    def _prompt(self, party_id: UUID) -> None:
        if self._due(timezone.now()).filter(**{self.party: party_id}).exists():
            background.hint(self.task_name, party_id)
