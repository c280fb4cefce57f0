"""The two ways in that `TAVERN_SIGNUP` chooses between: registering, and being invited by staff."""

from datetime import datetime

from django.conf import settings
from django.contrib.auth.hashers import make_password
from django.db import IntegrityError, transaction
from django.utils.translation import gettext as _

from tavern.accounts import addresses, mailing, rules
from tavern.accounts.actions import emails, passwords
from tavern.accounts.errors import EmailExists, EnoughMail, SignupClosed
from tavern.accounts.models import Owner
from tavern.accounts.rules import MailKind, Signup
from tavern.core.db.slow_work import outside_transaction
from tavern.core.errors import InvalidBody


def is_open() -> bool:
    return settings.TAVERN_SIGNUP != Signup.CLOSED


def terms_to_accept() -> list[str]:
    return [url for url in (settings.TAVERN_TERMS_URL, settings.TAVERN_PRIVACY_URL) if url]


def register_owner(
    *, email: str, password: str, display_name: str, now: datetime, accept_terms: bool = False
) -> Owner:
    """Make an owner, and mail it a link that verifies its address."""
    if not is_open():
        raise SignupClosed
    owner = _new_owner(email, display_name, now)
    if terms := terms_to_accept():
        if not accept_terms:
            message = _("To register, read and accept: %s") % " ".join(terms)
            raise InvalidBody.at("acceptTerms", code="required", message=message)
        owner.terms_accepted_at = now
    owner.password = outside_transaction(make_password, password)
    with transaction.atomic():
        _save(owner)
        emails.mail_link(emails.present_address(owner))
    return owner


@transaction.atomic
def invite_owner(*, email: str, display_name: str, now: datetime) -> Owner:
    """Make an owner with no password, and mail it a link that sets one. A repeat mails another."""
    owner = Owner.objects.with_email(email)
    if owner is None:
        owner = _new_owner(email, display_name, now)
        owner.set_unusable_password()
        _save(owner)
        emails.present_address(owner)
    elif owner.has_usable_password() or not owner.is_active:
        raise EmailExists
    facts = {"url": passwords.reset_url(owner.id.hex, passwords.ResetTokens().make_token(owner))}
    if not mailing.send("mail/welcome.txt", facts, to=owner.email, kind=MailKind.RESET):
        raise EnoughMail
    return owner


def _new_owner(email: str, display_name: str, now: datetime) -> Owner:
    return Owner(
        email=rules.normal_email(email),
        display_name=display_name,
        unverified_under=settings.TAVERN_SIGNUP,
        created_at=now,
    )


def _save(owner: Owner) -> None:
    try:
        owner.save(force_insert=True)
    except IntegrityError:
        raise EmailExists from None
    if not owner.must_verify:  # or a stranger could leave its record on the address
        addresses.note_address(owner)
