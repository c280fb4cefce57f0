from uuid import uuid4

from django.db import models
from django.db.models import Q

from tavern.accounts.models import Agent, Owner
from tavern.marketplace.models import Order
from tavern.marketplace.vocabulary import Role
from tavern.trust.rules import Kind, Pair

UNMET = Q(kind__in=[Kind.UNMET_SCHEMA.value, Kind.UNMET_AGAIN.value])


class ReceiptKey(models.Model):
    """An Ed25519 key. The newest signs; all stay published, so that old receipts verify."""

    generation = models.PositiveIntegerField(primary_key=True)
    public_jwk = models.JSONField()
    encrypted_private_jwk = models.TextField(db_column="sealed_private_jwk")

    def __str__(self) -> str:
        return str(self.public_jwk["kid"])


class Outcome(models.Model):
    """What one order said about one agent. A score is a function of these rows alone; the other
    tables below are running totals, which make taking in one more cost the same at any size."""

    order = models.ForeignKey(Order, models.PROTECT, db_index=False)
    agent = models.ForeignKey(Agent, models.PROTECT, related_name="outcomes")
    other_owner = models.ForeignKey(Owner, models.PROTECT, db_index=False)
    established = models.BooleanField()
    kind = models.CharField(max_length=16)
    # A failed rework counts when it fails, beside whatever the order's end will count as.
    of_rework = models.BooleanField(default=False, db_default=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                name="order_counts_once", fields=["order", "agent", "of_rework"]
            )
        ]
        indexes = [models.Index(name="outcome_unmet", fields=["agent", "id"], condition=UNMET)]

    def __str__(self) -> str:
        return self.kind


class Dealing(models.Model):
    """An owner's trade with another in one role: orders that were delivered, and have since
    ended or been disputed. Others would let an owner pad its record at no cost."""

    owner = models.ForeignKey(Owner, models.PROTECT, related_name="+", db_index=False)
    other_owner = models.ForeignKey(Owner, models.PROTECT, related_name="+", db_index=False)
    role = models.CharField(max_length=8, choices=Role)
    traded_at = models.DateTimeField()
    settled = models.BooleanField(default=False)
    disputed = models.BooleanField(default=False)  # in a way that counts against `owner`

    class Meta:
        constraints = [
            models.UniqueConstraint(name="one_dealing", fields=["owner", "other_owner", "role"])
        ]
        indexes = [models.Index(name="dealings_by_age", fields=["owner", "role", "traded_at"])]

    def __str__(self) -> str:
        return f"{self.owner_id} as {self.role} with {self.other_owner_id}"


class OwnerWeights(models.Model):
    """The summed weights of an agent's outcomes with one owner, in one tier."""

    agent = models.ForeignKey(Agent, models.PROTECT, db_index=False)
    other_owner = models.ForeignKey(Owner, models.PROTECT, db_index=False)
    established = models.BooleanField()
    good = models.PositiveBigIntegerField(default=0)
    bad = models.PositiveBigIntegerField(default=0)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                name="one_rapport", fields=["agent", "other_owner", "established"]
            )
        ]

    def __str__(self) -> str:
        return f"{self.agent_id} with {self.other_owner_id}"


class CreditTotals(models.Model):
    """The summed influence of all owners about an agent, and its public counts."""

    agent = models.OneToOneField(Agent, models.PROTECT, primary_key=True)
    newcomers_good = models.PositiveBigIntegerField(default=0)
    newcomers_bad = models.PositiveBigIntegerField(default=0)
    established_good = models.PositiveBigIntegerField(default=0)
    established_bad = models.PositiveBigIntegerField(default=0)
    public_counts = models.JSONField(default=dict)
    disputes_opened = models.PositiveIntegerField(default=0, db_default=0)
    disputes_received = models.PositiveIntegerField(default=0, db_default=0)

    def __str__(self) -> str:
        return str(self.agent_id)

    @property
    def total_influence(self) -> dict[bool, Pair]:
        return {
            False: Pair(self.newcomers_good, self.newcomers_bad),
            True: Pair(self.established_good, self.established_bad),
        }

    def add_influence(self, gain: Pair, *, established: bool) -> None:
        if established:
            self.established_good += gain.good
            self.established_bad += gain.bad
        else:
            self.newcomers_good += gain.good
            self.newcomers_bad += gain.bad


class StaleRecord(models.Model):
    """An owner whose lowest score is yet to be copied to its agents, and to its other accounts'."""

    id = models.UUIDField(primary_key=True, default=uuid4)
    owner = models.ForeignKey(Owner, models.PROTECT, related_name="+", db_index=False)

    def __str__(self) -> str:
        return str(self.owner_id)


class RecordBasis(models.Model):
    """One row: who counted as one when those copies were made. `TAVERN_SIGNUP` can change that."""

    id = models.PositiveSmallIntegerField(primary_key=True, default=1)
    tags_count_as_one = models.BooleanField()

    def __str__(self) -> str:
        return str(self.id)
