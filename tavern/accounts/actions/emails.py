"""Verifying an owner's address, and changing it. The rows and the links' keys are allauth's."""

from datetime import datetime

from allauth.account import app_settings
from allauth.account.models import EmailAddress, EmailConfirmationHMAC
from django.conf import settings
from django.db import IntegrityError, transaction
from django.db.models import QuerySet
from django.urls import reverse
from limits import RateLimitItemPerDay

from tavern.accounts import addresses, mailing
from tavern.accounts.actions.locks import lock_active_owner
from tavern.accounts.errors import EmailExists, EnoughMail, InvalidVerificationKey
from tavern.accounts.models import Owner
from tavern.accounts.rules import MailKind
from tavern.accounts.signals import address_changed
from tavern.core.db.locks import locked
from tavern.core.server.ratelimits import RateLimit

LINKS_ASKED_FOR = RateLimit("verify", RateLimitItemPerDay(10))


def present_address(owner: Owner) -> EmailAddress:
    row = {"user": owner, "email": owner.email}
    return EmailAddress.objects.update_or_create(**row, defaults={"primary": True})[0]


def pending_change(owner: Owner) -> QuerySet[EmailAddress]:
    """The address that the owner has asked to change to, if any."""
    rows: QuerySet[EmailAddress] = EmailAddress.objects.filter(user=owner)
    return rows.exclude(email=owner.email)


def mail_link(address: EmailAddress) -> bool:
    """Say whether it was sent, which it is not once the address has had its mails for the day."""
    key = EmailConfirmationHMAC(address).key
    facts = {
        "url": settings.TAVERN_BASE_URL + reverse("account_confirm_email", args=[key]),
        "days": app_settings.EMAIL_CONFIRMATION_EXPIRE_DAYS,
    }
    kind = MailKind.VERIFICATION if address.primary else MailKind.NEW_ADDRESS
    return mailing.send(f"mail/{kind}.txt", facts, to=address.email, kind=kind)


def ask_for_link(address: EmailAddress) -> None:
    LINKS_ASKED_FOR.count(str(address.user_id))
    if not mail_link(address):
        raise EnoughMail


@transaction.atomic
def ask_to_change(*, owner: Owner, email: str) -> EmailAddress:
    """Mail the new address a link, which ends that of any other. Nothing else changes yet."""
    owner = lock_active_owner(owner.id)
    if Owner.objects.with_email(email):
        raise EmailExists
    pending_change(owner).exclude(email=email).delete()
    address = EmailAddress.objects.get_or_create(user=owner, email=email)[0]
    ask_for_link(address)
    return address


@transaction.atomic
def cancel_change(owner: Owner) -> None:
    pending_change(locked(Owner.objects.all()).get(id=owner.id)).delete()


def address_of_key(key: str) -> EmailAddress:
    confirmation = EmailConfirmationHMAC.from_key(key)
    if confirmation is None:
        raise InvalidVerificationKey
    return confirmation.email_address


@transaction.atomic
def verify(address: EmailAddress, *, now: datetime) -> Owner:
    """Its holder has opened a link that was mailed there. A new address replaces the old one."""
    owner = locked(Owner.objects.all()).get(id=address.user_id)
    row = EmailAddress.objects.filter(id=address.id)
    if not owner.is_active or not row.exists():
        raise InvalidVerificationKey
    old = present_address(owner)
    if old != address:
        facts = {"new": address.email}
        mailing.send("mail/address_changed.txt", facts, to=old.email)
        old.delete()
    owner.email, owner.unverified_under = address.email, ""
    try:
        owner.save(update_fields=["email", "unverified_under"])
    except IntegrityError:
        raise EmailExists from None
    row.update(verified=True, primary=True)
    addresses.note_address(owner)
    if old.email != owner.email:
        address_changed.send(Owner, owner=owner, old_email=old.email, now=now)
    return owner
