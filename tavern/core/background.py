"""Background work. The database holds what is due; a Celery message only says "look now"."""

import logging
import threading
from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar

from celery import current_app, shared_task
from django.db import InterfaceError, OperationalError, transaction
from django.db.models import Model, QuerySet

from tavern.core import redis_link

Row = TypeVar("Row", bound=Model)

BATCH_ROWS = 200
MAX_BATCHES = 25

logger = logging.getLogger(__name__)


def hint(task_name: str, *ids: object) -> None:
    """Start a task after the present transaction. If the message is lost, a sweep catches up."""
    arguments = [str(each) for each in ids]
    transaction.on_commit(
        lambda: redis_link.attempt(lambda: current_app.send_task(task_name, arguments)), robust=True
    )


def periodic(function: Callable[[], None]) -> Any:
    """Make a task for beat. A run is skipped while this process is still busy with the last."""
    running = threading.Lock()

    @wraps(function)
    def run_alone() -> None:
        if running.acquire(blocking=False):
            try:
                function()
            finally:
                running.release()

    return shared_task(run_alone)


def sweep(due: QuerySet[Row], act: Callable[[Row], object]) -> None:
    """Call `act` on each due row, locked, in a transaction of its own.

    `act` must make the row no longer due. A row that someone else holds is left to them, and one
    that raises is logged and stepped over, so neither holds up the rest.
    """
    passed_over: list[object] = []
    for _ in range(MAX_BATCHES):
        batch = list(due.exclude(pk__in=passed_over).values_list("pk", flat=True)[:BATCH_ROWS])
        for pk in batch:
            if not _act_on(due.filter(pk=pk), act, name=f"{due.model.__name__} {pk}"):
                passed_over.append(pk)
        if len(batch) < BATCH_ROWS:
            return


def _act_on(one: QuerySet[Row], act: Callable[[Row], object], *, name: str) -> bool:
    try:
        with transaction.atomic():
            row = one.select_for_update(of=["self"], no_key=True, skip_locked=True).first()
            if row is not None:
                act(row)
            return row is not None
    except (OperationalError, InterfaceError):
        raise  # the database is in trouble, not the row
    except Exception:
        logger.exception("The sweep could not deal with %s", name)
        return False
