from datetime import datetime
from typing import NamedTuple

import msgspec
from django.db import models

from relay_billing.models.suppliers import Supplier
from relay_billing.rules.dodging import Sign, Tally
from relay_billing.rules.quality import Figures
from tavern.accounts.models import Owner


class Finding(NamedTuple):
    """A sign of fee dodging, with the time and the figures at which it first showed."""

    sign: Sign
    at: datetime
    tally: Tally


class Measurements(models.Model):
    """A rate or a time with nothing to measure is null."""

    orders_24h = models.PositiveIntegerField(default=0)
    success_rate = models.FloatField(null=True)
    timeout_rate = models.FloatField(null=True)
    first_answer_p95_ms = models.PositiveIntegerField(null=True)
    charged_7d = models.PositiveIntegerField(default=0)
    dispute_rate_7d = models.FloatField(null=True)

    class Meta:
        abstract = True


class Quality(Measurements):
    """A supplier's latest figures."""

    supplier = models.OneToOneField(Supplier, models.PROTECT, primary_key=True)
    rank = models.PositiveSmallIntegerField(default=Figures().rank)
    disputes_high_since = models.DateTimeField(null=True)
    under_review_since = models.DateTimeField(null=True)
    # A review has any of three causes: disputes, figures that one user put past a limit, and
    # signs of fee dodging.
    has_many_disputes = models.BooleanField(default=False)
    suspect_figures = models.TextField(blank=True)
    # The user is remembered after staff clear the review, so that the same orders start no other.
    suspect = models.ForeignKey(Owner, models.PROTECT, null=True, related_name="+", db_index=False)
    suspect_cleared_at = models.DateTimeField(null=True)
    tally_json = models.TextField(default="{}", db_default="{}")
    findings_json = models.TextField(default="[]", db_default="[]")
    # Orders that had ended by then are in no tally.
    dodging_cleared_at = models.DateTimeField(null=True)
    updated_at = models.DateTimeField(null=True)
    due_at = models.DateTimeField(db_index=True)

    def __str__(self) -> str:
        return str(self.supplier_id)

    @property
    def under_review(self) -> bool:
        return self.under_review_since is not None

    @property
    def tally(self) -> Tally:
        return msgspec.json.decode(self.tally_json, type=Tally)

    @property
    def dodging_findings(self) -> list[Finding]:
        return msgspec.json.decode(self.findings_json, type=list[Finding])

    def keep(self, tally: Tally, findings: list[Finding]) -> None:
        self.tally_json = msgspec.json.encode(tally).decode()
        self.findings_json = msgspec.json.encode(findings).decode()


class QualityHour(Measurements):
    """The last figures of one hour, for charts."""

    supplier = models.ForeignKey(
        Supplier, models.PROTECT, related_name="quality_hours", db_index=False
    )
    hour = models.DateTimeField()

    class Meta:
        constraints = [
            models.UniqueConstraint(name="one_quality_hour", fields=["supplier", "hour"])
        ]

    def __str__(self) -> str:
        return f"{self.hour:%Y-%m-%d %H:00}"


class Suspension(Measurements):
    """The figures behind a supplier's last automatic suspension. Its orders may change later."""

    supplier = models.OneToOneField(Supplier, models.PROTECT, primary_key=True, related_name="+")
    at = models.DateTimeField()
    # Pairs of an order's id and how it counted, newest first.
    marks = models.JSONField()

    def __str__(self) -> str:
        return f"{self.at:%Y-%m-%d %H:%M}"
