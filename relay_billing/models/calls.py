from uuid import uuid4

from django.db import models

from relay_billing.models.manifests import AcceptanceCheck
from relay_billing.models.orders import Change, Order
from relay_billing.models.suppliers import Supplier
from relay_billing.vocabulary import (
    CallKind,
)


class Call(models.Model):
    """A request that a supplier is owed. Its row is locked before its order's, so a change to an
    order only ever adds calls; a call deletes itself when it is done or no longer needed."""

    id = models.UUIDField(primary_key=True, default=uuid4)
    kind = models.CharField(max_length=16, choices=CallKind)
    supplier = models.ForeignKey(Supplier, models.PROTECT, db_index=False)
    order = models.ForeignKey(Order, models.PROTECT, null=True, db_index=False)
    acceptance = models.ForeignKey(AcceptanceCheck, models.PROTECT, null=True, db_index=False)
    change = models.ForeignKey(Change, models.PROTECT, null=True, db_index=False)
    selection_number = models.PositiveIntegerField(null=True)
    is_one_off = models.BooleanField(default=False)
    tries = models.PositiveIntegerField(default=0)
    # Set while a worker has the call. If it falls due like that, the worker died.
    started_at = models.DateTimeField(null=True)
    due_at = models.DateTimeField(db_index=True)
    created_at = models.DateTimeField()

    class Meta:
        indexes = [models.Index(name="supplier_call_turn", fields=["supplier", "due_at"])]

    def __str__(self) -> str:
        return self.kind
