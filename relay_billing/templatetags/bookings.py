"""`{% load bookings %}`: what the supplier market has to say on the points market's pages."""

from typing import Any

from django import template
from django.utils import timezone

from relay_billing.queries.consent import orders_to_confirm
from tavern.accounts.models import Owner

register = template.Library()


@register.inclusion_tag("console/parts/to_confirm.html")
def orders_waiting_for(owner: Owner) -> dict[str, Any]:
    return {"count": orders_to_confirm(owner, timezone.now()).count()}
