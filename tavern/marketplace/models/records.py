from django.db import models
from django.utils.translation import gettext_lazy as _

from tavern.files.models import File
from tavern.files.queries import files_by_id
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
        indexes = [
            models.Index(
                name="opening_offers",
                fields=["order"],
                condition=models.Q(seq=1, type="negotiating"),
            )
        ]

    def __str__(self) -> str:
        return f"{self.seq}. {self.type}"


class Delivery(models.Model):
    """What a seller handed over. An order's first is revision 0."""

    order = models.ForeignKey(Order, models.PROTECT, related_name="deliveries", db_index=False)
    revision = models.PositiveSmallIntegerField(default=0)
    payload = models.TextField()  # JSON, of up to 8 MiB
    file_ids = models.JSONField(default=list, db_default=[], editable=False)
    # The promise that it answered, which the order shows again if a later rework fails.
    deliver_by = models.DateTimeField(null=True)
    delivered_at = models.DateTimeField()

    class Meta:
        constraints = [
            models.UniqueConstraint(name="revision_is_delivered_once", fields=["order", "revision"])
        ]

    def __str__(self) -> str:
        return f"Delivery {self.revision} of order {self.order_id}"

    @property
    def files(self) -> list[File]:
        return files_by_id(self.file_ids)
