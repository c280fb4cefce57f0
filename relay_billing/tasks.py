from uuid import UUID

from celery import shared_task
from django.utils import timezone

from relay_billing.actions import alerts, bot_calls, calls, endings, quality, topups
from relay_billing.notices import orders
from tavern.core.jobs.schedule import periodic, periodic_apart


@shared_task
def call_supplier(supplier_id: str) -> None:
    calls.supplier_calls.make_next(UUID(supplier_id))


@periodic
def prompt_due_calls() -> None:
    calls.supplier_calls.prompt_all(now=timezone.now())


@shared_task
def call_bot(supplier_id: str) -> None:
    bot_calls.bot_calls.make_next(UUID(supplier_id))


@periodic
def prompt_due_bot_calls() -> None:
    bot_calls.bot_calls.prompt_all(now=timezone.now())


@periodic
def wake_due_orders() -> None:
    endings.wake_due_orders(now=timezone.now())


@periodic
def send_due_reminders() -> None:
    orders.send_due_reminders(now=timezone.now())


@periodic
def review_due_alerts() -> None:
    alerts.review_due_alerts(now=timezone.now())


@periodic
def refresh_due_quality() -> None:
    quality.refresh_due_quality(now=timezone.now())


@periodic
def close_expired_topups() -> None:
    topups.close_expired_topups(now=timezone.now())


@periodic_apart
def query_due_topups() -> None:
    topups.query_due_topups(now=timezone.now())
