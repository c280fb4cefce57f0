"""The orders that show whether a supplier reports its sales."""

from dataclasses import replace
from datetime import datetime
from typing import Any

from django.db.models import Count, F, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce

from relay_billing.models import Order, Quality, Supplier
from relay_billing.models.orders import HAS_RUN_ITS_COURSE, UNLISTED_FIELDS
from relay_billing.queries.members import is_own_order
from relay_billing.rules.dodging import WINDOW, Sign, Tally
from relay_billing.vocabulary import Status
from tavern.accounts.addresses import count_people, counted_with
from tavern.reviews.models import Review

_HAD_A_FEE = Q(fee_cents__gt=0, unchosen=False) & ~Q(status=Status.CANCELLED)
_BROUGHT_A_FEE = Q(charged_cents__gt=F("refunded_cents"))
_WAS_CONFIRMED = Q(booked_for__isnull=False)
# What a supplier knows already, so it may be shown these. It is never shown who answered.
AGAINST = {
    Sign.UNPAID: _HAD_A_FEE & ~_BROUGHT_A_FEE,
    Sign.UNREPORTED: Q(status=Status.EXPIRED, starts_at__isnull=False),
}


def time_of_news(now: datetime) -> Coalesce:
    """Null for a `Quality` row with nothing to tally, which then costs no statement of its own."""
    supplier_id, since = OuterRef("supplier_id"), now - WINDOW
    ended = Order.objects.filter(HAS_RUN_ITS_COURSE, supplier=supplier_id, ended_at__gte=since)
    # With EXISTS, PostgreSQL expects an early hit and reads every order for an idle supplier.
    return Coalesce(
        Subquery(ended.order_by("-ended_at").values("ended_at")[:1]),
        Subquery(
            _said_to_have_happened(supplier_id, since)
            .order_by("-created_at")
            .values("created_at")[:1]
        ),
    )


def tally_of(quality: Quality, now: datetime) -> Tally:
    since = now - WINDOW
    ended = _judged(quality).filter(ended_at__gte=since)
    tally = Tally(
        witnesses=count_people(_witnessed(quality, since).values("user_id")),
        **ended.aggregate(
            fee_orders=Count("pk", filter=_HAD_A_FEE),
            fee_owners=Count("user_id", filter=_HAD_A_FEE, distinct=True),
            paid_orders=Count("pk", filter=_HAD_A_FEE & _BROUGHT_A_FEE),
            bookings=Count("pk", filter=_WAS_CONFIRMED),
            unreported=Count("pk", filter=AGAINST[Sign.UNREPORTED]),
        ),
    )
    if Sign.UNPAID not in tally.signs():
        return tally
    # Telling people from accounts takes a look-up for each, so it waits until it can matter.
    return replace(tally, fee_owners=count_people(ended.filter(_HAD_A_FEE).values("user_id")))


def orders_against(quality: Quality, signs: list[Sign], now: datetime) -> QuerySet[Order]:
    """For the supplier's own eyes."""
    against = Q(*(AGAINST[sign] for sign in signs), _connector=Q.OR)
    return _newest_first(_judged(quality).filter(against, ended_at__gte=_start(quality, now)))


def evidence_of(quality: Quality, sign: Sign, now: datetime) -> QuerySet[Order]:
    """For staff alone: each order has its user's answer as `happened`, and any `comment`."""
    if sign == Sign.HAPPENED:
        orders = _newest_first(_witnessed(quality, _start(quality, now)))
    else:
        orders = orders_against(quality, [sign], now)
    review = Review.objects.filter(order_id=OuterRef("pk"))
    said = {name: Subquery(review.values(name)) for name in ("happened", "comment")}
    return orders.select_related("user").annotate(**said)


def _start(quality: Quality, now: datetime) -> datetime:
    """The orders that began a review stay in sight for as long as it lasts."""
    return min((each.at for each in quality.dodging_findings), default=now) - WINDOW


def _newest_first(orders: QuerySet[Order]) -> QuerySet[Order]:
    return orders.defer(*UNLISTED_FIELDS).order_by("-ended_at", "-id")


def _judged(quality: Quality) -> QuerySet[Order]:
    """Not the supplier's own, which could pad it, nor those that staff have looked into."""
    supplier: Supplier = quality.supplier
    orders = supplier.orders.filter(HAS_RUN_ITS_COURSE).exclude(is_own_order(supplier))
    orders = orders.exclude(user__in=counted_with(supplier.owner_id))
    if quality.suspect_id and quality.suspect_cleared_at:
        orders = orders.exclude(user=quality.suspect_id, sent_at__lte=quality.suspect_cleared_at)
    cleared_at = quality.dodging_cleared_at
    return orders.filter(ended_at__gt=cleared_at) if cleared_at else orders


def _witnessed(quality: Quality, since: datetime) -> QuerySet[Order]:
    said = _said_to_have_happened(quality.supplier_id, since).values("order_id")
    return _judged(quality).filter(_WAS_CONFIRMED, id__in=said).exclude(status=Status.COMPLETED)


def _said_to_have_happened(supplier_id: Any, since: datetime) -> QuerySet[Review]:
    return Review.objects.filter(seller_id=supplier_id, created_at__gte=since, happened=True)
