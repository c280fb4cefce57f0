"""A Celery worker and beat on threads of the present process."""

import threading
from typing import Any

from celery.beat import Service
from celery.worker import WorkController, state

from tavern.celery import app


def start_beat() -> None:
    """Beat keeps nothing, so it needs no stopping: it ends with the process."""
    beat: Any = Service(app, max_interval=1, scheduler_cls=app.conf.beat_scheduler)
    threading.Thread(target=beat.start, name="beat", daemon=True).start()


class EmbeddedWorker:
    """Does the background work of a server that has no Redis."""

    def __init__(self) -> None:
        app.loader.import_default_modules()
        self._worker: Any = WorkController(
            app=app, without_heartbeat=True, without_mingle=True, without_gossip=True
        )
        self._thread = threading.Thread(target=self._worker.start, name="worker", daemon=True)

    def start(self) -> None:
        self._thread.start()
        start_beat()

    def stop(self) -> None:
        """Take no more tasks, and wait for those under way."""
        # The value is an exit code: the consumer stops at anything but None.
        state.should_stop = 0  # type: ignore[assignment]
        # It reads twice more before it does, and each read would wait 2 s for a message.
        for _ in range(2):
            app.send_task("celery.accumulate")  # a built-in task that only returns its arguments
        self._thread.join()
