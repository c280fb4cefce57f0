"""Checks every order against the ledger and against its own evidence.

Each check reads one SQL statement, which sees one snapshot, so it is safe beside live traffic.
"""

from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any

from django.db.models import Exists, F, OuterRef, Q, Subquery

from ledger.audit import postings_about_nothing, total_about
from ledger.chart import POINTS_ESCROW, POINTS_FEES
from tavern.core.text import sha256
from tavern.files.models import Attachment
from tavern.files.queries import hashes_of
from tavern.marketplace import evidence, rules
from tavern.marketplace.models import Delivery, Order, OrderEvent
from tavern.marketplace.queries.orders import light_orders
from tavern.marketplace.vocabulary import Status


def find_breaks() -> Iterator[str]:
    yield from _misplaced_points()
    yield from postings_about_nothing("order", Order.objects.all())
    yield from _broken_chains()
    yield from _altered_evidence()
    yield from _altered_earlier_deliveries()
    yield from _altered_files()


def _misplaced_points() -> Iterator[str]:
    orders = Order.objects.values_list(
        "id",
        "status",
        "price_points",
        "refunded_points",
        "fee_rate_bp",
        total_about(OuterRef("buyer_id")),
        total_about(POINTS_ESCROW.id),
        total_about(OuterRef("seller_id")),
        total_about(POINTS_FEES.id),
    )
    for order_id, status, price_points, refunded_points, rate_bp, *totals in orders.iterator():
        due = _due_totals(status, price_points or 0, refunded_points, rate_bp)
        if sum(due.values()):
            yield f"order {order_id} ({status}): it cannot have refunded {refunded_points} points"
            continue
        for (holder, expected), found in zip(due.items(), totals, strict=True):
            if found != expected:
                yield (
                    f"order {order_id} ({status}): {holder} should show {expected} points"
                    f" for it, but shows {found}"
                )


def _due_totals(status: str, price: int, refunded: int, rate_bp: int) -> dict[str, int]:
    held = price if status in rules.IN_ESCROW else 0
    paid = price - refunded if status == Status.SETTLED else 0
    fee = rules.platform_fee_points(paid, rate_bp=rate_bp)
    return {"the buyer": refunded - price, "escrow": held, "the seller": paid - fee, "fees": fee}


def _broken_chains() -> Iterator[str]:
    for order in Order.objects.filter(events__isnull=True).only("id").iterator():
        yield f"order {order.id}: it has no events"
    events = OrderEvent.objects.annotate(
        head=F("order__last_event_hash"),
        status=F("order__status"),
        request_hash=F("order__request_hash"),
        delivery_hash=F("order__delivery_hash"),
    ).order_by("order_id", "seq")
    for order_id, group in groupby(events.iterator(), lambda event: event.order_id):
        chain = list(group)
        for seq, (event, before) in enumerate(zip(chain, [None, *chain], strict=False), start=1):
            linked = event.seq == seq and event.prev_hash == (before.hash if before else "")
            if not linked or event.hash != evidence.event_hash(event):
                yield f"order {order_id}: its chain of events breaks at event {seq}"
                break
        last = chain[-1]
        moves = [event.type for event in chain if event.type in Status.values]
        if last.hash != last.head or moves[-1:] != [last.status]:
            yield f"order {order_id} ({last.status}): its events do not end where it stands"
        for part, stored in (("request", last.request_hash), ("delivery", last.delivery_hash)):
            if _recorded(chain, f"{part}Hash")[-1:] not in ([], [stored]):
                yield f"order {order_id}: its {part} hash is not the one in its events"


def _recorded(chain: Iterable[OrderEvent], name: str) -> list[Any]:
    return [each.data[name] for each in chain if isinstance(each.data, dict) and name in each.data]


def _altered_evidence() -> Iterator[str]:
    latest = Delivery.objects.filter(order=OuterRef("pk")).order_by("-revision").values("payload")
    orders = light_orders("request_payload").annotate(delivered=Subquery(latest[:1]))
    for order in orders.iterator(chunk_size=20):
        if sha256(order.request_payload) != order.request_hash:
            yield f"order {order.id}: its request does not match its hash"
        if order.delivery_hash != (sha256(order.delivered) if order.delivered else ""):
            yield f"order {order.id}: its delivery does not match its hash"
        commitment = sha256(evidence.opening(order)) if order.status == Status.SETTLED else ""
        if order.commitment_hash != commitment:
            yield f"order {order.id}: its commitment does not match its opening"


def _altered_earlier_deliveries() -> Iterator[str]:
    """Two statements for each, but an earlier delivery and its event never change."""
    earlier = Delivery.objects.filter(revision__lt=F("order__revision"))
    for delivery in earlier.iterator(chunk_size=20):
        events = OrderEvent.objects.filter(order=delivery.order_id).order_by("seq")
        recorded = _recorded(events, "deliveryHash")[delivery.revision :]
        if recorded[:1] != [sha256(delivery.payload)]:
            yield f"order {delivery.order_id}: delivery {delivery.revision} does not match its hash"


def _altered_files() -> Iterator[str]:
    """What is read after an order's row only grows. The files' bytes are not read."""
    attached = Attachment.objects.filter(subject_id=OuterRef("pk"))
    for order in light_orders().filter(Q(has_files=True) | Exists(attached)).iterator():
        deliveries = list(order.deliveries.defer("payload").order_by("revision"))
        events = list(order.events.order_by("seq"))
        if _recorded(events, "requestFileHashes") != _if_any(order.request_file_ids):
            yield f"order {order.id}: its request's files do not match their hashes"
        delivered = [each for each in events if _recorded([each], "deliveryHash")]
        for delivery, event in zip(deliveries, delivered, strict=False):
            is_shown = delivery.delivered_at == order.delivered_at
            if _recorded([event], "deliveryFileHashes") != _if_any(delivery.file_ids) or (
                is_shown and delivery.file_ids != order.delivery_file_ids
            ):
                yield (
                    f"order {order.id}: the files of delivery {delivery.revision} do not match"
                    " their hashes"
                )


def _if_any(file_ids: list[str]) -> list[list[str]]:
    """An event records the hashes of files only if there are some."""
    return [hashes_of(file_ids)] if file_ids else []
