"""Owners' tokens and agents' keys: how they are made and recognised."""

import secrets
from base64 import b64encode
from datetime import datetime, timedelta
from typing import Any, TypeVar
from uuid import UUID

import jwt
from django.db.models import CharField
from django.http import HttpRequest
from django.utils import timezone
from django.utils.crypto import constant_time_compare, salted_hmac
from rest_framework.request import Request

from tavern.accounts.actions import sign_ins
from tavern.accounts.errors import AgentDisabled
from tavern.accounts.models import Agent, KeyHolder, Owner, SignIn
from tavern.core.api.auth import Auth, BearerAuthentication
from tavern.core.api.throttling import UserThrottle
from tavern.core.db.encryption import decrypt, encrypt
from tavern.core.db.hot_queries import HotQuery, Slot
from tavern.core.errors import RateLimited, Unauthorized
from tavern.core.server.ratelimits import AGENT_REQUESTS
from tavern.core.text import sha256

TOKEN_LIFE = timedelta(days=7)
AGENT_KEY_PREFIX = "tv2_"
MAX_OVERLAP_SECONDS = 86_400

Holder = TypeVar("Holder", bound=KeyHolder)

_BAD_TOKEN = "The token is wrong or has expired. Sign in at /v1/auth/login."
_AGENT_BY_KEY = HotQuery(Agent.objects.filter(key_hash=Slot("key_hash", CharField())))


def new_key(prefix: str) -> str:
    return prefix + secrets.token_urlsafe(32)


def new_signing_secret() -> str:
    return "whsec_" + b64encode(secrets.token_bytes(32)).decode()


def give_keys(holder: KeyHolder, prefix: str, overlap_seconds: int = 0) -> tuple[str, str]:
    """Set a new key and signing secret, unsaved, and return them. Any earlier overlap ends."""
    if overlap_seconds:
        holder.old_key_hash = holder.key_hash
        holder.encrypted_old_signing_secret = holder.encrypted_signing_secret
        holder.overlap_ends_at = timezone.now() + timedelta(seconds=overlap_seconds)
    else:
        holder.old_key_hash = holder.encrypted_old_signing_secret = ""
        holder.overlap_ends_at = None
    api_key, signing_secret = new_key(prefix), new_signing_secret()
    holder.key_hash, holder.encrypted_signing_secret = sha256(api_key), encrypt(signing_secret)
    return api_key, signing_secret


def holder_of_old_key(model: type[Holder], key: str) -> Holder | None:
    """Ask this only of a key that is nobody's present one, so that those cost one look-up."""
    holders = model._default_manager.filter(old_key_hash=sha256(key))
    return holders.filter(overlap_ends_at__gt=timezone.now()).first()


def old_signing_secret(holder: KeyHolder) -> str:
    """Empty outside an overlap."""
    encrypted = holder.encrypted_old_signing_secret
    return decrypt(encrypted) if encrypted and holder.is_in_overlap else ""


def issue_token(owner: Owner, request: HttpRequest, *, now: datetime) -> str:
    """Sign a token that lasts seven days, unless it is ended or the owner's password changes."""
    row = sign_ins.start(owner, SignIn.Kind.TOKEN, request, now=now, expires_at=now + TOKEN_LIFE)
    # An older process, still serving during an upgrade, goes by `sub` and `pwd` alone.
    claims = {"sub": str(owner.id), "exp": row.expires_at, "pwd": _password_mark(owner)}
    return jwt.encode(claims | {"jti": str(row.id)}, _token_key(), "HS256")


def owner_of_token(token: str) -> Owner:
    claims = _claims(token)
    if "jti" in claims:
        row = SignIn.objects.select_related("owner").filter(id=claims["jti"]).first()
        owner = row.owner if row and row.mark == row.owner.sign_in_mark else None
    else:
        owner = Owner.objects.filter(id=claims["sub"]).first()
        if owner and not constant_time_compare(claims["pwd"], _password_mark(owner)):
            owner = None
    if owner is None or not owner.is_active:
        raise Unauthorized(_BAD_TOKEN)
    return owner


def id_of_token(token: str) -> UUID | None:
    """A token from 0.1.0 has none."""
    token_id = _claims(token).get("jti")
    return UUID(token_id) if token_id else None


def agent_of_key(key: str) -> Agent:
    agent = _AGENT_BY_KEY.first(key_hash=sha256(key)) or holder_of_old_key(Agent, key)
    if agent is None:
        raise Unauthorized("No agent has this key. It may have been rotated.")
    if agent.disabled:
        raise AgentDisabled
    return agent


def _claims(token: str) -> dict[str, Any]:
    try:
        return jwt.decode(token, _token_key(), ["HS256"])
    except jwt.InvalidTokenError:
        raise Unauthorized(_BAD_TOKEN) from None


def _token_key() -> bytes:
    return salted_hmac("tavern.owner-token", "", algorithm="sha256").digest()


def _password_mark(owner: Owner) -> str:
    return sha256(owner.get_session_auth_hash())[:16]


class OwnerToken(BearerAuthentication):
    scheme, description, prefix = "ownerToken", "an owner's token", "eyJ"
    model, get_user = Owner, staticmethod(owner_of_token)


class AgentKey(BearerAuthentication):
    scheme, description, prefix = "agentKey", "an agent's tv2_ key", AGENT_KEY_PREFIX
    model, get_user = Agent, staticmethod(agent_of_key)
    errors = (AgentDisabled, RateLimited)


class AgentThrottle(UserThrottle):
    limit = AGENT_REQUESTS

    def allow_request(self, request: Request, view: Any) -> bool:
        return not isinstance(request.user, Agent) or super().allow_request(request, view)


OWNER = Auth(OwnerToken)
AGENT = Auth(AgentKey)
AGENT_OR_OWNER = Auth(AgentKey, OwnerToken)
AGENT_OR_NOBODY = Auth(AgentKey, optional=True)
ANYONE = Auth(AgentKey, OwnerToken, optional=True)
