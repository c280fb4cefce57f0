"""For the admin's page of a dispute, whose code may not import this app."""

from typing import Any

from django import template

from tavern.marketplace.models import Order
from tavern.trust.dealings import habits_of
from tavern.trust.rules import loser_by_habit

register = template.Library()


@register.inclusion_tag("admin/marketplace/habits.html")
def dispute_habits(order: Order) -> dict[str, Any]:
    habits = habits_of(order)
    loser = loser_by_habit(habits) if order.dispute_due_at else None
    return {"habits": habits.items(), "loser": loser}
