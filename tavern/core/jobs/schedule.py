"""Beat's schedule, which each task joins as its `tasks` module is imported.

A task's name is its function's dotted path. Queued messages carry that, so do not move it.
"""

import logging
import threading
from collections.abc import Callable
from datetime import timedelta
from functools import wraps
from typing import Any

from celery import shared_task
from django.conf import settings

from tavern.core.db.slow_work import release_connection

logger = logging.getLogger(__name__)

Sweep = Callable[[], None]

SCHEDULE: dict[str, dict[str, Any]] = {}
ROUND: dict[str, Sweep] = {}


def periodic(function: Sweep) -> Any:
    """Run every TAVERN_SWEEP_INTERVAL, in one round with the others that need only the database.

    A message and a connection for each would cost several times what an idle sweep does.
    """
    ROUND[_name(function)] = alone = _alone(function)
    return shared_task(name=_name(function))(alone)


def periodic_apart(function: Sweep) -> Any:
    """As often, but on a thread of its own: for what waits on a network or a model."""
    return _scheduled(_alone(function), settings.TAVERN_SWEEP_INTERVAL)


def hourly(function: Sweep) -> Any:
    return _scheduled(_alone(function), timedelta(hours=1))


def run_round() -> None:
    """Rounds may overlap. The next passes over a sweep that is still busy, so none holds it up."""
    for name, sweep in ROUND.items():
        try:
            sweep()
        except Exception:
            logger.exception("The sweep %s failed.", name)
            release_connection()  # it may be broken


def _scheduled(function: Sweep, every: timedelta) -> Any:
    name = _name(function)
    SCHEDULE[name] = {"task": name, "schedule": every, "options": {"expires": 60}}
    return shared_task(name=name)(function)


def _alone(function: Sweep) -> Sweep:
    """It does nothing while this process is still on its last run."""
    running = threading.Lock()

    @wraps(function)
    def run_alone() -> None:
        if running.acquire(blocking=False):
            try:
                function()
            finally:
                running.release()

    return run_alone


def _name(function: Sweep) -> str:
    return f"{function.__module__}.{function.__name__}"


_scheduled(run_round, settings.TAVERN_SWEEP_INTERVAL)
