"""For each kind of call about an order: whether to send it, what to send, and what its reply does.

`begin` and `end` each run in a transaction of their own, with the call and its order locked.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, ClassVar

import msgspec
from django.utils.translation import gettext_noop as _

from relay_billing.actions import change_steps, results
from relay_billing.actions.edits import OrderEdit
from relay_billing.models import Call, Change
from relay_billing.rules import states
from relay_billing.rules.proposals import Selection
from relay_billing.vocabulary import CallKind, Source, Status
from relay_billing.wire import requests
from relay_billing.wire.results import Result, Verdict
from tavern.core.errors import ApiError
from tavern.core.outbound.calls import Answer, CallError
from tavern.core.phrases import phrase

CUT_SHORT = phrase(_("the platform stopped before it had recorded the answer"))
TOO_LATE = phrase(_("it could not be sent in time"))
TOO_LARGE = phrase(_("the input is too large for this supplier, whose endpoint answered 413"))
NOT_APPLIED = phrase(_("it was not applied: {fault}"))
SETTLED_FIRST = phrase(_("it was not applied, as the change had been settled already"))
CANCEL_FOR = timedelta(days=1)
LONGEST_PAUSE = timedelta(hours=1)


@dataclass(frozen=True)
class Reply:
    """`result` is a valid result, or else words for what came instead."""

    raw: Answer | CallError
    result: Result | str
    asked_at: datetime
    milliseconds: int


@dataclass
class Exchange(ABC):
    call: Call
    edit: OrderEdit

    source = Source.POLL
    sends: ClassVar[tuple[str, ...]] = ()  # of the order's bulky fields

    @abstractmethod
    def begin(self) -> dict[str, Any] | None:
        """Return the body to send, or None if the call is to be dropped."""

    @abstractmethod
    def end(self, reply: Reply) -> datetime | None:
        """Record the reply, and return when to call again, if at all."""

    def verdict(self, reply: Reply) -> Verdict:
        return Verdict.on_result(reply.result)

    @property
    def webhook_id(self) -> str:
        return f"call_{self.call.id}"

    def _body(self, **more: Any) -> dict[str, Any]:
        order = self.edit.order
        return requests.about(
            self.call.kind, order_id=order.id, action=order.action, test=order.test, **more
        )

    def _after_a_pause(self) -> datetime:
        return self.edit.now + min(timedelta(seconds=2 ** min(self.call.tries, 20)), LONGEST_PAUSE)

    def _apply(self, reply: Reply, selection: Selection | None = None) -> str | None:
        """Apply the reply's result. If it has none that can be, return why."""
        if isinstance(reply.result, str):
            return reply.result
        try:
            results.apply_result(
                self.edit, reply.result, self.source, asked_at=reply.asked_at, selection=selection
            )
        except ApiError as error:
            self.edit.remarks.append(NOT_APPLIED.format(fault=error.message))
            return str(error.message)
        return None


class Invoke(Exchange):
    """Sent at most once: a second could book twice."""

    source = Source.INVOKE
    sends = ("input",)

    def begin(self) -> dict[str, Any] | None:
        order = self.edit.order
        if self.call.started_at:
            self._no_result(CUT_SHORT)
        if self.call.started_at or not order.is_open:
            return None
        return self._invocation()

    def _invocation(self) -> dict[str, Any]:
        order = self.edit.order
        return requests.invocation(
            order_id=order.id,
            action=order.action,
            input=order.input,
            amount_cents=order.amount_cents,
            user_ref=self.call.supplier.ref_of(order.user_id),
            test=order.test,
        )

    def end(self, reply: Reply) -> None:
        order, raw = self.edit.order, reply.raw
        order.answer_ms, order.timed_out = reply.milliseconds, raw == CallError.TIMED_OUT
        said = reply.result.status.value if isinstance(reply.result, Result) else reply.result
        self.edit.record("answered", milliseconds=reply.milliseconds, answer=said)
        if problem := self._apply(reply):
            self._no_result(problem, raw)

    def _no_result(self, cause: str, raw: Answer | CallError | None = None) -> None:
        order = self.edit.order
        if order.status != Status.SENT:
            return  # a callback came first
        status = raw.status if isinstance(raw, Answer) else 0
        if raw == CallError.UNREACHABLE:
            results.fail(self.edit, "unreachable", cause, self.source)
        elif status == 413 and requests.is_outsize(self._invocation()):
            results.fail(self.edit, "invalid_input", TOO_LARGE, self.source)
        elif 300 <= status < 500 or order.read_only or order.test:
            results.fail(self.edit, "supplier_error", cause, self.source)
        else:
            self.edit.move(Status.UNKNOWN, cause=cause)


