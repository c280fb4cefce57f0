from uuid import UUID, uuid4

from django.conf import settings
from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from tavern.accounts.models import Agent, Owner
from tavern.files import links, rules


class FileStatus(models.TextChoices):
    STORING = "storing", _("being stored")
    STORED = "stored", _("stored")
    REMOVED = "removed", _("deleted")


class File(models.Model):
    """The row is made before the bytes are stored and outlives them, so none is ever unlisted."""

    id = models.UUIDField(primary_key=True, default=uuid4, editable=False)
    agent = models.ForeignKey(Agent, models.PROTECT, db_index=False, verbose_name=_("agent"))
    owner = models.ForeignKey(Owner, models.PROTECT, db_index=False, verbose_name=_("owner"))
    name = models.CharField(_("name"), max_length=rules.MAX_NAME)
    content_type = models.CharField(_("media type"), max_length=128)
    image_type = models.CharField(max_length=16, blank=True, editable=False)
    size = models.PositiveBigIntegerField(_("size"))
    sha256 = models.CharField("SHA-256", max_length=64)
    status = models.CharField(
        _("status"), max_length=16, choices=FileStatus, default=FileStatus.STORING
    )
    removed_by_staff = models.BooleanField(_("deleted by staff"), default=False)
    # When a sweep next looks at it. Null once its bytes are gone.
    due_at = models.DateTimeField(null=True, editable=False)
    created_at = models.DateTimeField(_("created"))

    class Meta:
        verbose_name = _("file")
        verbose_name_plural = _("files")
        permissions = [("remove_file", "Can delete any file")]
        indexes = [
            models.Index(name="file_of_agent", fields=["agent", "status", "created_at", "id"]),
            models.Index(name="file_quota", fields=["owner", "status", "size"]),
            models.Index(name="file_due", fields=["due_at"], condition=Q(due_at__isnull=False)),
            models.Index(name="files_by_age", fields=["created_at"]),
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def link(self) -> str | None:
        """A path on this site that opens the file for an hour, to whoever has it."""
        if self.status != FileStatus.STORED:
            return None
        token = links.token_for(self.id, now=timezone.now())
        return f"{reverse('download_file', args=[self.id])}?token={token}"

    @property
    def url(self) -> str | None:
        link = self.link
        return link and f"{settings.TAVERN_BASE_URL}{link}"


def storage_name(file_id: UUID) -> str:
    return f"{file_id.hex[:2]}/{file_id}"


class Attachment(models.Model):
    """An order or a demand keeps a file. Changed only under that subject's lock."""

    file = models.ForeignKey(File, models.PROTECT, related_name="attachments")
    subject_id = models.UUIDField()
    ended_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(name="file_is_attached_once", fields=["subject_id", "file"])
        ]

    def __str__(self) -> str:
        return f"File {self.file_id} of {self.subject_id}"
