"""Rows that raised in background work. Each is put aside, and tried again ever more slowly."""

import logging
from datetime import datetime, timedelta
from typing import Any
from uuid import UUID

from django.db import models, transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from tavern.core.db.hot_queries import ID, HotQuery, Slot

LONGEST_PAUSE = timedelta(hours=1)
MAX_ERROR = 1000

logger = logging.getLogger(__name__)


class FailedJob(models.Model):
    """One job's failure on one row. It is deleted when the job succeeds or is no longer due."""

    job = models.CharField(_("job"), max_length=200)
    row_model = models.CharField(max_length=100, editable=False)
    row_id = models.UUIDField(_("record id"))
    error = models.TextField(_("error"))
    tries = models.PositiveIntegerField(_("tries"), default=0)
    retry_at = models.DateTimeField(_("next try"))
    created_at = models.DateTimeField(_("first failed"))

    class Meta:
        verbose_name = _("failed job")
        verbose_name_plural = _("failed jobs")
        constraints = [models.UniqueConstraint(name="job_fails_once", fields=["job", "row_id"])]

    def __str__(self) -> str:
        return f"{self.row_model} {self.row_id}"


_FAILURE = HotQuery(FailedJob.objects.filter(job=Slot("job", models.CharField()), row_id=ID))


class Job:
    """One kind of background work on the rows of one model, whose keys are UUIDs."""

    def __init__(self, name: str, model: type[models.Model]) -> None:
        self.name, self.row_model = name, model._meta.label

    @property
    def failures(self) -> QuerySet[FailedJob]:
        return FailedJob.objects.filter(job=self.name)

    def has_failed(self, **conditions: Any) -> Exists:
        """A test for the rows of an outer query."""
        return Exists(self.failures.filter(row_id=OuterRef("pk"), **conditions))

    def put_aside(self, row_id: UUID, error: Exception, not_before: datetime | None = None) -> None:
        """If the trouble is the database's rather than the row's, this raises in its turn."""
        logger.error("%s failed on %s %s", self.name, self.row_model, row_id, exc_info=error)
        now, words = timezone.now(), f"{type(error).__name__}: {error}"[:MAX_ERROR]
        with transaction.atomic():
            failure, _is_new = FailedJob.objects.select_for_update().get_or_create(
                job=self.name,
                row_id=row_id,
                defaults={"row_model": self.row_model, "retry_at": now, "created_at": now},
            )
            failure.tries += 1
            pause = min(timedelta(seconds=2 ** min(failure.tries, 20)), LONGEST_PAUSE)
            failure.retry_at = max(now + pause, not_before or now)
            # The error may quote the very character that the database could not store.
            failure.error = "".join(each if each.isprintable() else " " for each in words)
            failure.save()

    def forget(self, row_id: UUID) -> None:
        if failure := _FAILURE.first(job=self.name, id=row_id):
            failure.delete()

    def forget_all_but(self, rows: QuerySet[Any]) -> None:
        past = self.failures.exclude(Exists(rows.filter(pk=OuterRef("row_id"))))
        if past.exists():  # on SQLite, even deleting nothing waits for the write lock
            past.delete()


def retry_now(failures: QuerySet[FailedJob], *, now: datetime) -> int:
    """Have the next sweep try these again, and return how many they are."""
    return failures.update(retry_at=now)
