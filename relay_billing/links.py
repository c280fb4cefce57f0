"""The pages that users and suppliers are sent to."""

from uuid import UUID

from django.conf import settings


def confirm_url(order_id: UUID) -> str:
    return f"{settings.TAVERN_BASE_URL}/console/bookings/{order_id}/"


def grant_url(agent_id: UUID) -> str:
    return f"{settings.TAVERN_BASE_URL}/console/grants/{agent_id}/"


def back_office_url(supplier_id: UUID, page: str) -> str:
    return f"{settings.TAVERN_BASE_URL}/supplier/{supplier_id}/{page}/"
