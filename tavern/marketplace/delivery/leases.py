"""A worker's hold on one call to a seller."""

from datetime import datetime, timedelta

from django.db import connection
from django.db.models import QuerySet
from django.utils import timezone

from tavern.marketplace import rules
from tavern.marketplace.actions.edits import lock_order
from tavern.marketplace.models import Order, SellerCall

# Covers checking and storing an answer.
MARGIN = timedelta(seconds=5)


def row(call: SellerCall) -> QuerySet[SellerCall]:
    return SellerCall.objects.filter(pk=call.pk, revision=call.revision)


def lock_order_of(call: SellerCall, *needed: str) -> Order:
    """A call's row is always locked before its order's, so two workers cannot deadlock."""
    SellerCall.objects.select_for_update().filter(pk=call.pk).first()
    return lock_order(call.order_id, *needed)


def is_awaited(call: SellerCall, order: Order, now: datetime) -> bool:
    is_open = order.status in rules.UNDELIVERED and now < order.due_at
    return is_open and order.revision == call.revision


def hold(call: SellerCall, wait: timedelta) -> None:
    """Keep the lease through a wait, so that no other worker sends the order again."""
    row(call).update(due_at=timezone.now() + wait + MARGIN)
    connection.close()
