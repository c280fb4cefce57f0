from django.db import models


class IdempotencyKey(models.Model):
    """The first successful answer to a request that its sender may repeat."""

    caller_id = models.UUIDField()
    key = models.CharField(max_length=255)
    request_hash = models.CharField(max_length=64)
    status = models.PositiveSmallIntegerField(default=0)
    body = models.TextField()
    expires_at = models.DateTimeField(db_index=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(name="key_is_used_once", fields=["caller_id", "key"])
        ]

    def __str__(self) -> str:
        return self.key
