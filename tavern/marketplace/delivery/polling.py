"""How soon a task is looked at again. Sellers share one rate, so tasks cannot fill the worker."""

from datetime import timedelta

from django.db.models import Count, Q

from tavern.marketplace.models import SellerCall

POLLS_PER_SECOND = 5
USUAL_PAUSE = timedelta(minutes=1)
# Or tasks that come faster than they are polled would wait ever longer.
MOST_STRETCH = 120


def pause_for(call: SellerCall, asked: timedelta) -> timedelta:
    if not asked:
        return asked
    counts = SellerCall.objects.filter(task__isnull=False).aggregate(
        tasks=Count("pk"),
        own=Count("pk", filter=Q(seller_id=call.seller_id)),
        sellers=Count("seller_id", distinct=True),
    )
    return shared_pause(asked, **counts)


def shared_pause(asked: timedelta, *, tasks: int, own: int, sellers: int) -> timedelta:
    """A seller with few tasks waits for one of each seller's, and nobody for more than all."""
    one_round = timedelta(seconds=min(tasks, own * sellers) / POLLS_PER_SECOND)
    return min(max(min(asked, USUAL_PAUSE), one_round), asked * MOST_STRETCH)
