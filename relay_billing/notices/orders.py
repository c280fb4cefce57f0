"""Who is told what of one transaction's changes to an order."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property, partial
from typing import Any

import msgspec

from relay_billing.models import Order, OrderEvent
from relay_billing.models.orders import UNLISTED_FIELDS
from relay_billing.notices import notify_supplier, supplier_kinds
from relay_billing.notices import user_kinds as kinds
from relay_billing.queries.customer_reviews import can_be_asked
from relay_billing.rules.dodging import ASKED_AFTER
from relay_billing.rules.proposals import ProposalState
from relay_billing.vocabulary import PLATFORM_ERRORS, ChangeStatus, Status
from tavern.core.jobs import background
from tavern.core.payloads import jsontext
from tavern.core.text import timestamp
from tavern.inbox.actions import post_to_inboxes
from tavern.inbox.models import InboxItem
from tavern.notices.actions import notify
from tavern.notices.kinds import Kind

REMINDER_LEAD = timedelta(hours=2)

_UNANSWERED = {"selection_lapsed", "selection_lost"}
_OF_A_SELECTION = {"selection_answered", "proposal_withdrawn", *_UNANSWERED}
_OF_A_CHANGE = {"change_sent", "change_made", "change_refused"}
_UPDATES = {"details", "deadline_moved", "proposal_added", *_OF_A_SELECTION, *_OF_A_CHANGE}

Told = tuple[Kind, dict[str, Any]]


def reminder_time(order: Order, before: dict[str, Any], now: datetime) -> datetime | None:
    """A time that is set within the last two hours gets none: its own notice has just gone.

    A booking that falls through gets one more, which asks whether it took place all the same.
    """
    if order.read_only or not order.agent_id:
        return None
    if order.booked_for and order.fell_through:
        is_new = order.status != before["status"]
        return max(now, order.booked_for + ASKED_AFTER) if is_new else order.remind_at
    if not order.is_open or order.starts_at is None:
        return None
    if order.starts_at == before["starts_at"]:
        return order.remind_at
    due_at = order.starts_at - REMINDER_LEAD
    return due_at if due_at > now else None


def send_due_reminders(*, now: datetime) -> None:
    due = Order.objects.filter(remind_at__lte=now).defer(*UNLISTED_FIELDS)
    background.sweep(due, partial(_remind, now=now))


def _remind(order: Order, now: datetime) -> None:
    Order.objects.filter(id=order.id).update(remind_at=None)
    if order.is_open and order.starts_at and order.starts_at > now:
        _notify_user(order, kinds.REMINDER, now)
    elif order.agent_id and order.booked_for and can_be_asked(order):
        Order.objects.filter(id=order.id).update(asked_at=now)
        _notify_user(order, kinds.QUESTION, now, starts_at=timestamp(order.booked_for))
        item = InboxItem(
            agent_id=order.agent_id, type="booking_question", booking_id=order.id, at=now
        )
        post_to_inboxes([item])


@dataclass
class News:
    """`before` holds the order's columns as the transaction found them."""

    order: Order
    events: Sequence[OrderEvent]
    before: dict[str, Any]
    now: datetime

    def tell(self) -> None:
        order = self.order
        if order.agent_id is None:
            return  # whoever asked is watching it in the back office
        post_to_inboxes(
            [
                InboxItem(agent_id=order.agent_id, type=each, booking_id=order.id, at=self.now)
                for each in self._inbox_types()
            ]
        )
        if order.read_only:
            return
        for kind, values in filter(None, [self._for_the_user(), self._to_confirm()]):
            _notify_user(order, kind, self.now, **values)
        if self._moved_to(Status.UNKNOWN):
            notify_supplier(
                order.supplier,
                supplier_kinds.ORDER_UNKNOWN,
                page=f"orders/{order.id}/",
                now=self.now,
                title=order.title,
            )

    @cached_property
    def _happened(self) -> dict[str, dict[str, Any]]:
        return {event.type: event.data for event in self.events}

    @property
    def _had_a_choice(self) -> bool:
        earlier = msgspec.json.decode(self.before["proposal_state_json"], type=ProposalState)
        return _has_a_choice(earlier)

    @property
    def _is_cancelled_by_the_agent(self) -> bool:
        return self._happened.get(Status.CANCELLED, {}).get("by") == "agent"

    def _moved_to(self, *statuses: Status) -> bool:
        return self.order.status in statuses and self.order.status != self.before["status"]

    def _inbox_types(self) -> list[str]:
        """As on the points market, an agent is not told what it did itself."""
        order, happened = self.order, self._happened
        if self._moved_to(Status(order.status)):
            is_placed = not self.before["status"] and order.status != Status.NOT_SENT
            is_own = is_placed or self._is_cancelled_by_the_agent
            return [] if is_own else [f"booking_{order.status}"]
        if "change_requested" in happened:
            is_news = order.latest_change is not None and order.latest_change.by_owner
        elif "selection_made" in happened:
            is_news = bool(order.proposal_state.selections[-1].by_owner)
        else:
            is_news = not _UPDATES.isdisjoint(happened)
        return ["booking_updated"] if is_news else []

    def _to_confirm(self) -> Told | None:
        if self._moved_to(Status.AWAITING_CONFIRMATION):
            return kinds.TO_CONFIRM, {}
        change = self.order.latest_change if "change_requested" in self._happened else None
        if change and change.status == ChangeStatus.AWAITING_CONFIRMATION:
            return kinds.CHANGE_TO_CONFIRM, {"until_at": timestamp(change.expires_at)}
        return None

    def _for_the_user(self) -> Told | None:
        """One notice at most, for the weightiest thing that happened."""
        if told := self._of_a_bad_end():
            return told
        if self.order.is_open and (told := self._of_the_details() or self._of_the_proposals()):
            return told
        if self._moved_to(Status.COMPLETED) and self.order.proposal_state.chosen:
            return None if self._had_a_choice else (kinds.CHOICE_STANDS, {})
        if self.before["status"] == Status.UNKNOWN != self.order.status:
            return kinds.WENT_THROUGH, {}
        if "dispute_opened" in self._happened:
            return kinds.DISPUTED, {}
        return (kinds.DISPUTE_ENDED, {}) if "dispute_ruled" in self._happened else None

    def _of_a_bad_end(self) -> Told | None:
        order = self.order
        if self._moved_to(Status.FAILED):
            said = "" if order.error_code in PLATFORM_ERRORS else order.error_message
            kind = kinds.CALLED_OFF if order.starts_at else kinds.FAILED
            return kinds.MISSED if order.missed else kind, {"quote": said}
        if self._moved_to(Status.EXPIRED):
            return kinds.EXPIRED if order.sent_at else kinds.EXPIRED_UNSENT, {}
        if order.starts_at and self._is_cancelled_by_the_agent:
            return kinds.CANCELLED, {}
        if self._moved_to(Status.NOT_SENT):
            return kinds.NOT_SENT, {}
        return (kinds.UNKNOWN, {}) if self._moved_to(Status.UNKNOWN) else None

    def _of_the_details(self) -> Told | None:
        order, happened, was = self.order, self._happened, self.before["starts_at"]
        if order.starts_at and order.starts_at != was:
            old_time = {"was_starts_at": was and timestamp(was)}
            return kinds.MOVED if was else kinds.CONFIRMED, {**old_time, "quote": _note(order)}
        if "change_made" in happened:
            kind = kinds.CHANGED_UNCONFIRMED if order.awaits_confirming else kinds.CHANGED
            return kind, {"quote": _note(order)}
        if "change_refused" in happened and (told := self._of_a_refused_change()):
            return told
        if order.starts_at and "details" in happened:
            return kinds.UPDATED, {"quote": _note(order)}
        return None

    def _of_a_refused_change(self) -> Told | None:
        data, change = self._happened["change_refused"], self.order.latest_change
        # A supplier may use the same code.
        is_declined = data["code"] == "declined" and change and change.sent_at is None
        if is_declined or not self.order.can_be_changed:
            return None  # by the user itself, or because the booking does not stand
        if self.order.awaits_confirming:
            return kinds.CHANGE_REFUSED_UNCONFIRMED, {"quote": data["message"]}
        return kinds.CHANGE_REFUSED, {"quote": data["message"]}

    def _of_the_proposals(self) -> Told | None:
        happened = self._happened
        if not _OF_A_SELECTION.isdisjoint(happened) and "selection_made" not in happened:
            had, has = self._had_a_choice, _has_a_choice(self.order.proposal_state)
            if has and not had:
                return kinds.CHOICE_STANDS, {}
            if had and not has and not _UNANSWERED.isdisjoint(happened):
                return kinds.CHOICE_UNANSWERED, {}
            if had and not has:
                said = happened.get("selection_answered", {}).get("message", "")
                return kinds.CHOICE_LOST, {"quote": said}
        return (kinds.PROPOSALS, {}) if self._moved_to(Status.AWAITING_SELECTION) else None


def _has_a_choice(state: ProposalState) -> bool:
    """By what is recorded and not by the clock, so that a lapse is noticed when it is acted on."""
    awaited = (state.proposals[each.proposal_id] for each in state.unlapsed())
    return state.chosen is not None or any(not proposal.withdrawn for proposal in awaited)


def _note(order: Order) -> str:
    """What the supplier wrote for the user, such as a confirmation code."""
    return str(jsontext.load(order.output or "{}").get("text") or "")


def _notify_user(order: Order, kind: Kind, now: datetime, **values: Any) -> None:
    usual: dict[str, Any] = {
        "order_id": str(order.id),
        "title": order.title,
        "supplier": order.supplier.name,
        "starts_at": order.starts_at and timestamp(order.starts_at),
        "until_at": timestamp(order.expires_at),
    }
    notify(order.user_id, kind, path=f"/console/bookings/{order.id}/", now=now, **usual | values)
