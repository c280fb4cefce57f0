"""The one way an order changes: under its lock, and its status only by a legal move.

Locks are always taken in this order: a call, an agent, a grant, an order, a supplier, an account.
"""

from copy import copy
from datetime import datetime
from typing import Any, Self
from uuid import UUID, uuid4

from relay_billing.actions.alerts import review_alert
from relay_billing.models import Call, Order, OrderEvent
from relay_billing.notices.orders import News, reminder_time
from relay_billing.rules import states
from relay_billing.vocabulary import CallKind, Status
from tavern.accounts.models import Owner
from tavern.core.db.hot_queries import append, update
from tavern.core.jobs import background
from tavern.core.payloads import jsontext
from tavern.core.server import wakeups

CALL_TASK = "relay_billing.tasks.call_supplier"


def order_topic(order_id: UUID) -> str:
    return f"booking:{order_id}"


def supplier_topic(supplier_id: UUID) -> str:
    return f"bookings-of:{supplier_id}"


class OrderEdit:
    """Collects one transaction's changes to a new or locked order, and writes them on exit.

    Assign to the order's fields. Any change is saved, whether or not an event tells of it.
    """

    def __init__(self, order: Order, now: datetime) -> None:
        self.order, self.now = order, now
        self.moved_money = False
        self.by: Owner | None = None
        self.events: list[OrderEvent] = []
        # Phrases for the call log, on why an answer did not do what it said.
        self.remarks: list[str] = []
        self._before = {name: copy(value) for name, value in self._loaded_fields().items()}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _kind: object, error: object, _traceback: object) -> None:
        if error is None and (self.events or self.moved_money or self._has_changed()):
            self._write()

    def move(self, to: Status, **data: Any) -> None:
        states.MOVES.check(self.order.status, to)
        self.order.status = to
        if not self.order.is_open:
            state = self.order.proposal_state
            self.order.ended_at = self.now
            self.order.unchosen = bool(state.proposals) and not state.selections
        self.record(to.value, **data)

    def record(self, event_type: str, **data: Any) -> None:
        self.events.append(
            OrderEvent(order_id=self.order.id, type=event_type, at=self.now, data=data, by=self.by)
        )

    def call(self, kind: CallKind, *, at: datetime | None = None, **fields: Any) -> None:
        """Owe the supplier a request, now or from `at`."""
        Call.objects.create(
            kind=kind,
            supplier_id=self.order.supplier_id,
            order_id=self.order.id,
            due_at=at or self.now,
            created_at=self.now,
            **fields,
        )
        if at is None:
            background.enqueue(CALL_TASK, self.order.supplier_id)

    def _loaded_fields(self) -> dict[str, Any]:
        loaded = vars(self.order)
        names = (field.attname for field in Order._meta.concrete_fields)
        return {name: loaded[name] for name in names if name in loaded}

    def _has_changed(self) -> bool:
        order, fields = self.order, self._loaded_fields()
        # A deferred field that has appeared was either read or assigned, and only the row can tell.
        appeared = {name: fields.pop(name) for name in fields.keys() - self._before.keys()}
        if fields != self._before or order.proposal_state != order.stored_proposal_state():
            return True
        return bool(appeared) and not Order.objects.filter(id=order.id, **appeared).exists()

    def _write(self) -> None:
        order, state = self.order, self.order.proposal_state
        binding = state.counting(self.now) if order.is_open else state.chosen
        order.spend_cents = state.price_cents(binding, order.amount_cents) or 0
        order.wake_at = self._wake_at()
        self._plan_polls()
        order.booked_for = order.starts_at or order.booked_for
        order.remind_at = reminder_time(order, self._before, self.now)
        order.proposal_state_json = jsontext.dump(state)
        order.note_new_words(self.now)
        order.version += 1
        if order._state.adding:
            order.save(force_insert=True)
        else:
            before, fields = self._before, self._loaded_fields()
            update(
                order,
                [name for name in fields if name not in before or fields[name] != before[name]],
            )
        append(self.events)
        News(order, self.events, self._before, self.now).tell()
        wakeups.wake(order_topic(order.id), supplier_topic(order.supplier_id))
        if self.moved_money:
            review_alert(order.supplier_id, self.now)

    def _plan_polls(self) -> None:
        """Polls begin at acceptance, and anew when the time that sets their pace moves."""
        order, before = self.order, self._before
        is_planned = before["status"] in states.UNDER_WAY and before["starts_at"] == order.starts_at
        if order.status in states.UNDER_WAY and not is_planned:
            order.poll_id = uuid4()
            self.call(CallKind.POLL, id=order.poll_id, at=order.next_poll_at(self.now))

    def _wake_at(self) -> datetime | None:
        order = self.order
        if order.status not in states.CAN_EXPIRE:
            return None
        times = [selection.grace_ends_at for selection in order.proposal_state.unlapsed()]
        if change := order.pending_change:
            times.append(change.expires_at)
        return min(times if order.proposal_state.pending(self.now) else [*times, order.expires_at])
