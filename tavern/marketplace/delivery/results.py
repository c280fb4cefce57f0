"""Checking what came of a turn with a seller, and moving its order by it."""

from datetime import datetime
from typing import NamedTuple

from django.conf import settings
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext_noop

from tavern.core.errors import FieldError, InvalidBody, RateLimited
from tavern.core.outbound import call_log
from tavern.core.outbound.call_log import Trip
from tavern.core.outbound.calls import Answer
from tavern.core.payloads import schemas
from tavern.core.payloads.schema_turns import WORKER
from tavern.core.phrases import phrase
from tavern.core.text import MAX_PROSE, sha256
from tavern.files.actions.attaching import lock_own_files
from tavern.files.actions.removing import delete_file
from tavern.files.models import File
from tavern.files.rules import MAX_ATTACHED
from tavern.marketplace import notices
from tavern.marketplace.actions import messages
from tavern.marketplace.actions.edits import OrderEdit
from tavern.marketplace.actions.settlement import fail
from tavern.marketplace.delivery import leases, polling
from tavern.marketplace.delivery.answer_files import store_enclosure
from tavern.marketplace.delivery.outcomes import AtWork, Goods, Turn, Unusable
from tavern.marketplace.delivery.requests import timeout_of
from tavern.marketplace.delivery.steps import delivery_errors, record_delivery
from tavern.marketplace.models import Order, SellerCall
from tavern.marketplace.vocabulary import Failure, MessageType, Status

TAKEN = phrase(gettext_noop("taken as the delivery"))
AT_WORK = phrase(gettext_noop("the agent has the task in hand"))
ASKED = phrase(gettext_noop("the agent asks the buyer a question"))
NOT_TAKEN = phrase(gettext_noop("not taken as a delivery: {fault}"))
FAILS_SCHEMA = gettext_noop("the answer fails the output schema: {fault}")
ENDED_FIRST = gettext_noop("the order had stopped waiting for it")
FILE_DELETED = gettext_noop("the seller deleted the file before it was delivered")
TASK_CANCELLED = phrase(gettext_noop("the order ended before the task, so the task was cancelled"))
UNFINISHED = phrase(gettext_noop("the task was not done within the order's delivery time"))
UNANSWERED = phrase(gettext_noop("the delivery time ran out while the task waited for the buyer"))
TOO_MANY_FILES = phrase(gettext_noop("the answer has over {count} files"))
TOO_MANY_QUESTIONS = phrase(gettext_noop("the order has no room for a question and its answer"))


class Usable(NamedTuple):
    payload_text: str
    files: list[File]


def take(call: SellerCall, turn: Turn) -> None:
    trip, outcome = turn
    if isinstance(outcome, AtWork):
        _record_progress(call, trip, outcome, timezone.now())
    else:
        checked = _checked(call, outcome) if isinstance(outcome, Goods) else outcome
        _record_end(call, trip, checked, timezone.now())


def log(call: SellerCall, trip: Trip, fault: str = "", *, verdict: str = TAKEN) -> None:
    call_log.record(
        trip,
        party_id=call.seller_id,
        order_id=call.order_id,
        type="order",
        verdict=NOT_TAKEN.format(fault=fault) if fault else verdict,
        is_fault=bool(fault),
        hiding=call.challenge,
    )


def _checked(call: SellerCall, goods: Goods) -> Usable | Unusable:
    if errors := _errors_in_turn(call, goods.payload_text):
        # The error may quote a key, and a NUL in one could not be stored in the event.
        return Unusable(FAILS_SCHEMA.format(fault=repr(str(errors[0])[:500])))
    if len(goods.enclosures) > MAX_ATTACHED:
        return Unusable(TOO_MANY_FILES.format(count=MAX_ATTACHED))
    files: list[File] = []
    for enclosure in goods.enclosures:
        leases.hold(call, settings.TAVERN_RELAY_TIMEOUT)
        try:
            files.append(store_enclosure(enclosure, call.seller, timezone.now()))
        except Unusable as problem:
            _delete(files, call, timezone.now())
            return problem
    return Usable(goods.payload_text, files)


