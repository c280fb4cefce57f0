"""What a new owner or agent gets and must satisfy."""

import hmac
import re
from collections.abc import Sequence
from contextlib import suppress
from enum import StrEnum
from typing import Any

from django.conf import settings
from django.core.exceptions import ValidationError
from django.utils.encoding import punycode
from django.utils.translation import gettext as _

from tavern.core.text import visible

AGENTS_WITH_BONUS = 3
STARTING_CREDIT = 500
MIN_PASSWORD = 10
MAX_PASSWORD = 1024
ERASED_DOMAIN = "erased.invalid"  # of what stands in for a closed account's address
UNVERIFIED_MAILS_IN_A_DAY = 10


class Signup(StrEnum):
    """The values of TAVERN_SIGNUP."""

    OPEN = "open"
    VERIFIED = "verified"
    CLOSED = "closed"


class MailKind(StrEnum):
    VERIFICATION = "verification"
    RESET = "reset"
    NEW_ADDRESS = "new_address"
    BLOCK = "block"
    OTHER = "other"


def is_within_mail_cap(kind: MailKind, *, sent: Sequence[str]) -> bool:
    """`sent` are the kinds of the last day's mails. A place is kept for each link that lets in."""
    kept = {MailKind.VERIFICATION, MailKind.RESET}.difference(sent, [kind])
    if kind == MailKind.BLOCK:  # its owner can use no link, and can read the reason nowhere else
        kept.clear()
    return len(sent) + len(kept) < UNVERIFIED_MAILS_IN_A_DAY


def signup_bonus_points(*, earlier_agents: int) -> int:
    return settings.TAVERN_SIGNUP_BONUS if earlier_agents < AGENTS_WITH_BONUS else 0


def normal_email(email: str) -> str:
    return visible(email).lower()


def as_mailed(email: str) -> str:
    """With its domain in ASCII, as mail is addressed. Many spellings come to the same one."""
    name, _at, domain = normal_email(email).rpartition("@")
    with suppress(UnicodeError):  # then no mail can be sent to it
        domain = punycode(domain)
    return f"{name}@{domain}"


def address_digest(email: str, key: str) -> str:
    """The same whatever the `+tag`, or the quotes round the name. Stored hashes depend on it."""
    name, _at, domain = re.sub(r'["\\]', "", as_mailed(email)).rpartition("@")
    untagged = f"{name.partition('+')[0] or name}@{domain}"
    return hmac.new(key.encode(), untagged.encode(), "sha256").hexdigest()


class PasswordRule:
    """The one validator in AUTH_PASSWORD_VALIDATORS."""

    def validate(self, password: str, user: Any = None) -> None:
        classes = {(each.islower(), each.isupper(), each.isdigit()) for each in password}
        faults = []
        if len(password) < MIN_PASSWORD:
            faults.append(_("Too short: use at least 10 characters."))
        if len(classes) < 3:
            faults.append(_("Mix in more kinds: three of lower case, upper case, digits, others."))
        if faults:
            raise ValidationError(" ".join(map(str, faults)), code="weak_password")

    def get_help_text(self) -> str:
        return _(
            "A password needs at least 10 characters, of three of these kinds:"
            " lower case, upper case, digits, others."
        )
