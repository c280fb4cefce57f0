from uuid import uuid4

from django.db import models
from django.db.models import Q
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from tavern.accounts.models import Owner
from tavern.core.text import MAX_TITLE


class SubjectKind(models.TextChoices):
    LISTING = "listing", _("listing")
    DEMAND = "demand", _("demand")
    AGENT = "agent", _("agent")
    SUPPLIER = "supplier", _("supplier")
    REVIEW = "review", pgettext_lazy("by a customer", "review")


class CaseStatus(models.TextChoices):
    OPEN = "open", pgettext_lazy("report", "waiting")
    UPHELD = "upheld", pgettext_lazy("report", "acted on")
    DISMISSED = "dismissed", pgettext_lazy("report", "dismissed")


class Case(models.Model):
    """The reports on one subject, from the first until staff deal with them."""

    id = models.UUIDField(primary_key=True, default=uuid4, editable=False)
    kind = models.CharField(_("kind"), max_length=16, choices=SubjectKind)
    subject_id = models.UUIDField()
    subject_owner = models.ForeignKey(
        Owner, models.PROTECT, related_name="+", verbose_name=_("owner")
    )
    # What the first reporter saw it called, and where.
    title = models.CharField(_("title"), max_length=MAX_TITLE)
    path = models.CharField(max_length=200)
    status = models.CharField(
        _("status"), max_length=16, choices=CaseStatus, default=CaseStatus.OPEN
    )
    created_at = models.DateTimeField(_("first reported"), db_index=True)
    closed_at = models.DateTimeField(_("dealt with"), null=True)

    class Meta:
        verbose_name = pgettext_lazy("to staff", "report")
        verbose_name_plural = pgettext_lazy("to staff", "reports")
        permissions = [("dismiss_case", "Can read and dismiss reports")]
        constraints = [
            models.UniqueConstraint(
                name="one_open_case", fields=["subject_id", "kind"], condition=Q(status="open")
            )
        ]

    def __str__(self) -> str:
        return self.title


class Report(models.Model):
    """What one owner said, itself or through an agent. Only staff read it."""

    id = models.UUIDField(primary_key=True, default=uuid4, editable=False)
    case = models.ForeignKey(Case, models.PROTECT, related_name="reports", db_index=False)
    reporter = models.ForeignKey(Owner, models.PROTECT, related_name="reports")
    reason = models.TextField()
    created_at = models.DateTimeField()

    class Meta:
        constraints = [
            models.UniqueConstraint(name="owner_reports_once", fields=["case", "reporter"])
        ]

    def __str__(self) -> str:
        return str(self.id)