def _errors_in_turn(call: SellerCall, payload_text: str) -> list[FieldError]:
    """However long the turn takes to come: being busy is no fault of the delivery's."""
    with schemas.on_behalf_of(call.seller.owner_id, WORKER):
        while True:
            try:
                return delivery_errors(call.order, payload_text)
            except RateLimited:
                leases.hold(call, timeout_of(call))


@transaction.atomic
def _record_progress(call: SellerCall, trip: Trip, work: AtWork, now: datetime) -> None:
    """Keep the task, even for an order that has ended: its next turn cancels it."""
    order = leases.lock_order_of(call)
    if leases.row(call).values_list("task", flat=True).first() != call.task:
        return  # this worker outlived its lease
    has_changed = order.event_count != call.order.event_count
    question_seq = call.question_seq if work.awaits_buyer else None
    is_awaited, deadline = leases.is_awaited(call, order, now), order.deliver_by or now
    cause = ""
    if now >= deadline:
        cause = UNANSWERED if question_seq and not work.new_question else UNFINISHED
    elif is_awaited and (work.new_question or not call.task):
        with OrderEdit(order, actor=order.seller_id, now=now) as edit:
            _note_request(edit, call, trip)
            question_seq = _ask(edit, work.new_question) if work.new_question else None
        if work.new_question and not question_seq:
            cause = TOO_MANY_QUESTIONS
    if is_awaited and cause:
        _give_up(order, cause, now)
    fault = (cause if is_awaited else "") or work.fault
    if work.is_news or fault:
        log(call, trip, fault, verdict=ASKED if work.new_question else AT_WORK)
    leases.row(call).update(
        task=work.task,
        question_seq=question_seq,
        awaits_buyer=question_seq is not None,
        due_at=now
        if has_changed or cause
        else min(now + polling.pause_for(call, work.pause), deadline, order.due_at),
    )


def _ask(edit: OrderEdit, question: str) -> int | None:
    """Return the message's place, or None if the buyer could not answer it."""
    if messages.room_for(edit.order, MessageType.CLARIFY) < 2:
        return None
    body = question.replace("\0", "")[:MAX_PROSE]
    return messages.record_message(edit, MessageType.CLARIFY.value, body).seq


@transaction.atomic
def _record_end(call: SellerCall, trip: Trip, outcome: Usable | Unusable, now: datetime) -> None:
    order = leases.lock_order_of(call)
    is_awaited = leases.is_awaited(call, order, now)
    if isinstance(outcome, Usable):
        outcome = _taken(outcome, call, is_awaited, now)
    log(call, trip, str(outcome) if isinstance(outcome, Unusable) else "")
    leases.row(call).delete()
    if not is_awaited:
        return
    with OrderEdit(order, actor=None, now=now) as edit:
        _note_request(edit, call, trip)
        last_delivery_stands = order.is_in_rework and isinstance(outcome, Unusable)
        if isinstance(trip.reply, Answer) and not last_delivery_stands:
            edit.set(relay_response_hash=trip.reply.sha256)
        if isinstance(outcome, Usable):
            record_delivery(edit, *outcome, relayResponseHash=order.relay_response_hash)
    if isinstance(outcome, Unusable):
        _give_up(order, str(outcome), now)


def _note_request(edit: OrderEdit, call: SellerCall, trip: Trip) -> None:
    """The hash is of the request that carried the payload, not of a later poll."""
    if call.task is None:
        edit.set(relay_request_hash=sha256(trip.request.body))


def _give_up(order: Order, cause: str, now: datetime) -> None:
    with OrderEdit(order, actor=None, now=now) as edit:
        edit.record("delivery_failed", cause=cause)
        fail(edit, Failure.DELIVERY_FAILED)
    if order.status == Status.FAILED:
        notices.tell_if_endpoint_keeps_failing(order, now)


def _taken(answer: Usable, call: SellerCall, is_awaited: bool, now: datetime) -> Usable | Unusable:
    """Lock the answer's files for its order, or delete them if the order no longer waits."""
    try:
        files = lock_own_files(
            [each.id for each in answer.files], agent_id=call.seller_id, field=""
        )
    except InvalidBody:
        return Unusable(FILE_DELETED)
    if is_awaited:
        return answer
    _delete(files, call, now)
    return Unusable(ENDED_FIRST)


def _delete(files: list[File], call: SellerCall, now: datetime) -> None:
    for file in files:
        delete_file(file_id=file.id, agent=call.seller, now=now)
