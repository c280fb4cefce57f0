"""How /mcp recognises an access token, and how the API then recognises a tool's request."""

from typing import Any
from uuid import UUID

from allauth.idp.oidc.models import Token
from django.db.models import CharField, UUIDField
from rest_framework.request import Request

from tavern.accounts.credentials import AgentKey
from tavern.accounts.errors import AgentDisabled
from tavern.accounts.models import Agent, Owner
from tavern.connections import rules
from tavern.core.db.hot_queries import HotQuery, Slot
from tavern.core.errors import Unauthorized
from tavern.core.text import sha256

# A key of the ASGI scope, where nothing that comes over the network can put one.
SCOPE_KEY = "tavern.connection"

_TOKEN = HotQuery(
    Token.objects.filter(type=Token.Type.ACCESS_TOKEN, hash=Slot("hash", CharField()))
)
_OWNER = HotQuery(Owner.objects.filter(agents__connections__id=Slot("id", UUIDField())))
_AGENT = HotQuery(Agent.objects.filter(connections__id=Slot("id", UUIDField())))


def connection_of_token(access_token: str) -> UUID:
    token = _TOKEN.first(hash=sha256(access_token))
    if token and any(map(rules.is_our_resource, token.get_resources())):
        connection_id = UUID(token.get_grant_id())
        token.user = _OWNER.first(id=connection_id)
        if token.user and token.is_valid():
            return connection_id
    raise Unauthorized("This is no agent's key, nor an access token that still works here.")


class ConnectedAgent(AgentKey):
    """Asked each time the view runs, so a poll that is woken after a revocation gets nothing."""

    def authenticate(self, request: Request) -> tuple[Any, str] | None:
        connection_id = request.META.get("asgi.scope", {}).get(SCOPE_KEY)
        if connection_id is None:
            return None
        agent = _AGENT.first(id=connection_id)
        if agent is None:
            raise Unauthorized("This connection has ended.")
        if agent.disabled:
            raise AgentDisabled
        return agent, str(connection_id)
