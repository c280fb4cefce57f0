"""What allauth's password pages rest on: the links that are mailed, and storing a new password."""

from datetime import datetime
from typing import Any

from django.conf import settings
from django.contrib.auth.tokens import PasswordResetTokenGenerator
from django.core import signing
from django.db import transaction
from django.urls import reverse
from limits import RateLimitItemPerHour

from tavern.accounts import mailing
from tavern.accounts.actions import agents, emails, sign_ins
from tavern.accounts.models import Owner
from tavern.accounts.signals import account_reclaimed
from tavern.core.db.locks import locked
from tavern.core.errors import Unauthorized
from tavern.core.server.ratelimits import RateLimit

RESETS_FROM_AN_ADDRESS = RateLimit("reset-from", RateLimitItemPerHour(20))
RESETS_FOR_AN_EMAIL = RateLimit("reset-for", RateLimitItemPerHour(3))


class ResetTokens(PasswordResetTokenGenerator):
    """Django's, but for a new owner that has not verified its address.

    Whoever made that account may be a stranger, who could spoil Django's token by signing in,
    and then use up the day's mails. So this one lasts the day, or until the address is verified,
    as using it does.
    """

    def make_token(self, user: Any) -> str:
        if user.unverified_under:
            return signing.dumps(0, salt=_salt(user))
        return super().make_token(user)

    def check_token(self, user: Any, token: str | None) -> bool:
        if not user.is_active:
            return False
        if not user.unverified_under:
            return super().check_token(user, token)
        try:
            signing.loads(token or "", salt=_salt(user), max_age=mailing.DAY)
        except signing.BadSignature:
            return False
        return True


def _salt(owner: Owner) -> str:
    return f"reset {owner.id} {owner.email}"


def reset_url(uid: str, token: str) -> str:
    return settings.TAVERN_BASE_URL + reverse("account_reset_password_from_key", args=[uid, token])


@transaction.atomic
def set_password(*, owner: Owner, hashed: str) -> None:
    """This ends every session and token, and any change of address that one of them began."""
    row = Owner.objects.filter(id=owner.id, is_active=True, sign_in_epoch=owner.sign_in_epoch)
    if not row.update(password=hashed):
        raise Unauthorized  # its session was ended while this request was on its way
    owner.password = hashed
    emails.cancel_change(owner)


@transaction.atomic
def reset_password(
    *,
    owner: Owner,
    token: str,
    hashed: str,
    now: datetime,
    accept_terms: bool = False,
    from_a_stranger: bool = False,
) -> bool:
    """Say whether the link still held. It was mailed, so using it also verifies the address."""
    owner = locked(Owner.objects.all()).get(id=owner.id)
    if not ResetTokens().check_token(owner, token):
        return False
    sign_ins.end_all(owner)
    set_password(owner=owner, hashed=hashed)
    if accept_terms:
        Owner.objects.filter(id=owner.id).update(terms_accepted_at=now)
    emails.verify(emails.present_address(owner), now=now)
    if from_a_stranger:
        _reclaim(owner, now)
    return True


def _reclaim(owner: Owner, now: datetime) -> None:
    """Only when asked: most who reset made the account themselves, and their agents are at work."""
    for agent in owner.agents.order_by("id"):
        agents.rotate_keys(agent_id=agent.id, owner=owner)
        agents.update_agent(agent_id=agent.id, by=owner, endpoint_url="")
    account_reclaimed.send(Owner, owner=owner, now=now)
