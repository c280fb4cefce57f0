"""Which bookings their users may review, and which they are asked about."""

from datetime import datetime

from django.db.models import Exists, OuterRef, QuerySet
from django.utils.translation import gettext as _

from relay_billing.models import Order
from relay_billing.queries.members import is_own_order
from relay_billing.rules.dodging import TIME_TO_ANSWER
from relay_billing.vocabulary import Status
from tavern.accounts.models import Owner
from tavern.reviews.models import Review
from tavern.reviews.queries import review_of_order, why_too_late


def why_not_reviewable(order: Order, now: datetime) -> str:
    """Empty if nothing stands in the way. An order that has ended stays so, and needs no lock."""
    if obstacle := _why_never(order):
        return obstacle
    return "" if _is_being_asked(order, now) else _why_too_late(order, now)


def why_not_rateable(order: Order, now: datetime) -> str:
    """Of an order that can be reviewed: why it takes neither stars nor a comment."""
    if order.status == Status.CANCELLED:
        # Booking and cancelling is free, so it must not buy a say. Only its user cancels an order.
        return _("You cancelled this booking, so you can only say whether it happened.")
    return _why_too_late(order, now)


def can_be_asked(order: Order) -> bool:
    if not order.fell_through or not order.user.is_active:
        return False
    return not _why_never(order) and not review_of_order(order.id)


def questions_to_answer(owner: Owner, now: datetime) -> QuerySet[Order]:
    answered = Exists(Review.objects.filter(order_id=OuterRef("pk")))
    return owner.bookings.filter(~answered, asked_at__gte=now - TIME_TO_ANSWER)


def _why_never(order: Order) -> str:
    if order.test or order.read_only:
        return _("A test order, or one that only looks things up, takes no review.")
    if order.user_id == order.supplier.owner_id:
        return _("An owner cannot review what it sold to itself.")
    if Order.objects.filter(is_own_order(order.supplier), id=order.id).exists():
        return _("A supplier’s members cannot review it.")
    if not (order.status == Status.COMPLETED or order.fell_through):
        return _("A booking can be reviewed once it has ended, if it was completed or confirmed.")
    return ""


def _is_being_asked(order: Order, now: datetime) -> bool:
    """A booking can end months before its time, and so before the question can be put."""
    return order.asked_at is not None and now <= order.asked_at + TIME_TO_ANSWER


def _why_too_late(order: Order, now: datetime) -> str:
    return why_too_late(order.ended_at, now) if order.ended_at else ""
