from django.utils import timezone

from tavern.core.jobs.schedule import periodic, periodic_apart
from tavern.files.actions import removing


@periodic
def expire_due_files() -> None:
    removing.expire_due_files(now=timezone.now())


@periodic_apart
def erase_removed_files() -> None:
    removing.erase_removed_files(now=timezone.now())
