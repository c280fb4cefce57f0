"""The outbox of calls to sellers' endpoints.

Each turn is leased in one transaction, taken with no database connection, and recorded in another.
"""

import re
import secrets
import time
from contextlib import nullcontext
from datetime import datetime, timedelta
from functools import partial

from django.db import transaction
from django.utils import timezone
from django.utils.http import parse_http_date_safe

from tavern.core.jobs import background
from tavern.core.jobs.outbox import Outbox, Work
from tavern.core.outbound.calls import Answer, CallError
from tavern.marketplace.actions.edits import OrderEdit
from tavern.marketplace.delivery import leases, results
from tavern.marketplace.delivery.outcomes import Turn, Unusable
from tavern.marketplace.delivery.protocols import protocol_of
from tavern.marketplace.delivery.requests import timeout_of
from tavern.marketplace.delivery.steps import start_work
from tavern.marketplace.models import Order, SellerCall
from tavern.marketplace.vocabulary import Channel, Status

CALL_TASK = "tavern.marketplace.tasks.call_seller"
RETRY_PAUSES_SECONDS = (0.5, 1.5)
RETRY_WINDOW_SECONDS = 10
BUSY_STATUSES = (429, 503)


def offer(order: Order, now: datetime) -> None:
    is_challenged = order.seller.relay_challenge and order.channel == Channel.HTTP
    SellerCall.objects.create(
        order_id=order.id,
        seller_id=order.seller_id,
        revision=order.revision,
        challenge=secrets.token_hex(16) if is_challenged else "",
        due_at=now,
    )
    background.enqueue(CALL_TASK, order.seller_id)


def pass_on_answer(order: Order, now: datetime) -> None:
    """Bring forward a task that waits for its buyer. A worker that holds it will see for itself."""
    waiting = SellerCall.objects.filter(pk=order.id, awaits_buyer=True)
    if waiting.select_for_update(skip_locked=True).first():
        waiting.update(due_at=now)
        background.enqueue(CALL_TASK, order.seller_id)


@transaction.atomic(savepoint=False)
def _begin(call: SellerCall, now: datetime) -> Work | None:
    """Hold the call for one turn, or drop it if its order no longer needs it."""
    needed = () if call.task else ("request_payload", "output_schema")
    order = leases.lock_order_of(call, *needed)
    is_awaited = leases.is_awaited(call, order, now)
    if not (is_awaited or call.task):
        leases.row(call).delete()
        return None
    if is_awaited and order.status == Status.ESCROWED:
        with OrderEdit(order, actor=None, now=now) as edit:
            start_work(edit)
    call.order, call.seller = order, order.seller
    leases.row(call).update(due_at=now + timeout_of(call) + leases.MARGIN, awaits_buyer=False)
    return partial(_make if is_awaited else _cancel, call)


seller_calls = Outbox(SellerCall, "seller_id", CALL_TASK, _begin)


def _make(call: SellerCall) -> None:
    started = time.monotonic()
    take_turn = protocol_of(call.order.channel).take_turn
    turn: Turn = take_turn(call)
    for usual_pause in RETRY_PAUSES_SECONDS:
        pause = max(usual_pause, _asked_pause_seconds(turn.trip.reply))
        is_late = time.monotonic() + pause > started + RETRY_WINDOW_SECONDS
        if is_late or not _worth_retrying(turn):
            break
        results.log(call, turn.trip, str(turn.outcome))
        leases.hold(call, timedelta(seconds=pause))
        time.sleep(pause)
        if not _begin(call, timezone.now()):
            return
        turn = take_turn(call)
    with (isinstance(turn.trip.reply, Answer) and turn.trip.reply.file) or nullcontext():
        results.take(call, turn)


def _cancel(call: SellerCall) -> None:
    """The seller is told once. The order has ended, whatever it says."""
    trip = protocol_of(call.order.channel).cancel_task(call)
    with transaction.atomic():
        results.log(call, trip, results.TASK_CANCELLED)
        leases.row(call).delete()


def _worth_retrying(turn: Turn) -> bool:
    """Only when the seller has surely not begun the work."""
    reply = turn.trip.reply
    if not isinstance(turn.outcome, Unusable):
        return False
    if isinstance(reply, CallError):
        return reply == CallError.UNREACHABLE
    return reply.status in BUSY_STATUSES


def _asked_pause_seconds(result: Answer | CallError) -> float:
    """Read a `Retry-After`, which is seconds or a date. Anything else asks for nothing."""
    asked = result.headers.get("Retry-After", "").strip() if isinstance(result, Answer) else ""
    if re.fullmatch(r"[0-9]+(\.[0-9]+)?", asked):
        return float(asked)
    return (parse_http_date_safe(asked) or 0) - time.time()
