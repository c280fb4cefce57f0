"""Background work. The database holds what is due; a Celery message only says "look now"."""

import logging
from collections.abc import Callable
from typing import TypeVar
from uuid import UUID

from celery import current_app
from django.db import transaction
from django.db.models import Model, QuerySet
from django.utils import timezone

from tavern.core.db.locks import give_way
from tavern.core.jobs.failures import Job
from tavern.core.server import redis_link

Row = TypeVar("Row", bound=Model)

BATCH_ROWS = 200
MAX_BATCHES = 25

logger = logging.getLogger(__name__)


def enqueue(task_name: str, *ids: object) -> None:
    """Start a task after the present transaction. If the message is lost, a sweep catches up."""
    arguments = [str(each) for each in ids]
    transaction.on_commit(
        lambda: redis_link.attempt(lambda: current_app.send_task(task_name, arguments)), robust=True
    )


def sweep(due: QuerySet[Row], act: Callable[[Row], object], *, together: bool = False) -> None:
    """Call `act` on each due row, locked, in a transaction of its own.

    `act` must make the row no longer due. A row that someone else holds is left to them. One that
    raises is put aside, and its retries come after the other rows, one batch in a run.

    With `together`, `act` is first given a whole batch as its arguments, in one transaction. If
    that raises, or meets a lock, the rows are taken one by one.
    """
    job = Job(_name_of(act), due.model)
    fresh, passed_over = due.exclude(job.has_failed()), list[UUID]()
    for _ in range(MAX_BATCHES):
        batch = list(fresh.exclude(pk__in=passed_over).values_list("pk", flat=True)[:BATCH_ROWS])
        left = _act_on_all(batch, fresh, act) if together and len(batch) > 1 else batch
        passed_over += [pk for pk in left if not _act_on(pk, fresh, act, job)]
        if len(batch) < BATCH_ROWS:
            break
    if job.failures.exists():
        _retry(due, act, job)


def _retry(due: QuerySet[Row], act: Callable[[Row], object], job: Job) -> None:
    job.forget_all_but(due)
    now = timezone.now()
    rested = job.failures.filter(retry_at__lte=now).order_by("retry_at")
    for pk in list(rested.values_list("row_id", flat=True)[:BATCH_ROWS]):
        # Asked again under the row's lock, since another worker may have had this very try.
        if _act_on(pk, due.filter(job.has_failed(retry_at__lte=now)), act, job):
            job.forget(pk)


def _act_on_all(batch: list[UUID], due: QuerySet[Row], act: Callable[..., object]) -> list[UUID]:
    """Return the keys that are left."""
    try:
        with transaction.atomic():
            give_way()
            rows = list(_unheld(due.filter(pk__in=batch)))
            act(*rows)
    except Exception:
        logger.info("%s takes a batch one by one.", _name_of(act), exc_info=True)
        return batch
    done = {row.pk for row in rows}
    return [pk for pk in batch if pk not in done]


def _act_on(pk: UUID, due: QuerySet[Row], act: Callable[[Row], object], job: Job) -> bool:
    try:
        with transaction.atomic():
            row = _unheld(due.filter(pk=pk)).first()
            if row is not None:
                act(row)
            return row is not None
    except Exception as error:
        job.put_aside(pk, error)
        return False


def _unheld(rows: QuerySet[Row]) -> QuerySet[Row]:
    return rows.select_for_update(of=["self"], no_key=True, skip_locked=True)


def _name_of(act: Callable[..., object]) -> str:
    """The dotted name of the top-level function that is `act`, or defines it."""
    function = getattr(act, "func", act)
    return f"{function.__module__}.{function.__qualname__.partition('.')[0]}"
