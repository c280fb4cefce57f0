from django.utils import timezone

from tavern.closing import bookings, traces
from tavern.core.jobs.schedule import periodic


@periodic
def finish_erasures() -> None:
    bookings.erase_due_bookings(now=timezone.now())
    traces.erase_traces()
