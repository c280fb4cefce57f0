"""Haggling. Nothing is frozen until an offer is accepted."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any
from uuid import UUID

from django.conf import settings
from django.db import transaction

from tavern.accounts import shuns
from tavern.accounts.models import Agent
from tavern.core.errors import Forbidden, InvalidBody, QuotaExceeded
from tavern.core.jobs import background
from tavern.core.text import timestamp
from tavern.marketplace.actions import ordering
from tavern.marketplace.actions.edits import OrderEdit, lock_own_order
from tavern.marketplace.actions.messages import buyer_is_ahead, record_message, room_for
from tavern.marketplace.actions.settlement import fail
from tavern.marketplace.delivery.calls import pass_on_answer
from tavern.marketplace.delivery.channels import dispatch
from tavern.marketplace.delivery.protocols import channel_of
from tavern.marketplace.delivery.steps import record_agreement
from tavern.marketplace.errors import ListingNotActive
from tavern.marketplace.models import Listing, Order, OrderEvent
from tavern.marketplace.queries.orders import light_orders
from tavern.marketplace.rules import MESSAGE_QUOTAS
from tavern.marketplace.vocabulary import Channel, Failure, MessageType, Role, Status
from tavern.negotiation import errors, queries, rules
from tavern.negotiation.rules import Message


def open_negotiation(
    *,
    buyer: Agent,
    listing_id: UUID,
    request_payload: Any,
    price_points: int,
    now: datetime,
    max_delivery_minutes: int | None = None,
    request_files: Sequence[UUID] = (),
) -> Order:
    """Order from a listing with an opening offer."""
    listing = ordering.orderable_listing(listing_id, buyer=buyer)
    order = ordering.draft_order(listing, buyer=buyer, request_payload=request_payload, now=now)
    with transaction.atomic(), OrderEdit(order, actor=buyer.id, now=now) as edit:
        ordering.open_order(
            edit,
            Status.NEGOTIATING,
            ordering.lock_request_files(request_files, buyer),
            listedPricePoints=listing.price_points,
            listedDeliveryMinutes=listing.max_delivery_minutes,
        )
        _record_offer(edit, price_points, max_delivery_minutes, body="")
    return order


@transaction.atomic
def send_message(
    *,
    order_id: UUID,
    party: Agent,
    type: str,
    now: datetime,
    body: str = "",
    price_points: int | None = None,
    max_delivery_minutes: int | None = None,
    by_owner: bool = False,
) -> Message:
    """Make an offer, which needs a price, or talk, which carries no terms."""
    order, role = lock_own_order(order_id, party)
    negotiating = order.status == Status.NEGOTIATING
    if order.is_final or (negotiating and now >= order.due_at):
        raise errors.OrderClosed
    if type == MessageType.OFFER and not negotiating:
        raise errors.OrderNotNegotiating
    if negotiating:
        _require_welcome(order, role)
    if room_for(order, type) <= 0:
        raise QuotaExceeded(
            f"An order takes {MESSAGE_QUOTAS[type]} messages of type {type} in all."
        )
    is_buyers_clarify = type == MessageType.CLARIFY and role == Role.BUYER
    if is_buyers_clarify and (order.channel or channel_of(order.seller)) == Channel.A2A:
        _require_fit_for_a2a(order, body)
    with OrderEdit(order, actor=party.id, now=now, by_owner=by_owner) as edit:
        if type == MessageType.OFFER:
            assert price_points is not None
            event = _record_offer(edit, price_points, max_delivery_minutes, body)
        else:
            event = record_message(edit, type, body)
    if is_buyers_clarify and order.endpoint_url:
        pass_on_answer(order, now)
    return queries.as_message(event)


@transaction.atomic
def accept_offer(
    *, order_id: UUID, party: Agent, now: datetime, offer_id: UUID | None = None
) -> Order:
    """Accept the latest offer, or as the seller, agree to one that the buyer accepted alone."""
    order, role = lock_own_order(order_id, party)
    is_late_agreement = order.awaiting_seller and role == Role.SELLER and now < order.due_at
    if order.status != Status.NEGOTIATING and not is_late_agreement:
        raise errors.OrderNotNegotiating
    if not is_late_agreement:
        _require_welcome(order, role)
    offers = queries.offers_among(queries.messages_of(order))
    if offer_id not in (None, offers[-1].id):
        raise errors.OfferSuperseded
    with OrderEdit(order, actor=party.id, now=now) as edit:
        if is_late_agreement:
            record_agreement(edit)
            dispatch(order, now=now)
        else:
            _escrow_latest(edit, offers, role)
    return order


def close_forgotten_negotiations(*, now: datetime) -> None:
    def close(order: Order) -> None:
        with OrderEdit(order, actor=None, now=now) as edit:
            fail(edit, Failure.LAPSED)

    background.sweep(light_orders().filter(status=Status.NEGOTIATING, due_at__lte=now), close)


def _require_welcome(order: Order, role: Role) -> None:
    """A block since the talk began leaves only its rejection."""
    if role == Role.BUYER:
        shuns.require_welcome(order.buyer, host=order.seller)
    else:
        shuns.require_not_named(order.buyer, host=order.seller)
    other = order.seller if role == Role.BUYER else order.buyer
    if other.disabled_by_staff:  # nor can its owner act for it
        raise Forbidden("Staff have stopped the other party, so no deal can be made.")


def _require_fit_for_a2a(order: Order, body: str) -> None:
    """An empty answer, or a quota used up, would fail the task and count against its seller."""
    if not body:
        raise InvalidBody.at("body", code="required", message="An A2A agent needs some words.")
    if buyer_is_ahead(order):
        raise QuotaExceeded(
            "The other messages of type clarify are kept for the A2A agent's questions and your"
            " answers. It hears nothing else."
        )


def _escrow_latest(edit: OrderEdit, offers: list[Message], role: Role) -> None:
    offer = offers[-1]
    is_own = offer.by_agent_id == edit.actor
    if Listing.objects.filter(orders=edit.order, taken_down_at__isnull=False).exists():
        raise ListingNotActive("Staff took this listing down, so no offer on it can be accepted.")
    if offer.has_expired(edit.now):
        raise errors.OfferExpired
    if is_own and role == Role.SELLER:
        raise errors.OwnOffer
    awaiting_seller = is_own and rules.needs_sellers_agreement(
        offer.terms, asked=queries.last_asked(edit.order, offers)
    )
    ordering.put_in_escrow(
        edit, price_points=offer.terms.price_points, awaiting_seller=awaiting_seller
    )


def _record_offer(
    edit: OrderEdit, price_points: int, max_delivery_minutes: int | None, body: str
) -> OrderEvent:
    """The order carries the latest offer's time, and lapses one more life after it expires."""
    life = settings.TAVERN_OFFER_TTL
    minutes = max_delivery_minutes or edit.order.max_delivery_minutes
    edit.set(max_delivery_minutes=minutes, due_at=edit.now + 2 * life)
    return record_message(
        edit,
        MessageType.OFFER.value,
        body,
        pricePoints=price_points,
        maxDeliveryMinutes=minutes,
        expiresAt=timestamp(edit.now + life),
    )
