"""A desk's orders in the order that its people need them, and whether any has changed."""

from datetime import datetime
from enum import IntEnum

from django.db.models import Case, Count, F, Max, Q, QuerySet, Sum, When
from django.db.models.functions import Least

from relay_billing.models import Order, Supplier
from relay_billing.models.orders import UNLISTED_FIELDS
from relay_billing.rules import states
from relay_billing.rules.calendar import day_of
from relay_billing.rules.times import DAY
from relay_billing.vocabulary import ChangeStatus, Status
from tavern.core.text import sha256

CALLED_OFF_SHOWN = 10


class Section(IntEnum):
    TO_ANSWER = 0
    PAST = 1
    TODAY = 2
    LATER = 3
    TO_BE_CHOSEN = 4


def open_orders(supplier: Supplier, now: datetime) -> QuerySet[Order]:
    """Each with its `section`, and the time that it is sorted by there, `due_at`."""
    has_change = Q(latest_change__status=ChangeStatus.SENT)
    section = Case(
        When(status=Status.AWAITING_SELECTION, then=Section.TO_BE_CHOSEN.value),
        When(has_change | Q(starts_at=None), then=Section.TO_ANSWER.value),
        When(starts_at__lte=now, then=Section.PAST.value),
        When(starts_at__lt=day_of(now)[1], then=Section.TODAY.value),
        default=Section.LATER.value,
    )
    due_at = Case(
        When(has_change, then=Least("latest_change__expires_at", "expires_at")),
        When(starts_at=None, then=F("expires_at")),
        default=F("starts_at"),
    )
    orders = _in_flight(supplier).annotate(section=section, due_at=due_at)
    return orders.order_by("section", "due_at", "id").prefetch_related("manifest", "latest_change")


def called_off(supplier: Supplier, now: datetime) -> QuerySet[Order]:
    """Those that ended in the last day by no button, and so would only vanish."""
    endings = (Status.CANCELLED, Status.EXPIRED)
    orders = supplier.orders.filter(
        status__in=endings, sent_at__isnull=False, expires_at__gt=now - DAY
    )
    lately = orders.filter(ended_at__gt=now - DAY)
    return lately.defer(*UNLISTED_FIELDS).order_by("-ended_at")[:CALLED_OFF_SHOWN]


def revision_of_desk(supplier: Supplier) -> str:
    """Changes when an open order does, or one comes or goes."""
    totals = _in_flight(supplier).aggregate(Count("id"), Sum("version"), Max("sent_at"))
    return sha256(ascii((*totals.values(), supplier.status, supplier.paused)))[:16]


def _in_flight(supplier: Supplier) -> QuerySet[Order]:
    return supplier.orders.filter(status__in=states.IN_FLIGHT)
