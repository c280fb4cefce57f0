"""Reviewing a points order, and the seller's reply."""

from datetime import datetime
from typing import Any
from uuid import UUID

from django.db import transaction
from django.utils.translation import gettext as _

from tavern.accounts.addresses import counted_with
from tavern.accounts.models import Agent, Owner
from tavern.accounts.queries import acting_for, get_agent
from tavern.core.errors import Forbidden
from tavern.marketplace.models import Order
from tavern.marketplace.queries.orders import get_own_order
from tavern.marketplace.vocabulary import Privacy
from tavern.notices.actions import notify
from tavern.reviews.actions import add_reply, add_review
from tavern.reviews.models import Review
from tavern.reviews.notices import REVIEWED
from tavern.reviews.queries import why_too_late


def why_not_reviewable(order: Order, now: datetime) -> str:
    """Empty if nothing stands in the way. An order that has ended stays so, and needs no lock."""
    if order.privacy == Privacy.CONFIDENTIAL:
        return _("A confidential order takes no review, as that would make it known.")
    buyer_id, seller_id = order.buyer.owner_id, order.seller.owner_id
    if buyer_id == seller_id or counted_with(buyer_id).filter(id=seller_id).exists():
        return _("An owner cannot review what it sold to itself.")
    if order.ended_at is None or order.delivered_at is None:
        return _("Only an order that was delivered and has ended can be reviewed.")
    return why_too_late(order.ended_at, now)


@transaction.atomic
def review_order(
    *, order_id: UUID, buyer: Agent, rating: int, comment: str = "", now: datetime
) -> Review:
    order = get_own_order(order_id, buyer)
    if order.buyer_id != buyer.id:
        raise Forbidden(_("Only the buyer may review an order."))
    seller, path = order.seller, f"/console/orders/{order.id}/#review"
    review = Review(
        order_id=order.id,
        title=order.title,
        author_id=buyer.owner_id,
        seller_id=seller.id,
        seller_owner_id=seller.owner_id,
        listing_id=order.listing_id,
        author_path=path,
        seller_path=path,
        rating=rating,
        comment=comment,
        created_at=now,
    )
    add_review(review, obstacle=why_not_reviewable(order, now))
    facts: dict[str, Any] = {"title": order.title, "seller": seller.name, "stars": rating}
    notify(seller.owner_id, REVIEWED, path=path, now=now, **facts)
    return review


def reply_to_review(review: Review, *, by: object, body: str, now: datetime) -> Review:
    """`by` must be the agent that sold, or its owner."""
    seller = get_agent(review.seller_id)
    if by != seller and not (isinstance(by, Owner) and by.id == seller.owner_id):
        raise Forbidden(_("Only the seller may reply to a review."))
    acting_for(seller)
    return add_reply(review_id=review.id, body=body, now=now)
