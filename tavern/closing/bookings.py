"""Erasing a closed account's bookings: all that anybody wrote in them, and no amount or time."""

import re
from datetime import datetime
from functools import partial

from django.db.models import Q, QuerySet

from relay_billing.models import Call, Dispute, Order, OrderEvent, StaffAction
from relay_billing.models.erasable import EVENT_WORDS
from relay_billing.models.orders import BULKY_FIELDS
from relay_billing.rules import states
from relay_billing.vocabulary import DisputeStatus, ResultStatus, Status
from tavern.accounts.models import Owner
from tavern.closing.traces import seek
from tavern.core import staff
from tavern.core.db import idempotency
from tavern.core.jobs import background
from tavern.core.models import FailedJob, LoggedCall, Mail
from tavern.core.payloads import jsontext
from tavern.core.text import ERASED
from tavern.notices.models import Notice

ERASED_AT_CLOSING = 50  # the sweep does the rest


def due_bookings() -> QuerySet[Order]:
    """An open fee dispute is decided on what the order says, so that one waits for its ruling."""
    return (
        Order.objects.filter(erase_at__isnull=False)
        .exclude(status__in=states.OPEN)
        .exclude(dispute__status=DisputeStatus.OPEN)
        .defer(*BULKY_FIELDS)
    )


def mark_bookings(owner: Owner, now: datetime) -> None:
    """This locks them all, so it comes before any money moves."""
    owner.bookings.update(erase_at=now)


def erase_latest_bookings(owner: Owner, now: datetime) -> None:
    latest = due_bookings().filter(user=owner).order_by("-created_at").values_list("id", flat=True)
    for order_id in latest[:ERASED_AT_CLOSING]:
        _erase(Order.objects.defer(*BULKY_FIELDS).get(id=order_id), now)


def erase_due_bookings(*, now: datetime) -> None:
    background.sweep(due_bookings(), partial(_erase, now=now))


def _erase(order: Order, now: datetime) -> None:
    """Erase a locked order. Whatever is written about it afterwards makes it due again."""
    dispute = Dispute.objects.filter(order=order).first()
    if dispute and dispute.status == DisputeStatus.OPEN:
        return  # it was opened while the sweep waited for the lock
    _erase_columns(order, now)
    events = list(order.events.all())
    for event in events:
        if (data := _without_words(event)) != event.data:
            OrderEvent.objects.filter(id=event.id).update(data=data)
    LoggedCall.objects.filter(order_id=order.id).delete()
    Notice.objects.filter(owner_id=order.user_id, path__contains=str(order.id)).delete()
    calls = Call.objects.filter(supplier_id=order.supplier_id, order=order).values("id")
    FailedJob.objects.filter(Q(row_id=order.id) | Q(row_id__in=calls)).update(error=ERASED)
    deeds = StaffAction.objects.filter(supplier_id=order.supplier_id, data__order_id=str(order.id))
    if deeds.exclude(reason__in=["", ERASED]).update(reason=ERASED):
        staff.erase_reasons([order.id, *([dispute.id] if dispute else [])])
    if dispute:
        _erase_dispute(dispute)
    may_be_replayed = any(event.at > now - idempotency.KEPT_FOR for event in events)
    seek([order.id if may_be_replayed else "", *([dispute.id] if dispute else [])], now)


def _erase_columns(order: Order, now: datetime) -> None:
    """What was an object stays one, as programs that read the order expect."""
    row, state = Order.objects.filter(id=order.id), order.proposal_state
    for proposal in state.proposals.values():
        proposal.title, proposal.detail = ERASED, proposal.detail and "{}"
    row.exclude(output="").update(output="{}")
    row.exclude(error_message="").exclude(status=Status.NOT_SENT).update(error_message=ERASED)
    row.update(
        input="{}",
        proposal_state_json=jsontext.dump(state),
        version=order.version + 1,
        erase_at=None,
        erased_at=order.erased_at or now,
    )
    order.changes.update(input="{}", was_input="{}")
    order.changes.exclude(error_message="").update(error_message=ERASED)


def _without_words(event: OrderEvent) -> dict[str, object]:
    """An `answer` is a status or else an account of a fault, which may quote what was sent."""
    data: dict[str, object] = event.data
    worded = {key for key in EVENT_WORDS if data.get(key)}
    if data.get("answer") in ResultStatus.values:
        worded.remove("answer")
    if event.type == Status.CANCELLED:
        worded.discard("cause")  # a fixed one of ours, which pages go by
    return data | dict.fromkeys(worded, ERASED)


def _erase_dispute(dispute: Dispute) -> None:
    """The ruling was also quoted to the supplier, whose notice and message may be yet to go."""
    supplier, page = dispute.supplier, f"/disputes/{dispute.id}/"
    Dispute.objects.filter(id=dispute.id).update(reason=ERASED, ruling=dispute.ruling and ERASED)
    people = [supplier.owner_id, *supplier.members.values_list("user", flat=True)]
    for notice in Notice.objects.filter(owner__in=people, path__endswith=page):
        Notice.objects.filter(id=notice.id).update(values=notice.values | {"quote": ERASED})
    for message in supplier.bot_messages.filter(text__contains=page):
        lines = message.text.splitlines()
        supplier.bot_messages.filter(id=message.id).update(text=f"{lines[0]}\n{lines[-1]}")
    for mail in Mail.objects.filter(sent_at=None, body__contains=page):
        body = re.sub(rf"(?m)^> .*(?=\n+\S+{page})", f"> {ERASED}", mail.body)
        Mail.objects.filter(id=mail.id).update(body=body)
