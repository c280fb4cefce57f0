"""Listing an owner's sessions and tokens as they start, and ending them."""

from datetime import datetime
from uuid import UUID

from django.db import transaction
from django.db.models import F
from django.http import HttpRequest

from tavern.accounts.errors import SignInNotFound
from tavern.accounts.models import Owner, SignIn
from tavern.core.text import visible

MOST_OF_A_KIND = 1000


@transaction.atomic
def start(
    owner: Owner, kind: SignIn.Kind, request: HttpRequest, *, now: datetime, expires_at: datetime
) -> SignIn:
    """Record one. If the owner then has too many of its kind, the oldest end."""
    client = visible(request.META.get("HTTP_USER_AGENT", "").replace("\0", ""))
    sign_in = owner.sign_ins.create(
        kind=kind,
        mark=owner.sign_in_mark,
        address=request.META.get("REMOTE_ADDR", "")[: SignIn.MAX_ADDRESS],
        user_agent=client[: SignIn.MAX_USER_AGENT],
        created_at=now,
        expires_at=expires_at,
    )
    surplus = owner.sign_ins.filter(kind=kind).order_by("-created_at")[MOST_OF_A_KIND:]
    SignIn.objects.filter(id__in=surplus.values("id")).delete()
    return sign_in


def end(owner: Owner, sign_in_id: UUID) -> None:
    deleted, _ = owner.sign_ins.filter(id=sign_in_id).delete()
    if not deleted:
        raise SignInNotFound


@transaction.atomic
def end_all(owner: Owner, *, but: UUID | None = None) -> None:
    """End every session and token, also those that have no row or are being made just now."""
    Owner.objects.filter(id=owner.id).update(sign_in_epoch=F("sign_in_epoch") + 1)
    owner.refresh_from_db(fields=["sign_in_epoch"])
    owner.sign_ins.exclude(id__in=[but] if but else []).delete()
    if but:
        owner.sign_ins.filter(id=but).update(mark=owner.sign_in_mark)
