"""Everything that the secret key encrypts, and moving it all to a new key."""

from typing import Any

from cryptography.fernet import InvalidToken
from django.core.exceptions import ImproperlyConfigured
from django.db import connection

from relay_billing.models import Supplier
from tavern.accounts.credentials import new_signing_secret
from tavern.accounts.models import Agent
from tavern.core.sealing import seal, unseal
from tavern.trust import receipts
from tavern.trust.models import ReceiptKey

# model, sealed field, and the order in which its newest row comes first
SEALED: tuple[tuple[Any, str, str], ...] = (
    (Agent, "sealed_signing_secret", "-created_at"),
    (Supplier, "sealed_signing_secret", "-created_at"),
    (ReceiptKey, "sealed_private_jwk", "-generation"),
)


def require_the_right_key() -> None:
    """A process with another key would fail every call, and seal what others cannot read."""
    for model, field, newest_first in SEALED:
        sealed = model.objects.order_by(newest_first).values_list(field, flat=True).first()
        if sealed and _opened(sealed) is None:
            raise ImproperlyConfigured(
                "TAVERN_SECRET_KEY: this is not the key that the database's secrets were sealed"
                " with. Set that one here or in TAVERN_OLD_SECRET_KEYS; if it is lost, run"
                " `tavern-server reseal --replace-unreadable`."
            )
    connection.close()


def reseal(*, replace_unreadable: bool) -> tuple[int, int]:
    """Seal every secret under the present key. Return how many were readable, and how many not."""
    readable = unreadable = 0
    for model, field, _ in SEALED:
        for pk, sealed in list(model.objects.exclude(**{field: ""}).values_list("pk", field)):
            secret = _opened(sealed)
            readable, unreadable = readable + bool(secret), unreadable + (not secret)
            if secret:
                resealed = seal(secret)
            elif not replace_unreadable:
                continue
            elif model is ReceiptKey:
                receipts.add_key(generation=pk + 1)
                resealed = ""  # its public half stays, so its receipts still verify
            else:
                resealed = seal(new_signing_secret())
            # Only if unchanged: its owner may be rotating it at this very moment.
            model.objects.filter(pk=pk, **{field: sealed}).update(**{field: resealed})
    return readable, unreadable


def _opened(sealed: str) -> str | None:
    try:
        return unseal(sealed)
    except InvalidToken:
        return None
