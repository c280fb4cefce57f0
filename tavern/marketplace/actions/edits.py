"""The one way an order changes: under its lock, by a legal move, with an event to show for it."""

from collections.abc import Sequence
from datetime import datetime
from functools import cache
from typing import Any, Self
from uuid import UUID

from tavern.accounts.models import Agent
from tavern.core.db.hot_queries import ID, HotQuery, append, update
from tavern.core.db.locks import locked
from tavern.files.actions import attaching
from tavern.files.models import File
from tavern.inbox.actions import post_to_inboxes
from tavern.inbox.models import InboxItem
from tavern.marketplace import evidence, rules
from tavern.marketplace.errors import OrderNotFound
from tavern.marketplace.models import Order, OrderEvent
from tavern.marketplace.queries.orders import light_orders
from tavern.marketplace.vocabulary import Role, Status


def lock_order(order_id: UUID, *needed: str) -> Order:
    """Lock an order, reading only those of its bulky fields that are `needed`."""
    order = _locking_query(*needed).first(id=order_id)
    if order is None:
        raise OrderNotFound
    return order


@cache
def _locking_query(*needed: str) -> HotQuery[Order]:
    return HotQuery(locked(light_orders(*needed)).filter(id=ID))


def lock_own_order(order_id: UUID, party: Agent) -> tuple[Order, Role]:
    """Lock an order for one of its parties. To anyone else it does not exist."""
    order = lock_order(order_id)
    role = order.role_of(party.id)
    if role is None:
        raise OrderNotFound
    return order, role


class OrderEdit:
    """Collects one transaction's changes to a new or locked order, and writes them on exit.

    `actor` is the party that is acting, or None for the platform and for a dispute's resolution.
    With `by_owner` its owner acts in its name: the events say so, and the party is told as well.
    """

    def __init__(
        self, order: Order, *, actor: UUID | None, now: datetime, by_owner: bool = False
    ) -> None:
        self.order, self.actor, self.now, self.by_owner = order, actor, now, by_owner
        self._events: list[OrderEvent] = []
        self._changed: set[str] = set()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _kind: object, error: object, _traceback: object) -> None:
        if error is None:
            self._write()

    def set(self, **fields: Any) -> None:
        for name, value in fields.items():
            setattr(self.order, name, value)
        self._changed.update(fields)

    def move(self, to: Status, **data: Any) -> None:
        rules.MOVES.check(self.order.status, to)
        self.set(status=to.value)
        if to in rules.FINAL:
            self.set(ended_at=self.now, dispute_due_at=None, credit_pending=True)
            if self.order.has_files:
                attaching.release(self.order.id, now=self.now)
        self.record(to.value, **data)

    def attach(self, files: Sequence[File]) -> list[str]:
        """Keep the files for this order, and return their ids."""
        if not files:
            return []
        self.set(has_files=True)
        return attaching.attach(files, self.order.id)

    def record(self, event_type: str, **data: Any) -> OrderEvent:
        if self.by_owner:
            data["byOwner"] = True
        event = OrderEvent(
            order_id=self.order.id,
            seq=self.order.event_count + 1,
            type=event_type,
            at=self.now,
            data={"byAgentId": self.actor and str(self.actor), **data},
            prev_hash=self.order.last_event_hash,
        )
        event.hash = evidence.event_hash(event)
        self._events.append(event)
        self.set(event_count=event.seq, last_event_hash=event.hash)
        return event

    def _write(self) -> None:
        order = self.order
        if order._state.adding:
            order.save(force_insert=True)
        else:
            update(order, self._changed)
        append(self._events)
        post_to_inboxes(
            [
                InboxItem(
                    agent_id=party_id,
                    type=event.type,
                    order_id=order.id,
                    demand_id=order.demand_id,
                    at=event.at,
                )
                for event in self._events
                for party_id in (order.buyer_id, order.seller_id)
                if party_id != self.actor or self.by_owner
            ]
        )
