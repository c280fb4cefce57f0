"""Messages have no table of their own. Each is an event in its order's hash chain, so what the
parties read is exactly what the commitment covers, and it cannot be edited."""

from typing import ClassVar

from django.db import models
from django.utils.translation import gettext_lazy as _

from tavern.marketplace.models import Order
from tavern.marketplace.vocabulary import Status


class NegotiationManager(models.Manager["Negotiation"]):
    def get_queryset(self) -> models.QuerySet["Negotiation"]:
        return super().get_queryset().filter(events__seq=1, events__type=Status.NEGOTIATING)


class Negotiation(Order):
    """An order that began with an offer."""

    objects: ClassVar[NegotiationManager] = NegotiationManager()

    class Meta:
        proxy = True
        verbose_name = _("negotiation")
        verbose_name_plural = _("negotiations")
