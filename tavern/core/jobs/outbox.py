"""Makes the calls in an outbox in turn, for either market."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any, Generic, NamedTuple, TypeVar
from uuid import UUID

from django.db import transaction
from django.db.models import Model, QuerySet
from django.utils import timezone

from tavern.core.db.hot_queries import ID, NOW, HotQuery, Slot
from tavern.core.jobs import background
from tavern.core.jobs.failures import Job
from tavern.core.jobs.slots import call_slots
from tavern.core.languages import speaking

Row = TypeVar("Row", bound=Model)
Work = Callable[[], None]


class Lease(NamedTuple):
    call_id: UUID
    work: Work | None


@dataclass(frozen=True)
class Outbox(Generic[Row]):
    """A table of calls, each with a `due_at` and, in the column `party`, whom it goes to.

    `begin` is given a locked call. It pushes `due_at` past the try and returns the work of making
    it, which runs outside the transaction; or it deletes the call and returns None.

    A call that raises at any step is put aside. If it was leased, `begin` next finds it just as a
    crash would have left it, and so decides whether it may be sent again.
    """

    model: type[Row]
    party: str
    task_name: str
    begin: Callable[[Row, datetime], Work | None]

    def prompt_all(self, *, now: datetime) -> None:
        self._job.forget_all_but(self._calls)
        for party_id in self._due(now).values_list(self.party, flat=True).distinct():
            background.enqueue(self.task_name, party_id)

    @speaking(None)  # what went wrong is stored, and the API shows it
    def make_next(self, party_id: UUID) -> None:
        """Make the party's oldest due call, if it has not filled its share of the worker."""
        with call_slots.take(party_id) as granted:
            if not granted:
                return
            if lease := self._lease(party_id, timezone.now()):
                self._prompt(party_id)
                if lease.work:
                    self._make(lease.call_id, lease.work)
        # Even a look that found nothing held a slot, for want of which a new call may be waiting.
        if call_slots.was_refused(party_id) or lease:
            self._prompt(party_id)

    def lease_next(self, party_id: UUID, now: datetime) -> Work | None:
        """For a caller that does the work itself. Return None only if no call is due."""
        lease = self._lease(party_id, now)
        return None if lease is None else lease.work or (lambda: None)

    def _lease(self, party_id: UUID, now: datetime) -> Lease | None:
        call = None
        try:
            with transaction.atomic():
                call = self._lock_oldest_due.first(id=party_id, now=now)
                if call is None:
                    return None
                call_id = call.pk  # which deleting the call clears
                work = self.begin(call, now)
                if work is None:
                    self._job.forget(call_id)
                return Lease(call_id, work)
        except Exception as error:
            if call is None:
                raise
            # To the back of the line, unless another worker has leased it meanwhile.
            self._job.put_aside(call_id, error)
            self._calls.filter(pk=call_id, due_at__lte=now).update(due_at=timezone.now())
            return Lease(call_id, None)

    def _make(self, call_id: UUID, work: Work) -> None:
        try:
            work()
        except Exception as error:
            # The rest of the lease becomes part of the pause, which staff can cut short.
            call = self._calls.filter(pk=call_id)
            self._job.put_aside(call_id, error, call.values_list("due_at", flat=True).first())
            call.update(due_at=timezone.now())
        else:
            self._job.forget(call_id)

    @property
    def _job(self) -> Job:
        return Job(self.task_name, self.model)

    @property
    def _calls(self) -> QuerySet[Any]:
        return self.model._default_manager.all()

    def _due(self, now: datetime | Slot) -> QuerySet[Row]:
        return self._calls.filter(due_at__lte=now).exclude(self._job.has_failed(retry_at__gt=now))

    @cached_property
    def _lock_oldest_due(self) -> HotQuery[Row]:
        oldest = self._due(NOW).filter(**{self.party: ID}).order_by("due_at")
        return HotQuery(oldest.select_for_update(skip_locked=True))

    @cached_property
    def _any_due(self) -> HotQuery[Row]:
        return HotQuery(self._due(NOW).filter(**{self.party: ID}).only("pk").order_by())

    def _prompt(self, party_id: UUID) -> None:
        if self._any_due.first(id=party_id, now=timezone.now()):
            background.enqueue(self.task_name, party_id)
