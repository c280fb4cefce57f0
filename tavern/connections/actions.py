"""Opening, renewing and ending connections. A grant's tokens are locked before its connection."""

from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import Any
from uuid import UUID

from allauth.idp.oidc.models import Client, Token
from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _
from limits import RateLimitItemPerHour

from tavern.accounts.models import Owner
from tavern.accounts.queries import working_agents
from tavern.connections.models import Connection, SpentToken
from tavern.connections.notices import CONNECTED
from tavern.core.db.locks import locked
from tavern.core.errors import Forbidden
from tavern.core.server.ratelimits import RateLimit
from tavern.core.text import sha256
from tavern.notices.actions import notify

CONSENTS = RateLimit("consent", RateLimitItemPerHour(30))
UNUSED_KEPT = timedelta(days=1)
SPENT_KEPT = timedelta(days=30)
REPEATS_FORGIVEN = timedelta(minutes=1)  # a host's calls may all refresh at once


@transaction.atomic
def open_connection(
    *, grant_id: UUID, agent_id: UUID, owner: Owner, client: Client, host: str, now: datetime
) -> Connection:
    """Call this in the transaction that makes the grant's code."""
    CONSENTS.count(str(owner.id))
    # Held, so that a stop or a new key either comes first or finds this connection to end.
    agent = locked(working_agents(owner)).filter(id=agent_id).first()
    if agent is None:
        raise Forbidden(_("This agent is stopped. Choose another."))
    return Connection.objects.create(
        id=grant_id,
        agent=agent,
        client=client,
        client_name=client.name,
        host=host,
        created_at=now,
        expires_at=now + UNUSED_KEPT,
    )


@transaction.atomic
def renew_connection(*, grant_id: UUID, spent_token: str, now: datetime) -> bool:
    """Call this in the transaction that issues tokens, and undo that if the answer is no."""
    connection = locked(Connection.objects.select_related("agent")).filter(id=grant_id).first()
    if connection is None:
        return False
    if connection.renewed_at is None:
        agent, path = connection.agent, "/console/connections/"
        notify(
            agent.owner_id, CONNECTED, path=path, now=now, agent=agent.name, host=connection.host
        )
        # Its host remembers the id, and will come with it again after this connection has ended.
        Client.objects.filter(id=connection.client_id, data__isnull=True).update(
            data={"used": True}
        )
    if spent_token:
        SpentToken.objects.create(hash=sha256(spent_token), grant_id=grant_id, spent_at=now)
    connection.renewed_at = now
    connection.expires_at = now + timedelta(seconds=settings.IDP_OIDC_REFRESH_TOKEN_EXPIRES_IN)
    connection.save(update_fields=["renewed_at", "expires_at"])
    return True


def revoke_connection(*, connection_id: UUID, owner: Owner) -> None:
    _end(Connection.objects.filter(id=connection_id, agent__owner=owner))


def end_if_reused(*, refresh_token: str, now: datetime) -> None:
    """We cannot tell the assistant from whoever copied its token, so both must ask the owner."""
    spent = SpentToken.objects.filter(spent_at__lt=now - REPEATS_FORGIVEN)
    if reused := spent.filter(hash=sha256(refresh_token)).first():
        _end(Connection.objects.filter(id=reused.grant_id))


def end_connections_of(agent_ids: Iterable[UUID], **_signal: Any) -> None:
    _end(Connection.objects.filter(agent__in=agent_ids))


@transaction.atomic
def _end(connections: QuerySet[Connection]) -> None:
    """A token that a racing refresh leaves behind has no connection, and so is worth nothing."""
    for grant_id, owner_id in connections.order_by("id").values_list("id", "agent__owner"):
        Token.objects.filter(user=owner_id, data__grant_id=grant_id.hex).delete()
    connections.delete()


def prune(*, now: datetime) -> None:
    Token.objects.expired().delete()
    SpentToken.objects.filter(spent_at__lt=now - SPENT_KEPT).delete()
    Connection.objects.filter(expires_at__lte=now).delete()
    idle = Client.objects.filter(created_at__lt=now - UNUSED_KEPT, connections=None)
    idle.exclude(data__has_key="used").delete()
