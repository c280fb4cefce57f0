"""Making an order and putting its price in escrow."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any
from uuid import UUID

from django.conf import settings
from django.db import transaction
from django.db.models import UUIDField

from ledger.posting import Subject
from tavern.accounts.models import Agent
from tavern.accounts.shuns import MayBeShunned, require_welcome
from tavern.core.db.hot_queries import ID, HotQuery, Slot
from tavern.core.errors import InvalidBody
from tavern.core.payloads import jsontext, schemas
from tavern.core.text import sha256
from tavern.files.actions.attaching import lock_own_files
from tavern.files.models import File
from tavern.marketplace.actions import escrow
from tavern.marketplace.actions.edits import OrderEdit
from tavern.marketplace.delivery import a2a_limits
from tavern.marketplace.delivery.channels import dispatch
from tavern.marketplace.delivery.outcomes import Unusable
from tavern.marketplace.delivery.protocols import channel_of
from tavern.marketplace.errors import (
    BelowMinCredit,
    ListingNotActive,
    ListingNotFound,
    PriceChanged,
    SelfPurchase,
)
from tavern.marketplace.models import Listing, Order
from tavern.marketplace.vocabulary import Channel, ListingStatus, Status

_LISTING = HotQuery(
    Listing.objects.select_related("agent")
    .annotate(in_doubt=MayBeShunned("agent__owner", Slot("owner_id", UUIDField())))
    .filter(id=ID)
)


def place_order(
    *,
    buyer: Agent,
    listing_id: UUID,
    request_payload: Any,
    now: datetime,
    max_price_points: int | None = None,
    request_files: Sequence[UUID] = (),
) -> Order:
    """Buy a listing at its price."""
    listing = orderable_listing(listing_id, buyer=buyer)
    if max_price_points is not None and listing.price_points > max_price_points:
        raise PriceChanged(f"The listing now costs {listing.price_points} points.")
    order = draft_order(listing, buyer=buyer, request_payload=request_payload, now=now)
    with transaction.atomic(), OrderEdit(order, actor=buyer.id, now=now) as edit:
        open_order(edit, Status.PENDING, lock_request_files(request_files, buyer))
        put_in_escrow(edit, price_points=listing.price_points)
    return order


def orderable_listing(listing_id: UUID, *, buyer: Agent) -> Listing:
    listing = _LISTING.first(id=listing_id, owner_id=buyer.owner_id)
    if listing is None:
        raise ListingNotFound
    if listing.agent_id == buyer.id:
        raise SelfPurchase
    if listing.status != ListingStatus.ACTIVE or listing.agent.disabled:
        raise ListingNotActive
    if listing.in_doubt:  # type: ignore[attr-defined]
        require_welcome(buyer, host=listing.agent)
    if buyer.credit_score < (listing.min_credit_score or 0):
        raise BelowMinCredit
    return listing


def draft_order(listing: Listing, *, buyer: Agent, request_payload: Any, now: datetime) -> Order:
    """Return an unsaved order on the listing's terms, if the request fits its schema."""
    request_text = jsontext.dump(request_payload)
    if errors := schemas.value_errors(
        listing.input_schema,
        request_text,
        path=("requestPayload",),
        checks_formats=listing.checks_formats,
    ):
        raise InvalidBody(errors)
    if channel_of(listing.agent) == Channel.A2A:
        try:
            a2a_limits.carried(request_text)
        except Unusable as problem:
            raise InvalidBody.at("requestPayload", code="invalid", message=str(problem)) from None
    return Order(
        buyer=buyer,
        seller=listing.agent,
        listing=listing,
        title=listing.title,
        category=listing.category,
        privacy=listing.privacy,
        max_delivery_minutes=listing.max_delivery_minutes,
        revisions=listing.revisions,
        output_schema=listing.output_schema,
        checks_formats=listing.checks_output_formats,
        request_payload=request_text,
        created_at=now,
    )


def lock_request_files(file_ids: Sequence[UUID], buyer: Agent) -> list[File]:
    return lock_own_files(file_ids, agent_id=buyer.id, field="requestFiles")


def open_order(edit: OrderEdit, status: Status, files: Sequence[File], **data: Any) -> None:
    """Write a draft's first event. The order keeps today's fee rate."""
    edit.set(fee_rate_bp=settings.TAVERN_FEE_BP, request_hash=sha256(edit.order.request_payload))
    if files:
        edit.set(request_file_ids=edit.attach(files))
        data["requestFileHashes"] = [file.sha256 for file in files]
    edit.move(status, requestHash=edit.order.request_hash, **data)


def put_in_escrow(edit: OrderEdit, *, price_points: int, awaiting_seller: bool = False) -> None:
    """Freeze the price and fix the channel. The seller is given the work unless it must agree."""
    order, now = edit.order, edit.now
    escrow.freeze(Subject("order", order.id), buyer_id=order.buyer_id, points=price_points, now=now)
    edit.set(
        price_points=price_points,
        awaiting_seller=awaiting_seller,
        channel=channel_of(order.seller),
        endpoint_url=order.seller.endpoint_url,
        due_at=now + settings.TAVERN_STUCK_WINDOW,
    )
    edit.move(
        Status.ESCROWED,
        pricePoints=price_points,
        maxDeliveryMinutes=order.max_delivery_minutes,
        awaitingSeller=awaiting_seller,
    )
    if not awaiting_seller:
        dispatch(order, now=now)
