"""The steps of an order that every channel takes."""

from collections.abc import Sequence
from datetime import timedelta
from typing import Any

from django.conf import settings

from tavern.core.db.hot_queries import append
from tavern.core.errors import FieldError
from tavern.core.payloads import schemas
from tavern.core.text import sha256, timestamp
from tavern.files.models import File
from tavern.marketplace import rules
from tavern.marketplace.actions.edits import OrderEdit
from tavern.marketplace.models import Delivery, Order
from tavern.marketplace.vocabulary import Status


def record_agreement(edit: OrderEdit) -> None:
    """Note that the seller takes terms which the buyer had accepted alone."""
    edit.set(awaiting_seller=False)
    edit.record("agreed")


def delivery_errors(order: Order, payload_text: str) -> list[FieldError]:
    return schemas.value_errors(
        order.output_schema, payload_text, path=("payload",), checks_formats=order.checks_formats
    )


def start_work(edit: OrderEdit) -> None:
    minutes = edit.order.max_delivery_minutes
    deliver_by = edit.now + timedelta(minutes=minutes)
    due_at = rules.refund_time(
        stuck_at=edit.order.due_at,
        deliver_by=deliver_by,
        longest_minutes=max(minutes, settings.TAVERN_MAX_DELIVERY_MINUTES),
    )
    edit.set(deliver_by=deliver_by, due_at=due_at)
    edit.move(Status.RELAYED, deliverBy=timestamp(deliver_by))


def record_delivery(
    edit: OrderEdit, payload_text: str, files: Sequence[File], **evidence: Any
) -> None:
    order = edit.order
    delivery = Delivery(
        order=order,
        revision=order.revision,
        payload=payload_text,
        file_ids=edit.attach(files),
        deliver_by=order.deliver_by,
        delivered_at=edit.now,
    )
    append([delivery])
    if order.has_files:
        edit.set(delivery_file_ids=delivery.file_ids)
    if files:
        evidence["deliveryFileHashes"] = [file.sha256 for file in files]
    if order.revision:
        edit.set(buyer_figure=None, seller_figure=None)  # they were about other work
    edit.set(
        delivery_hash=sha256(payload_text),
        delivered_at=edit.now,
        due_at=edit.now + settings.TAVERN_CONFIRM_WINDOW,
    )
    edit.move(Status.DELIVERED, deliveryHash=order.delivery_hash, **evidence)
