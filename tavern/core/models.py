from uuid import uuid4

from django.db import models
from django.utils.translation import gettext_lazy as _

from tavern.core.jobs.failures import FailedJob as FailedJob


class IdempotencyKey(models.Model):
    """The first successful answer to a request that its sender may repeat."""

    caller_id = models.UUIDField()
    key = models.CharField(max_length=255)
    request_hash = models.CharField(max_length=64)
    status = models.PositiveSmallIntegerField(default=0)
    body = models.TextField()
    # In place of `body`, when the answer holds a secret.
    encrypted_body = models.TextField(blank=True, default="")
    expires_at = models.DateTimeField(db_index=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(name="key_is_used_once", fields=["caller_id", "key"])
        ]

    def __str__(self) -> str:
        return self.key


class NewKey(models.Model):
    """A key that one browser may still be shown. Otherwise only its hash is stored."""

    key_hash = models.CharField(max_length=64, primary_key=True)
    session_hash = models.CharField(max_length=64)
    encrypted_keys = models.TextField()
    expires_at = models.DateTimeField()

    def __str__(self) -> str:
        return self.key_hash


class LoggedCall(models.Model):
    """One request to the endpoint of a seller or a supplier, its `party_id`."""

    party_id = models.UUIDField()
    order_id = models.UUIDField(null=True)
    type = models.CharField(max_length=32)
    at = models.DateTimeField(db_index=True)
    duration_ms = models.PositiveIntegerField()
    request = models.TextField()
    status_code = models.PositiveSmallIntegerField(null=True)
    answer = models.TextField()
    verdict = models.TextField()
    is_fault = models.BooleanField()

    class Meta:
        indexes = [
            models.Index(name="calls_to_party", fields=["party_id", "at", "id"]),
            models.Index(name="calls_about_order", fields=["order_id"]),
        ]

    def __str__(self) -> str:
        return self.type


class Mail(models.Model):
    """A mail in the outbox. With no `due_at` it was sent, or given up."""

    id = models.UUIDField(primary_key=True, default=uuid4)
    to = models.EmailField(_("recipient"))
    subject = models.TextField(_("title"))
    body = models.TextField()
    headers = models.JSONField()
    attachments = models.JSONField(default=list, db_default=[])
    # Its kind, if it counts against what an unverified address may be sent.
    counted_as = models.CharField(max_length=16, default="", db_default="")
    tries = models.PositiveIntegerField(default=0)
    error = models.TextField(_("last error"), blank=True)
    due_at = models.DateTimeField(null=True, db_index=True)
    sent_at = models.DateTimeField(null=True)
    created_at = models.DateTimeField(_("written"))

    class Meta:
        # The admin lists only those.
        verbose_name, verbose_name_plural = _("unsent mail"), _("unsent mails")
        indexes = [
            models.Index(name="mail_by_recipient", fields=["to", "created_at"]),
            models.Index(
                name="unsent_mail", fields=["created_at"], condition=models.Q(sent_at=None)
            ),
            models.Index(name="mail_by_age", fields=["created_at"]),
        ]

    def __str__(self) -> str:
        return self.subject
