"""Makes the calls that suppliers are owed.

A call is leased in one transaction, made with no database connection, and recorded in another.
The desk is reached with no network, so one transaction does it all, and no answer is ever lost.
"""

from datetime import datetime, timedelta
from functools import partial
from uuid import UUID

from django.conf import settings
from django.db import transaction
from django.db.models import IntegerField
from django.utils import timezone

from relay_billing.actions import acceptance, staff
from relay_billing.actions.edits import CALL_TASK
from relay_billing.actions.endings import editing
from relay_billing.actions.exchanges import EXCHANGES, Reply
from relay_billing.desk import answers
from relay_billing.errors import OrderNotUnknown
from relay_billing.models import Call, Order, Supplier
from relay_billing.vocabulary import CallKind, Status
from relay_billing.wire import requests
from relay_billing.wire.probes import MOST_REQUESTS_IN_A_STEP
from relay_billing.wire.results import Verdict, result_in
from tavern.accounts.models import Owner
from tavern.core.db.hot_queries import ID, HotQuery, Slot, update
from tavern.core.jobs.outbox import Outbox, Work
from tavern.core.outbound import call_log
from tavern.core.outbound.call_log import Trip
from tavern.core.outbound.calls import SignedRequest

LEASE_MARGIN = timedelta(seconds=5)

_SUPPLIER = HotQuery(Supplier.objects.filter(id=ID))
_RELOCK = HotQuery(
    Call.objects.select_for_update().only("id").filter(id=ID, tries=Slot("tries", IntegerField()))
)


def poll_now(*, order_id: UUID, by: Owner, now: datetime, reason: str = "") -> Order:
    """Ask the supplier once what became of an unknown order."""
    staff.require_permission(by, "reconcile_order")
    with editing(order_id, now) as edit:
        order = edit.order
        if order.status != Status.UNKNOWN:
            raise OrderNotUnknown
        edit.record("poll_requested")
        edit.call(CallKind.POLL, is_one_off=True)
        staff.log(
            by,
            "poll",
            supplier_id=order.supplier_id,
            reason=reason,
            now=now,
            order_id=str(order.id),
        )
    return order


def _begin(call: Call, now: datetime) -> Work | None:
    if call.order_id is None:
        _lease(call, now, MOST_REQUESTS_IN_A_STEP)
        return partial(_run_check, call)
    kind = EXCHANGES[call.kind]
    with editing(call.order_id, now, needed=kind.sends) as edit:
        call.supplier = _SUPPLIER.get(id=call.supplier_id)
        exchange = kind(call, edit)
        body = exchange.begin()
    if body is None:
        call.delete()
        return None
    _lease(call, now)
    request = requests.signed(call.supplier, body, webhook_id=exchange.webhook_id)
    if not call.supplier.has_desk:
        return partial(_exchange, call, edit.order, request)
    if answer := answers.answer(call, edit.order, now):
        _record(call, edit.order, Trip(request, answer, now, milliseconds=0))
    else:
        call.delete()
    return None


supplier_calls = Outbox(Call, "supplier_id", CALL_TASK, _begin)


def _lease(call: Call, now: datetime, requests_ahead: int = 1) -> None:
    call.started_at, call.tries = now, call.tries + 1
    call.due_at = now + requests_ahead * settings.RELAY_ANSWER_TIMEOUT + LEASE_MARGIN
    update(call, ["started_at", "tries", "due_at"])


def _exchange(call: Call, order: Order, request: SignedRequest) -> None:
    _record(call, order, Trip.of(request))


def _record(call: Call, order: Order, trip: Trip) -> None:
    kind = EXCHANGES[call.kind]
    assert call.started_at
    result = result_in(trip.reply, mode=order.mode, source=kind.source, sent_at=order.sent_at)
    with transaction.atomic():
        # Even if the lease ran out and another worker gave the call up, its answer still decides.
        is_still_ours = _relock(call)
        with editing(order.id, timezone.now()) as edit:
            exchange = kind(call, edit)
            reply = Reply(trip.reply, result, call.started_at, trip.milliseconds)
            again_at = exchange.end(reply)
            edit.order.note_new_words(edit.now)  # those in the log
        _log(call, trip, exchange.verdict(reply), edit.remarks)
        if is_still_ours:
            _finish(call, again_at)


def _log(call: Call, trip: Trip, verdict: Verdict, remarks: list[str]) -> None:
    call_log.record(
        trip,
        party_id=call.supplier_id,
        order_id=call.order_id,
        type=call.kind,
        verdict="\n".join([verdict.words, *remarks]),
        is_fault=verdict.is_fault or bool(remarks),
    )


def _run_check(call: Call) -> None:
    assert call.acceptance
    findings = acceptance.probe_next_step(call.acceptance)
    with transaction.atomic():
        if _relock(call):
            has_more = acceptance.record_step(call.acceptance, findings)
            _finish(call, timezone.now() if has_more else None)


def _relock(call: Call) -> bool:
    return _RELOCK.first(id=call.id, tries=call.tries) is not None


def _finish(call: Call, again_at: datetime | None) -> None:
    if again_at is None:
        call.delete()
    else:
        call.started_at, call.due_at = None, again_at
        call.save()
