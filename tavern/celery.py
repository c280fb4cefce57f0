"""The Celery app. Its messages may be lost or doubled: sweeps find what is due."""

import os

from celery import Celery
from django.conf import settings

from tavern.core.jobs.schedule import SCHEDULE
from tavern.core.jobs.slots import WORKER_THREADS
from tavern.core.server.redis_link import TIMEOUT_SECONDS

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "tavern.settings")

app = Celery("tavern")
app.set_default()
app.conf.update(
    broker_url=settings.REDIS_URL or "memory://localhost",  # kombu warns if it has no host
    # A request must not wait for a broker that is down, so publishing fails fast.
    broker_transport_options=(
        {
            "max_retries": 0,
            "socket_timeout": TIMEOUT_SECONDS,
            "socket_connect_timeout": TIMEOUT_SECONDS,
        }
        if settings.REDIS_URL
        else {"polling_interval": 0.02}
    ),
    task_publish_retry=False,
    task_ignore_result=True,
    broker_connection_max_retries=None,
    worker_pool="threads",
    worker_concurrency=WORKER_THREADS,
    worker_enable_remote_control=False,
    worker_hijack_root_logger=False,
    worker_redirect_stdouts=False,
    beat_scheduler="tavern.core.jobs.beat:Scheduler",
    beat_schedule=SCHEDULE,
)
app.autodiscover_tasks()