class Select(Exchange):
    """Sent at most once, and not at all once its user has been told that it came to nothing."""

    source = Source.SELECT

    @property
    def selection(self) -> Selection:
        assert self.call.selection_number is not None
        return self.edit.order.proposal_state.selections[self.call.selection_number]

    def begin(self) -> dict[str, Any] | None:
        order, selection = self.edit.order, self.selection
        if self.call.started_at or selection.lapsed or not order.is_open:
            cause = CUT_SHORT if self.call.started_at else TOO_LATE
            results.lose_answer(self.edit, selection, cause)
            return None
        return self._body(
            proposal_id=selection.proposal_id,
            price_cents=order.proposal_state.price_cents(selection, order.amount_cents),
        )

    def end(self, reply: Reply) -> None:
        if problem := self._apply(reply, self.selection):
            results.lose_answer(self.edit, self.selection, problem)


class Poll(Exchange):
    """Repeated while the order is under way. One that fails changes nothing."""

    @property
    def webhook_id(self) -> str:
        return f"call_{self.call.id}_{self.call.tries}"

    def begin(self) -> dict[str, Any] | None:
        order = self.edit.order
        is_wanted = self.call.is_one_off or order.poll_id in (None, self.call.id)
        return self._body() if is_wanted and order.status in states.IN_FLIGHT else None

    def end(self, reply: Reply) -> datetime | None:
        self._apply(reply)
        order, now = self.edit.order, self.edit.now
        # Staff may ask for one poll of an unknown order; acceptance starts the regular ones.
        if order.status not in states.UNDER_WAY or self.call.is_one_off:
            return None
        return order.next_poll_at(now)


class AskChange(Exchange):
    """Repeated, ever more slowly, until the supplier answers or the change is settled without."""

    source = Source.CHANGE

    @property
    def change(self) -> Change | None:
        return change_steps.with_supplier(self.edit, self.call.change_id)

    def begin(self) -> dict[str, Any] | None:
        change = self.change
        return self._body(change_id=change.id, input=msgspec.Raw(change.input)) if change else None

    def end(self, reply: Reply) -> datetime | None:
        if self.change is None:
            self.edit.remarks.append(SETTLED_FIRST)
            return None
        if isinstance(reply.result, str):
            return self._after_a_pause()
        change_steps.take_answer(self.edit, self.change, reply.result)
        return None


class Cancel(Exchange):
    """Repeated, ever more slowly, for a day or until the supplier answers 2xx."""

    def begin(self) -> dict[str, Any] | None:
        return self._body()

    def end(self, reply: Reply) -> datetime | None:
        if isinstance(reply.raw, Answer) and reply.raw.ok:
            self.edit.record("cancellation_received")
            return None
        again_at = self._after_a_pause()
        return again_at if again_at < self.call.created_at + CANCEL_FOR else None

    def verdict(self, reply: Reply) -> Verdict:
        return Verdict.on_status(reply.raw)


EXCHANGES: dict[str, type[Exchange]] = {
    CallKind.INVOKE: Invoke,
    CallKind.SELECT: Select,
    CallKind.POLL: Poll,
    CallKind.CHANGE: AskChange,
    CallKind.CANCEL: Cancel,
}
