"""Everything that the secret key encrypts, and moving it all to a new key."""

from typing import Any

from allauth.mfa.models import Authenticator
from cryptography.fernet import InvalidToken
from django.core.exceptions import ImproperlyConfigured
from django.db import connection

from relay_billing.models import Bot, Supplier
from tavern.accounts.actions import two_factor
from tavern.accounts.credentials import new_signing_secret
from tavern.accounts.models import AddressKey, Agent
from tavern.core.db.encryption import decrypt, encrypt
from tavern.core.models import IdempotencyKey, NewKey
from tavern.trust import receipts
from tavern.trust.models import ReceiptKey

# model, encrypted field, and the column that orders its rows by age
ENCRYPTED: tuple[tuple[Any, str, str], ...] = (
    (Agent, "encrypted_signing_secret", "created_at"),
    (Supplier, "encrypted_signing_secret", "created_at"),
    (Bot, "encrypted_webhook", "saved_at"),
    (ReceiptKey, "encrypted_private_jwk", "generation"),
    (AddressKey, "encrypted_key", "id"),
)
# These expire by themselves, so one that cannot be read is simply deleted.
KEPT_BRIEFLY: dict[Any, str] = {IdempotencyKey: "encrypted_body", NewKey: "encrypted_keys"}
# The platform does without one of these that cannot be read.
DISPENSABLE: tuple[tuple[Any, str], ...] = (
    (Agent, "encrypted_old_signing_secret"),
    (Agent, "encrypted_endpoint_token"),
    (Supplier, "encrypted_old_signing_secret"),
)


def has_the_right_key() -> bool:
    """Try each kind's newest secret, and its oldest, which a skipped reseal leaves behind."""
    tables = connection.introspection.table_names()  # a backup may be of an older schema
    for model, field, age in (*ENCRYPTED, (Authenticator, "data__secret", "created_at")):
        if model._meta.db_table in tables:
            secrets = model.objects.exclude(**{field: ""}).order_by(age)
            encrypted = secrets.values_list(field, flat=True)
            if any(
                each and _opened(each) is None for each in (encrypted.first(), encrypted.last())
            ):
                return False
    return True


def require_the_right_key() -> None:
    """A process with another key would fail every call, and encrypt what others cannot read."""
    if not has_the_right_key():
        raise ImproperlyConfigured(
            "TAVERN_SECRET_KEY: this is not the key that the database's secrets were encrypted"
            " with. Set that one here or in TAVERN_OLD_SECRET_KEYS; if it is lost, run"
            " `tavern-server reseal --replace-unreadable`."
        )
    connection.close()


def reseal(*, replace_unreadable: bool) -> tuple[int, int]:
    """Encrypt every secret under the present key. Count the readable ones, and the others."""
    readable = unreadable = 0
    for model, field in (*(each[:2] for each in ENCRYPTED), *KEPT_BRIEFLY.items(), *DISPENSABLE):
        for pk, encrypted in list(model.objects.exclude(**{field: ""}).values_list("pk", field)):
            secret = _opened(encrypted)
            readable, unreadable = readable + bool(secret), unreadable + (not secret)
            if secret:
                reencrypted = encrypt(secret)
            elif not replace_unreadable:
                continue
            elif model in KEPT_BRIEFLY or model in (Bot, AddressKey):
                model.objects.filter(pk=pk).delete()
                continue
            elif (model, field) in DISPENSABLE:
                reencrypted = ""
            elif model is ReceiptKey:
                receipts.add_key(generation=pk + 1)
                reencrypted = ""  # its public half stays, so its receipts still verify
            else:
                reencrypted = encrypt(new_signing_secret())
            # Only if unchanged: its owner may be rotating it at this very moment.
            model.objects.filter(pk=pk, **{field: encrypted}).update(**{field: reencrypted})
    for owner_id in list(Authenticator.objects.values_list("user_id", flat=True).distinct()):
        opened, lost = two_factor.reencrypt(owner_id, turn_off_if_lost=replace_unreadable)
        readable, unreadable = readable + opened, unreadable + lost
    return readable, unreadable


def _opened(encrypted: str) -> str | None:
    try:
        return decrypt(encrypted)
    except InvalidToken:
        return None
