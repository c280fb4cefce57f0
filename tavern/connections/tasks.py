from django.utils import timezone

from tavern.connections import actions
from tavern.core.jobs.schedule import hourly


@hourly
def prune_connections() -> None:
    actions.prune(now=timezone.now())
