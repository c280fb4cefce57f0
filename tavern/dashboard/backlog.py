"""Whether background work keeps up, read from the rows that it has yet to deal with."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from django.conf import settings
from django.db.models import Count, Exists, Min, OuterRef, Q, QuerySet
from django.db.models.functions import Greatest
from django.utils.translation import gettext as _

from relay_billing import models as supplier_market
from relay_billing.rules.states import ADMITTED
from tavern.closing.bookings import due_bookings
from tavern.closing.models import Trace
from tavern.core.models import FailedJob, Mail
from tavern.demands.models import Demand, DemandStatus
from tavern.files.models import File
from tavern.marketplace.models import Order, SellerCall
from tavern.marketplace.rules import AWAITING_BUYER, CAN_FAIL
from tavern.notices.models import Notice

# Work is always due for up to one sweep interval. Beyond that and this, something is wrong.
TOLERATED = timedelta(minutes=1)


@dataclass(frozen=True)
class Lag:
    """How overdue the oldest due work is, and of what kind. `work` is empty if none is due."""

    due_at: datetime
    overdue: timedelta
    work: str

    @property
    def seconds(self) -> int:
        return int(self.overdue.total_seconds())

    @property
    def is_alarming(self) -> bool:
        return bool(self.overdue > settings.TAVERN_SWEEP_INTERVAL + TOLERATED)


@dataclass(frozen=True)
class MailBacklog:
    waiting: int
    oldest: datetime | None
    refused: int


def sweep_lag(now: datetime) -> Lag:
    lags = [
        Lag(oldest, now - oldest, work)
        for work, rows, column in _deadlines()
        if (oldest := _late_since(rows, column, now))
    ]
    return max(lags, key=lambda lag: lag.overdue, default=Lag(now, timedelta(), ""))


def mail_backlog() -> MailBacklog:
    will_retry = Q(due_at__isnull=False)
    figures = Mail.objects.filter(sent_at=None).aggregate(
        waiting=Count("pk", filter=will_retry),
        oldest=Min("created_at", filter=will_retry),
        refused=Count("pk", filter=~will_retry),
    )
    return MailBacklog(**figures)


def _late_since(rows: QuerySet[Any], column: str, now: datetime) -> datetime | None:
    """A row that was put aside is late only once its next try is."""
    due = rows.filter(**{f"{column}__lte": now})
    failures = FailedJob.objects.filter(row_model=rows.model._meta.label)
    fresh = due.exclude(Exists(failures.filter(row_id=OuterRef("pk"))))
    retries = failures.filter(Exists(due.filter(pk=OuterRef("row_id"))), retry_at__lte=now)
    times = [fresh.aggregate(at=Min(column))["at"], retries.aggregate(at=Min("retry_at"))["at"]]
    return min(filter(None, times), default=None)


def _deadlines() -> list[tuple[str, QuerySet[Any], str]]:
    """Each kind of timed work: its name, the rows that are swept, and when each falls due."""
    timed = CAN_FAIL | AWAITING_BUYER
    measured = supplier_market.Quality.objects.filter(supplier__status__in=ADMITTED)
    return [
        (_("deadlines of points orders"), Order.objects.filter(status__in=timed), "due_at"),
        (_("deadlines of points disputes"), Order.objects.all(), "dispute_due_at"),
        (_("calls to sellers"), SellerCall.objects.all(), "due_at"),
        (_("demands to close"), Demand.objects.filter(status=DemandStatus.OPEN), "bid_deadline"),
        (_("files to delete"), File.objects.all(), "due_at"),
        (_("deadlines of supplier orders"), supplier_market.Order.objects.all(), "wake_at"),
        (_("calls to suppliers"), supplier_market.Call.objects.all(), "due_at"),
        (_("messages to group bots"), supplier_market.BotMessage.objects.all(), "due_at"),
        (_("balance alerts"), supplier_market.Supplier.objects.all(), "alert_state__review_at"),
        # A supplier's figures are not refreshed before it goes live, so they were not late then.
        (
            _("quality figures"),
            measured.annotate(late_from=Greatest("due_at", "supplier__status_changed_at")),
            "late_from",
        ),
        (_("online top-ups"), supplier_market.TopUp.objects.all(), "next_query_at"),
        (_("reminders"), supplier_market.Order.objects.all(), "remind_at"),
        (_("bookings to erase"), due_bookings(), "erase_at"),
        (_("copies to erase"), Trace.objects.exclude(text=""), "created_at"),
        (_("notices to mail"), Notice.objects.all(), "mail_due_at"),
        (_("mail to send"), Mail.objects.all(), "due_at"),
    ]
