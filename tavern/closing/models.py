from uuid import uuid4

from django.db import models

from tavern.accounts.models import Owner


class FormerAddress(models.Model):
    """An address that an owner has moved from, so that closing can find the copies of it."""

    owner = models.ForeignKey(Owner, models.PROTECT, related_name="former_addresses")
    email = models.EmailField()

    def __str__(self) -> str:
        return self.email


class Trace(models.Model):
    """An erased address, or the id of an erased row, of which copies are still to be sought.

    Once they have been, the text is empty, and the row only waits for SQLite's log to be emptied.
    """

    id = models.UUIDField(primary_key=True, default=uuid4)
    text = models.TextField()
    created_at = models.DateTimeField()

    def __str__(self) -> str:
        return str(self.pk)
