"""Erasing a person from a closed account. What belongs to the books or to others stays."""

import secrets
from datetime import datetime
from typing import Any

from allauth.account.models import EmailAddress
from allauth.mfa.models import Authenticator
from django.contrib.admin.models import LogEntry
from django.db.models import Q, Value
from django.db.models.functions import Lower, Replace

from relay_billing.models import Invoice, Member, Supplier, SupplierRequest
from tavern.accounts.addresses import note_address
from tavern.accounts.models import Owner, Shun, SignIn
from tavern.accounts.rules import ERASED_DOMAIN, as_mailed, normal_email
from tavern.closing.models import FormerAddress
from tavern.closing.traces import seek
from tavern.core import staff
from tavern.core.db import idempotency
from tavern.core.db.locks import locked
from tavern.core.models import IdempotencyKey, Mail
from tavern.core.text import ERASED
from tavern.feedback.models import Feedback
from tavern.inbox.models import InboxItem
from tavern.notices.actions import delete_notices
from tavern.notices.models import Notice, Preferences
from tavern.reviews.actions import erase_comments

# The rows that go whole, and how each leads to its owner.
DELETED: dict[Any, str] = {
    Authenticator: "user",
    EmailAddress: "user",
    Feedback: "author",
    FormerAddress: "owner",
    InboxItem: "agent__owner",
    Owner.groups.through: "owner",
    Owner.user_permissions.through: "owner",
    Preferences: "owner",
    Shun: "owner",
    SignIn: "owner",
}


def lock_suppliers(owner: Owner) -> None:
    """Those that erasing may change. A supplier is locked before any account is."""
    joined = Q(id__in=owner.memberships.values("supplier"))
    list(locked(Supplier.objects.filter(Q(owner=owner) | joined)).order_by("id").values_list("id"))


def erase_owner(owner: Owner, now: datetime) -> None:
    """For the end of the transaction that closes the account. Its bookings are erased apart."""
    note_address(owner)
    # Random, so that nobody can stop a closing by registering it first.
    stand_in = f"closed-{secrets.token_hex(8)}@{ERASED_DOMAIN}"
    addresses = _addresses_of(owner)
    erased_ids = [
        *_erase_memberships(owner, addresses, stand_in),
        *_erase_reviews(owner, now),
    ]
    addresses |= _addresses_of_its_suppliers(owner)
    erased_ids += _erase_suppliers(owner, stand_in)
    owner.reports.update(reason=ERASED)
    delete_notices(owner)  # before its mail, as one may be turning into a mail just now
    _erase_mail(addresses)
    _erase_staff_log(owner, stand_in)
    for callers in (Owner.objects.filter(id=owner.id), owner.agents.all(), owner.suppliers.all()):
        IdempotencyKey.objects.filter(caller_id__in=callers.values_list("id", flat=True)).delete()
    owner.agents.update(encrypted_endpoint_token="")
    for model, path in DELETED.items():
        model.objects.filter(**{path: owner}).delete()
    addresses |= _nobody_elses(list(map(as_mailed, addresses)), owner)  # as in the mail folder
    seek([owner.id, *addresses, *erased_ids], now)
    # Last: on PostgreSQL a new email makes all who refer to the owner wait until this commits.
    owner.email, owner.display_name, owner.closed_at = stand_in, "", now
    owner.is_staff, owner.is_superuser, owner.last_login = False, False, None
    owner.set_unusable_password()
    owner.save()


def _addresses_of(owner: Owner) -> set[str]:
    """Its own, and those that it had or asked for, unless they have become another's."""
    others = [
        *owner.former_addresses.values_list("email", flat=True),
        *EmailAddress.objects.filter(user=owner).values_list("email", flat=True),
    ]
    if owner.unverified_under:  # it only typed its own, too
        return _nobody_elses([owner.email, *others], owner)
    return {owner.email, normal_email(owner.email), *_nobody_elses(others, owner)}


