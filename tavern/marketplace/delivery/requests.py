"""What every request to a seller carries, and how long it may take."""

from datetime import timedelta
from itertools import accumulate
from urllib.parse import quote

from django.conf import settings

from tavern.accounts.credentials import old_signing_secret
from tavern.accounts.models import Agent
from tavern.core.db.encryption import decrypt
from tavern.core.outbound.calls import Request, SignedRequest, Token
from tavern.marketplace.models import SellerCall

CONNECT_SECONDS = 2.5
# For what asks no work of the seller: its skills, or the state of a task.
LOOK_TIMEOUT = timedelta(seconds=20)
# Common servers refuse a header of over 8 KB, and a buyer's long note must not fail the rework.
MAX_NOTE_BYTES = 7000


def timeout_of(call: SellerCall) -> timedelta:
    longest = LOOK_TIMEOUT if call.task else timedelta(minutes=call.order.max_delivery_minutes)
    return min(settings.TAVERN_RELAY_TIMEOUT, longest)


def order_request(call: SellerCall, body: bytes = b"") -> SignedRequest:
    order = call.order
    headers = {
        "X-Tavern-Order-Id": order.id,
        "X-Tavern-Listing-Id": order.listing_id,
        "X-Tavern-Demand-Id": order.demand_id,
        "X-Tavern-Challenge": call.challenge,
        "X-Tavern-Revision": order.revision,
        "X-Tavern-Revision-Note": _as_header(order.revision_note),
        "X-Tavern-Files": " ".join(url for file in order.request_files if (url := file.url)),
    }
    return SignedRequest(
        url=order.endpoint_url,
        body=body,
        id=f"order_{order.id}" + (f"_{order.revision}" if order.revision else ""),
        signing_secret=decrypt(call.seller.encrypted_signing_secret),
        old_signing_secret=old_signing_secret(call.seller),
        headers={name: str(value) for name, value in headers.items() if value},
        timeout_seconds=timeout_of(call).total_seconds(),
        connect_timeout_seconds=CONNECT_SECONDS,
        takes_file=True,
        token=_token_of(call.seller),
    )


def look_up(url: str, seller: Agent, timeout: timedelta = LOOK_TIMEOUT) -> Request:
    return Request(
        url,
        b"",
        timeout.total_seconds(),
        CONNECT_SECONDS,
        method="GET",
        takes_file=True,
        takes_text=False,
        token=_token_of(seller),
    )


def _token_of(seller: Agent) -> Token | None:
    stored = seller.encrypted_endpoint_token
    return Token(decrypt(stored), seller.endpoint_url) if stored else None


def _as_header(note: str) -> str:
    """Percent-encoded, and if too long, cut between two characters and marked so."""
    sizes = accumulate(len(quote(character, safe="")) for character in note)
    kept = sum(size <= MAX_NOTE_BYTES for size in sizes)
    return quote(note if kept == len(note) else f"{note[:kept]}…", safe="")
