"""`Idempotency-Key`: a repeated request gets the first one's answer and does nothing."""

from collections.abc import Callable
from datetime import datetime, timedelta
from uuid import UUID

from django.db import transaction
from django.http import HttpRequest, HttpResponse

from tavern.core.errors import InvalidBody, Refusal
from tavern.core.locks import locked
from tavern.core.models import IdempotencyKey
from tavern.core.text import sha256

HEADER = "Idempotency-Key"
KEPT_FOR = timedelta(days=7)
MAX_KEY = 255


class IdempotencyKeyReused(Refusal):
    status, code = 422, "IDEMPOTENCY_KEY_REUSED"
    message = "This Idempotency-Key was used with another path or body. Use a new key."


def answer_once(
    request: HttpRequest, caller_id: UUID, now: datetime, work: Callable[[], HttpResponse]
) -> HttpResponse:
    """Do `work` and store its answer in one transaction, unless that was done before.

    The key's row is inserted first, so a repeat that comes early waits on the unique index and
    then finds the answer. A refusal rolls the row back with everything else.
    """
    fresh = {
        "request_hash": sha256(request.path.encode() + b"\n" + request.body),
        "expires_at": now + KEPT_FOR,
    }
    key = _read_key(request)
    with transaction.atomic():
        record, is_new = locked(IdempotencyKey.objects.all()).get_or_create(
            caller_id=caller_id, key=key, defaults=fresh
        )
        if is_new or record.expires_at <= now:
            response = work()
            IdempotencyKey.objects.filter(pk=record.pk).update(
                status=response.status_code, body=response.content.decode(), **fresh
            )
            return response
    if record.request_hash != fresh["request_hash"]:
        raise IdempotencyKeyReused
    replayed = {"Idempotent-Replayed": "true"}
    return HttpResponse(record.body, "application/json", record.status, headers=replayed)


def _read_key(request: HttpRequest) -> str:
    key = request.headers[HEADER]
    if len(key) >= 2 and key[0] == key[-1] == '"':
        key = key[1:-1]
    if not 1 <= len(key) <= MAX_KEY:
        message = f"The header must hold 1 to {MAX_KEY} characters."
        raise InvalidBody.at(HEADER, code="length", message=message)
    if "\0" in key:
        raise InvalidBody.at(HEADER, code="invalid", message="The header may not hold a NUL.")
    return key
