"""What we take from a client's description of itself, whether it is posted or published."""

import threading
from typing import Any

from allauth.idp.oidc.internal import cimd
from allauth.idp.oidc.models import Client
from django.utils.translation import gettext as _
from limits import RateLimitItemPerMinute

from tavern.accounts.models import Owner
from tavern.connections import rules
from tavern.core.errors import BadRequest, RateLimited
from tavern.core.outbound.calls import Answer, Request
from tavern.core.payloads import jsontext
from tavern.core.server.ratelimits import RateLimit
from tavern.core.text import visible

GRANT_TYPES = ["authorization_code", "refresh_token"]
FETCH_SECONDS = 3
FETCHES = RateLimit("client-documents", RateLimitItemPerMinute(10))

_fetching = threading.Semaphore(2)  # of the threads that serve requests


def read_metadata(body: bytes) -> dict[str, Any] | None:
    """Every client is public and has the same grants: a server may replace what was asked for.

    Addresses that MCP forbids are left out, since some hosts list one beside those that it allows.
    """
    try:
        given = jsontext.parse(body.decode("utf-8-sig"))
    except ValueError:
        return None
    if not isinstance(given, dict):
        return None
    name, uris = given.get("client_name"), given.get("redirect_uris")
    words = visible(name).split() if isinstance(name, str) else []
    return {
        "client_id": given.get("client_id"),
        "client_name": " ".join(words)[: rules.MAX_CLIENT_NAME],
        "redirect_uris": [
            uri
            for uri in (uris if isinstance(uris, list) else [])
            if isinstance(uri, str) and rules.redirect_host(uri)
        ],
        "grant_types": GRANT_TYPES,
        "response_types": ["code"],
        "token_endpoint_auth_method": "none",
    }


def fetch_if_published(client_id: str, owner: Owner) -> None:
    """Store the client whose id is its document's address, where allauth will then find it.

    allauth's own fetching stays off, as it would connect to any address.
    """
    if not (cimd.is_cimd_url(client_id) and rules.redirect_host(client_id)):
        return
    stored = Client.objects.filter(id=client_id).first()
    if stored and not cimd.is_outdated(stored):
        return
    address = cimd.validate_client_id(client_id)
    FETCHES.count(str(owner.id))
    client = cimd.validate_metadata(client_id, address, read_metadata(_download(client_id)))
    changing = ["name", "redirect_uris", "data", "created_at"]
    Client.objects.bulk_create(
        [client], update_conflicts=True, unique_fields=["id"], update_fields=changing
    )


def _download(url: str) -> bytes:
    request = Request(
        url, b"", FETCH_SECONDS, FETCH_SECONDS, method="GET", max_bytes=rules.MAX_METADATA_BYTES
    )
    if not _fetching.acquire(blocking=False):
        raise RateLimited(FETCH_SECONDS)
    try:
        answer = request.send()
    finally:
        _fetching.release()
    if not isinstance(answer, Answer) or answer.status != 200:
        # No more is said, or the page would tell what answers at any address.
        raise BadRequest(_("The assistant’s published description could not be fetched."))
    return answer.body
