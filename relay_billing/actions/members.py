"""Inviting people to a supplier, and how their membership begins, changes and ends."""

import secrets
from datetime import datetime, timedelta
from uuid import UUID

from django.conf import settings
from django.db import transaction
from django.db.models import Q
from django.utils.translation import gettext as _

from relay_billing.actions.activity import Deed, record
from relay_billing.actions.locks import lock_supplier
from relay_billing.actions.suppliers import rotate_keys
from relay_billing.errors import InvitationNotFound, MemberNotFound
from relay_billing.models import Activity, Member, Supplier
from relay_billing.notices import member_kinds
from relay_billing.queries.members import get_member, is_for, members_of, open_invitations
from relay_billing.queries.suppliers import permissions_of
from relay_billing.vocabulary import SupplierStatus
from tavern.accounts import mailing
from tavern.accounts.actions.locks import lock_active_owner
from tavern.accounts.models import Owner
from tavern.accounts.rules import normal_email
from tavern.core.db.locks import lock_name, locked
from tavern.core.errors import InvalidBody, QuotaExceeded
from tavern.core.text import MAX_EMAIL, sha256
from tavern.notices.actions import notify
from tavern.notices.models import Notice

TOKEN_PREFIX = "inv_"
INVITATION_LIFE = timedelta(days=7)
MOST_MEMBERS = 50
# For one owner, over all its suppliers: even a draft can mail a stranger.
MAILS_IN_A_DAY = 60
MAILS_TO_ONE_IN_A_DAY = 5


@transaction.atomic
def invite(*, supplier_id: UUID, email: str, role: str, by: Owner, now: datetime) -> Member:
    """Mail a link, which ends any earlier one. Someone who has joined only gets the role."""
    lock_name(f"invitations:{by.id}")
    supplier, email = lock_supplier(supplier_id), normal_email(email)
    if email == normal_email(supplier.owner.email):
        message = _("This is your own address. As the owner you can already do everything.")
        raise InvalidBody.at("email", code="owner", message=message)
    if len(email) > MAX_EMAIL:  # lower case can be longer
        raise InvalidBody.at("email", code="max_length", message=_("This address is too long."))
    member = locked(members_of(supplier)).filter(email=email).first()
    if member and member.user_id:
        return change_role(supplier=supplier, member_id=member.id, role=role, by=by, now=now)
    if member is None and members_of(supplier).count() >= MOST_MEMBERS:
        message = _("A supplier can have %d members and invitations. Remove one first.")
        raise QuotaExceeded(message % MOST_MEMBERS)
    _require_mail_allowance(by, email, now)
    token = TOKEN_PREFIX + secrets.token_hex(20)
    member = member or Member(supplier=supplier, email=email, created_at=now)
    member.role, member.token_hash, member.expires_at = role, sha256(token), now + INVITATION_LIFE
    member.save()
    record(supplier, Deed.INVITED, by=by, now=now, member=member, detail=role)
    facts = {
        "supplier": supplier.name,
        "inviter": by.email,
        "role": member.get_role_display,
        "days": INVITATION_LIFE.days,
        "url": f"{settings.TAVERN_BASE_URL}/supplier/invitations/{token}",
    }
    if not mailing.send("mail/invitation.txt", facts, to=email):
        raise QuotaExceeded(_("This address cannot be sent more mail today. Try again later."))
    return member


def _require_mail_allowance(by: Owner, email: str, now: datetime) -> None:
    sent = Activity.objects.filter(
        supplier__owner=by, deed=Deed.INVITED, at__gt=now - timedelta(days=1)
    )
    if sent.count() >= MAILS_IN_A_DAY:
        message = _("You can send %d invitations in 24 hours. Try again later.")
        raise QuotaExceeded(message % MAILS_IN_A_DAY)
    if sent.filter(member__email=email).count() >= MAILS_TO_ONE_IN_A_DAY:
        message = _("You can send one address %d invitations in 24 hours. Try again later.")
        raise QuotaExceeded(message % MAILS_TO_ONE_IN_A_DAY)


@transaction.atomic
def accept_invitation(*, token: str, person: Owner, now: datetime) -> Member:
    lock_active_owner(person.id)
    member = locked(open_invitations(token, now)).first()
    if member is None or not is_for(member, person) or permissions_of(person, member.supplier):
        raise InvitationNotFound
    member.user, member.joined_at = person, now
    member.save()
    record(member.supplier, Deed.JOINED, by=person, now=now, detail=member.role)
    return member


@transaction.atomic
def change_role(
    *, supplier: Supplier, member_id: UUID, role: str, by: Owner, now: datetime
) -> Member:
    member = get_member(member_id, locked(members_of(supplier)))
    if member.role != role:
        member.role = role
        member.save()
        record(supplier, Deed.ROLE_CHANGED, by=by, now=now, member=member, detail=role)
        if member.user_id:
            _take_back_notices(member)
            kind, path = member_kinds.ROLE_CHANGED, f"/supplier/{supplier.id}/membership/"
            notify(member.user_id, kind, path=path, now=now, supplier=supplier.name)
    return member


@transaction.atomic
def remove_member(*, supplier: Supplier, member_id: UUID, by: Owner, now: datetime) -> None:
    """Or withdraw an invitation. A closed supplier allows it, as its orders can still be read."""
    member = get_member(member_id, locked(members_of(supplier)))
    _end(member, now)
    record(supplier, Deed.REMOVED, by=by, now=now, member=member)
    if member.user_id:
        kind = member_kinds.REMOVED
        notify(member.user_id, kind, path="/supplier/", now=now, supplier=supplier.name)


@transaction.atomic
def leave(*, supplier: Supplier, person: Owner, now: datetime) -> None:
    member = locked(members_of(supplier)).filter(user=person).first()
    if member is None:
        raise MemberNotFound
    _end(member, now)
    record(supplier, Deed.LEFT, by=person, now=now)


def end_memberships(person: Owner, now: datetime) -> None:
    """For the transaction that closes an account. Nobody is left to answer for its own members."""
    theirs = Q(user=person) | Q(email=normal_email(person.email))
    rows = Member.objects.filter(theirs | Q(supplier__in=person.suppliers.all()), ended_at=None)
    for member in locked(rows).order_by("id"):
        _end(member, now)
        if member.user_id == person.id:
            record(member.supplier, Deed.LEFT, by=person, now=now)


def follow_address(owner: Owner, now: datetime, **_signal: object) -> None:
    """A member is listed under its new address, so an invitation to that one has no more use."""
    joined = Member.objects.filter(user=owner, ended_at=None)
    invited = Member.objects.filter(email=owner.email, user=None, ended_at=None)
    invited.filter(supplier__in=joined.values("supplier")).update(ended_at=now)
    joined.update(email=owner.email)


def shut_others_out(owner: Owner, now: datetime, **_signal: object) -> None:
    """End the keys of the owner's suppliers, and their members and invitations."""
    for supplier in locked(owner.suppliers.all()).order_by("id"):
        if supplier.status != SupplierStatus.CLOSED:
            rotate_keys(supplier_id=supplier.id, by=owner)
        for member in members_of(supplier).order_by("id"):
            remove_member(supplier=supplier, member_id=member.id, by=owner, now=now)


def _end(member: Member, now: datetime) -> None:
    member.ended_at = now
    member.save()
    _take_back_notices(member)


def _take_back_notices(member: Member) -> None:
    """They may tell of what the person can no longer see, and their mail may be yet to go."""
    path = f"/supplier/{member.supplier_id}/"
    if member.user_id:
        Notice.objects.filter(owner_id=member.user_id, path__startswith=path).delete()
