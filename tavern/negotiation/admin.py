from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from tavern.marketplace.admin.orders import OrderAdmin
from tavern.marketplace.models.orders import BULKY_FIELDS
from tavern.negotiation.models import Negotiation


@admin.register(Negotiation)
class NegotiationAdmin(OrderAdmin):
    """An order's pages serve as they are, because its messages are events on its timeline."""

    icon = "forum"

    def get_queryset(self, request: HttpRequest) -> QuerySet[Negotiation]:
        return Negotiation.objects.defer(*BULKY_FIELDS).select_related("buyer", "seller")
