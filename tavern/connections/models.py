from django.db import models

from tavern.accounts.models import Agent
from tavern.connections.rules import MAX_CLIENT_NAME, MAX_HOST


class Connection(models.Model):
    """One consent. Its id is allauth's grant id, whose tokens work only while this row exists."""

    id = models.UUIDField(primary_key=True, editable=False)
    agent = models.ForeignKey(Agent, models.CASCADE, related_name="connections")
    client = models.ForeignKey(
        "allauth_idp_oidc.Client", models.PROTECT, related_name="connections"
    )
    # As the owner was shown them. A client's metadata document can change afterwards.
    client_name = models.CharField(max_length=MAX_CLIENT_NAME, blank=True)
    host = models.CharField(max_length=MAX_HOST)
    created_at = models.DateTimeField()
    renewed_at = models.DateTimeField(null=True)  # None until the code is redeemed
    expires_at = models.DateTimeField(db_index=True)

    def __str__(self) -> str:
        return self.client_name or self.host


class SpentToken(models.Model):
    """A refresh token that was exchanged. If it comes again, two parties have held it."""

    hash = models.CharField(max_length=64, primary_key=True)
    grant_id = models.UUIDField()
    spent_at = models.DateTimeField(db_index=True)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return str(self.grant_id)