def _addresses_of_its_suppliers(owner: Owner) -> set[str]:
    given = [
        *owner.suppliers.values_list("contact_email", flat=True),
        *Invoice.objects.filter(supplier__owner=owner).values_list("email", flat=True),
    ]
    return _nobody_elses(given, owner)


def _nobody_elses(addresses: list[str], owner: Owner) -> set[str]:
    """Anyone can type a stranger's address, and closing must not erase the stranger's mail."""
    found = set(map(normal_email, addresses))
    people = Owner.objects.filter(email__in=found).exclude(id=owner.id)
    shops = Supplier.objects.exclude(owner=owner).exclude(members__user=owner)
    contacts = shops.annotate(contact=Lower("contact_email")).filter(contact__in=found)
    return found.difference(
        people.values_list("email", flat=True), contacts.values_list("contact", flat=True)
    )


def _erase_memberships(owner: Owner, addresses: set[str], stand_in: str) -> list[object]:
    """Where a member gave a supplier its own address, the supplier's owner takes its place."""
    invited = Q(email__in=addresses, user=None, ended_at__isnull=False)
    members = Member.objects.filter(Q(user=owner) | invited)
    ids: list[object] = list(members.values_list("id", flat=True))
    members.update(email=stand_in)
    for supplier in Supplier.objects.filter(members__user=owner).select_related("owner").distinct():
        row, heir = Supplier.objects.filter(id=supplier.id), supplier.owner.email
        if normal_email(supplier.contact_email) in addresses:
            row.update(contact_email=heir)
            ids.append(supplier.id)
        invoices = supplier.invoices.alias(to=Lower("email")).filter(to__in=addresses)
        ids += invoices.values_list("id", flat=True)
        invoices.update(email=heir)
        notices = Notice.objects.filter(owner=supplier.owner)
        notices.alias(to=Lower("address")).filter(to__in=addresses).update(address=heir)
        for notice in notices.filter(path=f"/supplier/{supplier.id}/activity/"):
            if notice.values.get("who") in addresses:
                notices.filter(id=notice.id).update(values=notice.values | {"who": ERASED})
    return ids


def _erase_reviews(owner: Owner, now: datetime) -> list[object]:
    """The stored answer to a seller's reply repeats the comment."""
    erase_comments(owner)
    replied = owner.reviews.filter(replied_at__gt=now - idempotency.KEPT_FOR)
    return list(replied.values_list("id", flat=True))


def _erase_suppliers(owner: Owner, stand_in: str) -> list[object]:
    """A supplier's name stays with its books, and an invoice's title and file are tax records."""
    owner.suppliers.update(
        contact_email=stand_in, description="", address="", phone="", lat=None, lng=None
    )
    SupplierRequest.objects.filter(supplier__owner=owner).exclude(note="").update(note=ERASED)
    invoices = Invoice.objects.filter(supplier__owner=owner)
    invoices.update(email=stand_in)
    return [*owner.suppliers.values_list("id", flat=True), *invoices.values_list("id", flat=True)]


def _erase_mail(addresses: set[str]) -> None:
    mails = Mail.objects.alias(address=Lower("to")).filter(address__in=addresses)
    staff.erase_reasons(list(mails.filter(sent_at=None).values_list("id", flat=True)), ERASED)
    mails.delete()


def _erase_staff_log(owner: Owner, stand_in: str) -> None:
    """Who did what stays. A reason may quote what has been erased, so it goes."""
    if name := owner.display_name:
        LogEntry.objects.filter(object_id=str(owner.id)).update(
            change_message=Replace("change_message", Value(f"→ {name}"), Value(f"→ {ERASED}"))
        )
    staff.erase_reasons([owner.id], stand_in)
    staff.erase_reasons(list(owner.reviews.values_list("id", flat=True)))
    staff.erase_reasons(list(owner.feedback_set.values_list("id", flat=True)), ERASED)
