from uuid import uuid4

from django.db import models
from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from tavern.accounts.models import Owner

MAX_CATEGORY = 32
MAX_CONTACT = 254


class Feedback(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid4, editable=False)
    author = models.ForeignKey(Owner, models.PROTECT, null=True, verbose_name=_("author"))
    category = models.CharField(_("category"), max_length=MAX_CATEGORY)
    content = models.TextField(_("content"))
    contact = models.CharField(_("contact"), max_length=MAX_CONTACT, blank=True)
    created_at = models.DateTimeField(_("created"))
    read_at = models.DateTimeField(_("read"), null=True)

    class Meta:
        verbose_name = _("feedback")
        verbose_name_plural = _("feedback")
        indexes = [
            models.Index(name="feedback_newest", fields=["created_at", "id"]),
            models.Index(name="feedback_unread", fields=["id"], condition=Q(read_at__isnull=True)),
        ]

    def __str__(self) -> str:
        return self.content[:40]
