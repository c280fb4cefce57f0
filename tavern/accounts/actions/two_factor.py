"""Turning two-factor sign-in on and off, and checking its codes.

allauth makes the codes. It would count guesses and remember used codes in a cache, which may be
lost, raced or a process's own, so both are kept in the authenticator's row and under its lock.
"""

import math
from datetime import datetime
from typing import Any
from uuid import UUID

from allauth.mfa.models import Authenticator
from allauth.mfa.recovery_codes.internal.auth import RecoveryCodes
from allauth.mfa.totp.internal import auth as totp
from cryptography.fernet import InvalidToken
from django.conf import settings
from django.db import transaction
from django.urls import reverse
from django.utils import timezone
from django.utils.crypto import constant_time_compare
from django.utils.translation import gettext_lazy as _

from tavern.accounts.actions import emails, sign_ins
from tavern.accounts.errors import (
    EmailNotVerified,
    InvalidCode,
    MfaRequired,
    TwoFactorOff,
    TwoFactorOn,
)
from tavern.accounts.models import Owner
from tavern.core import staff
from tavern.core.db.encryption import decrypt, encrypt
from tavern.core.db.locks import locked
from tavern.core.db.slow_work import outside_transaction
from tavern.core.errors import RateLimited
from tavern.core.outbound import mail
from tavern.core.text import fold

TOTP, RECOVERY_CODES = Authenticator.Type.TOTP, Authenticator.Type.RECOVERY_CODES
MAX_CODE = 64
STEP_SECONDS = 30
DAY_SECONDS = 86_400
# So many wrong codes in so many seconds. A right code forgives none: a program that signs in
# often would otherwise keep a guesser's allowance full.
GUESSES = ((5, 300), (20, DAY_SECONDS))
GUESSES_UNTIL_TOLD = 5
TURNED_OFF = _("Turn off two-factor sign-in")


def new_secret() -> str:
    return str(totp.generate_totp_secret())


@transaction.atomic
def turn_on(owner: Owner, *, secret: str, code: str, keep: UUID, now: datetime) -> None:
    """`code` proves that the app has `secret`. Every session and token but `keep` ends."""
    if _lock(owner.id):
        raise TwoFactorOn
    if not owner.may_turn_on_two_factor:
        raise EmailNotVerified
    step = _step_of(secret, _digits(code), now)
    if step is None:
        raise InvalidCode(_("This code is wrong. Check the key, and the clock of your phone."))
    app = totp.TOTP.activate(owner, secret).instance
    app.data["used_step"] = step
    app.save()
    RecoveryCodes.activate(owner)
    sign_ins.end_all(owner, but=keep)
    emails.cancel_change(owner)  # the password alone began it
    _tell(owner, "on")


@transaction.atomic
def turn_off(owner: Owner) -> None:
    _remove(owner)
    _tell(owner, "off")


@transaction.atomic
def turn_off_for(owner: Owner, *, by: Owner | None, reason: str) -> None:
    """For a lost phone, so its sessions end too. With no `by`, the operator does it."""
    _remove(owner)
    sign_ins.end_all(owner)
    deed = TURNED_OFF if by else _("Turn off two-factor sign-in, from the command line")
    staff.log(by or owner, owner, deed, reason)
    _tell(owner, "off_by_staff", reason=reason)


@transaction.atomic
def renew_recovery_codes(owner: Owner) -> None:
    if not _lock(owner.id):
        raise TwoFactorOff
    Authenticator.objects.filter(user=owner, type=RECOVERY_CODES).delete()
    RecoveryCodes.activate(owner)
    _tell(owner, "new_codes")


def unused_recovery_codes(owner: Owner) -> list[str]:
    row = Authenticator.objects.filter(user=owner, type=RECOVERY_CODES).first()
    return RecoveryCodes(row).get_unused_codes() if row else []


@transaction.atomic
def reencrypt(owner_id: UUID, *, turn_off_if_lost: bool) -> tuple[int, int]:
    """Put the owner's secrets under the present key. Count the readable ones, and the others."""
    app, rows, lost = _lock(owner_id), list(Authenticator.objects.filter(user_id=owner_id)), 0
    for row in rows:
        name = "secret" if row.type == TOTP else "seed"
        try:
            row.data[name] = encrypt(decrypt(row.data[name]))
        except InvalidToken:
            lost += 1
        else:
            row.save(update_fields=["data"])
    if lost and turn_off_if_lost:
        turn_off_for(app.user, by=None, reason="站点的密钥已丢失 / The site's key was lost")
    return len(rows) - lost, lost


def require_code(owner: Owner, code: str) -> Any:
    """Spend one of the owner's codes, if it has two-factor on, and return its authenticator."""
    if not owner.has_two_factor:
        return None
    if not code:
        raise MfaRequired
    if authenticator := outside_transaction(_spend, owner.id, _digits(code)):
        return authenticator
    raise InvalidCode


@transaction.atomic(durable=True)  # a refusal must not roll back the count of wrong codes
def _spend(owner_id: UUID, code: str) -> Any:
    app, now = _lock(owner_id), timezone.now()
    if app is None:
        return None
    wrong = [at for at in app.data.get("wrong_at", []) if at > now.timestamp() - DAY_SECONDS]
    free_at = max((wrong[-most] + span for most, span in GUESSES if len(wrong) >= most), default=0)
    if free_at > now.timestamp():
        raise RateLimited(math.ceil(free_at - now.timestamp()))
    step = _step_of(decrypt(app.data["secret"]), code, now)
    if step is not None and step > app.data["used_step"]:
        app.data["used_step"] = step
        app.save(update_fields=["data"])
        return app
    spare = Authenticator.objects.get(user_id=owner_id, type=RECOVERY_CODES)
    if RecoveryCodes(spare).validate_code(code):
        return spare
    app.data["wrong_at"] = [*wrong, now.timestamp()]
    app.save(update_fields=["data"])
    if len(wrong) + 1 == GUESSES_UNTIL_TOLD:
        _tell(app.user, "guessed")
    return None


def _lock(owner_id: UUID) -> Any:
    """Return the owner's authenticator app, if it has one."""
    locked(Owner.objects.all()).get(id=owner_id)
    return locked(Authenticator.objects).filter(user_id=owner_id, type=TOTP).first()


def _remove(owner: Owner) -> None:
    if not _lock(owner.id):
        raise TwoFactorOff
    Authenticator.objects.filter(user=owner).delete()


def _step_of(secret: str, code: str, now: datetime) -> int | None:
    """The period that `code` is for. A phone's clock may be one out, either way."""
    present = int(now.timestamp()) // STEP_SECONDS
    for step in (present + 1, present, present - 1):
        if constant_time_compare(code, totp.format_hotp_value(totp.hotp_value(secret, step))):
            return step
    return None


def _digits(code: str) -> str:
    """Apps show a space in a code, and a Chinese keyboard types wide digits."""
    return "".join(filter(str.isalnum, fold(code)))


def _tell(owner: Owner, event: str, **facts: str) -> None:
    url = settings.TAVERN_BASE_URL + reverse("mfa_index")
    mail.queue(f"mail/two_factor/{event}.txt", {"url": url, **facts}, to=owner.email)
