"""A user's review of a booking, and the supplier's reply."""

from datetime import datetime
from uuid import UUID

from django.db import transaction
from django.utils.translation import gettext as _

from relay_billing.errors import SupplierNotFound, WrongRole
from relay_billing.models import Supplier
from relay_billing.notices import notify_supplier, supplier_kinds
from relay_billing.queries.customer_reviews import why_not_rateable, why_not_reviewable
from relay_billing.queries.orders import for_a_list, get_order, orders_of_buyer
from relay_billing.queries.suppliers import Permission, get_supplier
from tavern.accounts.models import Agent, Owner
from tavern.core.errors import Forbidden
from tavern.core.text import visible
from tavern.reviews.actions import add_reply, add_review
from tavern.reviews.models import Review


@transaction.atomic
def review_booking(
    *,
    order_id: UUID,
    buyer: Agent | Owner,
    rating: int | None = None,
    comment: str = "",
    happened: bool | None = None,
    now: datetime,
) -> Review:
    order = get_order(order_id, for_a_list(orders_of_buyer(buyer)).select_related("supplier"))
    supplier, obstacle = order.supplier, why_not_reviewable(order, now)
    if not obstacle and (rating or visible(comment)):
        obstacle = why_not_rateable(order, now)
    review = Review(
        order_id=order.id,
        title=order.title,
        author_id=order.user_id,
        seller_id=supplier.id,
        seller_owner_id=supplier.owner_id,
        action=order.action,
        author_path=f"/console/bookings/{order.id}/#review",
        seller_path=f"/supplier/{supplier.id}/orders/{order.id}/#review",
        rating=rating,
        comment=comment,
        happened=happened,
        created_at=now,
    )
    add_review(review, obstacle=obstacle)
    if review.says_something:
        kind = supplier_kinds.RATED if rating else supplier_kinds.COMMENTED_ON
        page = f"orders/{order.id}/#review"
        notify_supplier(supplier, kind, page=page, now=now, title=order.title, stars=rating)
    return review


def reply_to_review(
    review: Review, *, by: Agent | Owner | Supplier, body: str, now: datetime
) -> Review:
    if isinstance(by, Agent) or not _speaks_for(by, review.seller_id):
        raise Forbidden(_("Only the supplier may reply to a review."))
    return add_reply(review_id=review.id, body=body, now=now)


def _speaks_for(actor: Owner | Supplier, supplier_id: UUID) -> bool:
    try:
        get_supplier(supplier_id, actor, Permission.MANAGE)
    except (SupplierNotFound, WrongRole):
        return False
    return True
