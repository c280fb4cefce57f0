from uuid import uuid4

from django.db import models
from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from tavern.accounts.models import Agent
from tavern.marketplace.models.orders import Order


class OrderEvent(models.Model):
    """One link of an order's hash chain. A trigger refuses to change or delete it."""

    order = models.ForeignKey(Order, models.PROTECT, related_name="events", db_index=False)
    seq = models.PositiveIntegerField(_("number"))
    type = models.CharField(_("event"), max_length=24)
    at = models.DateTimeField(_("time"))
    data = models.JSONField(_("data"))
    prev_hash = models.CharField(max_length=64, blank=True)
    hash = models.CharField(max_length=64)

    class Meta:
        verbose_name = _("event")
        verbose_name_plural = _("events")
        constraints = [models.UniqueConstraint(name="event_has_one_place", fields=["order", "seq"])]

    def __str__(self) -> str:
        return f"{self.seq}. {self.type}"


class Notice(models.Model):
    """Something that another party or the platform did, in an agent's inbox."""

    seq = models.BigAutoField(primary_key=True)
    id = models.UUIDField(default=uuid4, editable=False)
    agent = models.ForeignKey(Agent, models.PROTECT, db_index=False)
    # `seq` is taken before commit, so a cursor over it would skip a transaction that commits
    # late. The position is given by the reader, to notices that it can already see.
    position = models.PositiveBigIntegerField(null=True)
    type = models.CharField(max_length=24)
    order_id = models.UUIDField(null=True)
    demand_id = models.UUIDField(null=True)
    at = models.DateTimeField()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                name="notice_has_one_position",
                fields=["agent", "position"],
                condition=Q(position__isnull=False),
            )
        ]
        indexes = [
            models.Index(
                name="notice_unplaced", fields=["agent", "seq"], condition=Q(position__isnull=True)
            )
        ]

    def __str__(self) -> str:
        return self.type
