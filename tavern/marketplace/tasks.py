from uuid import UUID

from celery import shared_task
from django.utils import timezone

from tavern.core.jobs.schedule import periodic
from tavern.marketplace.actions import settlement
from tavern.marketplace.delivery.calls import seller_calls


@shared_task
def call_seller(seller_id: str) -> None:
    seller_calls.make_next(UUID(seller_id))


@periodic
def prompt_due_calls() -> None:
    seller_calls.prompt_all(now=timezone.now())


@periodic
def close_due_orders() -> None:
    settlement.close_due_orders(now=timezone.now())
