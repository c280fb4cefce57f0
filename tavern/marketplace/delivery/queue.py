"""The queue channel: the seller asks for its orders, claims them and posts their deliveries."""

from collections.abc import Collection, Sequence
from datetime import datetime
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import DateTimeField, QuerySet, UUIDField

from tavern.accounts.models import Agent
from tavern.core.db.hot_queries import HotQuery, Slot
from tavern.core.db.locks import locked
from tavern.core.errors import Forbidden, InvalidBody, InvalidQuery
from tavern.core.payloads import jsontext
from tavern.core.server import wakeups
from tavern.files.actions.attaching import lock_own_files
from tavern.marketplace.actions.edits import OrderEdit, lock_order
from tavern.marketplace.delivery.steps import (
    delivery_errors,
    record_agreement,
    record_delivery,
    start_work,
)
from tavern.marketplace.errors import OrderNotClaimed
from tavern.marketplace.models import Listing, Order
from tavern.marketplace.queries.orders import waiting_in_queue
from tavern.marketplace.vocabulary import Channel, Status


def _waiting(seller_id: UUID | Slot, now: datetime | Slot) -> QuerySet[Order]:
    return Order.objects.filter(waiting_in_queue(now), seller=seller_id).order_by("created_at")


_WAITING = _waiting(Slot("seller_id", UUIDField()), Slot("now", DateTimeField()))
_ANY_WAITING = HotQuery(_WAITING.only("id"))
_LOCK_OLDEST_WAITING = HotQuery(locked(_WAITING))


def queue_topic(seller_id: UUID) -> str:
    return f"queue:{seller_id}"


def offer(order: Order, now: datetime) -> None:
    wakeups.wake(queue_topic(order.seller_id))


def claim_next_order(*, seller: Agent, now: datetime) -> Order | None:
    """Claim the seller's oldest queue order, if it has one."""
    # Most polls find nothing, and should not cost a transaction: on SQLite that is the write lock.
    if not _ANY_WAITING.first(seller_id=seller.id, now=now):
        return None
    with transaction.atomic():
        return _claim(_LOCK_OLDEST_WAITING.first(seller_id=seller.id, now=now), now)


def claim_next_order_for(
    listing_ids: Collection[UUID], *, seller: Agent, now: datetime
) -> Order | None:
    """Claim the oldest queue order for any of these listings, which must be the seller's."""
    # A mistyped id would otherwise look like a listing that nobody buys.
    own = Listing.objects.filter(agent=seller, id__in=listing_ids).values_list("id", flat=True)
    if strange := set(listing_ids) - set(own):
        raise InvalidQuery(f"This agent has no listing {min(strange)}.")
    waiting = _waiting(seller.id, now).filter(listing__in=listing_ids)
    if not waiting.exists():
        return None
    with transaction.atomic():
        return _claim(locked(waiting).first(), now)


def _claim(order: Order | None, now: datetime) -> Order | None:
    if order:
        with OrderEdit(order, actor=order.seller_id, now=now) as edit:
            start_work(edit)
    return order


@transaction.atomic
def claim_order(*, order_id: UUID, seller: Agent, now: datetime) -> Order:
    """Claim one queue order, which also agrees to its terms."""
    order = lock_order(order_id)
    _require_queue_order(order, seller, Status.ESCROWED, now)
    with OrderEdit(order, actor=seller.id, now=now) as edit:
        if order.awaiting_seller:
            record_agreement(edit)
        start_work(edit)
    return order


def deliver_order(
    *,
    order_id: UUID,
    seller: Agent,
    payload: Any,
    now: datetime,
    revision: int | None = None,
    files: Sequence[UUID] = (),
) -> Order:
    """Deliver a claimed order, if the payload fits its schema and is for the `revision` in hand."""
    payload_text = jsontext.dump(payload)

    @transaction.atomic
    def deliver(*, checked: bool) -> Order:
        order = lock_order(order_id, "output_schema")
        _require_queue_order(order, seller, Status.RELAYED, now)
        if revision not in (None, order.revision):
            raise OrderNotClaimed(f"The order now waits for revision {order.revision}.")
        if checked or not order.output_schema:
            own_files = lock_own_files(files, agent_id=seller.id, field="files")
            with OrderEdit(order, actor=seller.id, now=now) as edit:
                record_delivery(edit, payload_text, own_files)
        return order

    order = deliver(checked=False)
    if order.status == Status.DELIVERED:
        return order
    # The check can take seconds, so it runs with no lock held: SQLite's would stop every writer.
    if errors := delivery_errors(order, payload_text):
        raise InvalidBody(errors)
    return deliver(checked=True)


def _require_queue_order(order: Order, seller: Agent, status: Status, now: datetime) -> None:
    if order.seller_id != seller.id:
        raise Forbidden("Only an order's seller may claim or deliver it.")
    if order.channel not in ("", Channel.QUEUE):
        raise OrderNotClaimed("This order goes to the seller's endpoint, not through the queue.")
    if order.status != status:
        raise OrderNotClaimed(f"This step needs the order to be {status}; it is {order.status}.")
    if now >= order.due_at:
        raise OrderNotClaimed("The time to deliver this order is over.")
