"""Signing in and leaving."""

from django.contrib.auth import authenticate
from django.db import transaction
from django.utils import timezone

from tavern.accounts import rules
from tavern.accounts.actions import sign_ins, two_factor
from tavern.accounts.errors import AccountBlocked, InvalidCredentials
from tavern.accounts.models import Agent, Owner
from tavern.accounts.signals import agents_stopped
from tavern.core.server.ratelimits import FAILED_LOGINS


def sign_in(*, email: str, password: str, address: str, code: str = "") -> Owner:
    """Check a password, and only then the code of an owner with two-factor on."""
    owner = check_password(email=email, password=password, address=address)
    two_factor.require_code(owner, code)
    return owner


def check_password(*, email: str, password: str, address: str) -> Owner:
    """The first factor alone. Failures are limited for each email and client address together."""
    guesser = f"{address} {rules.normal_email(email)}"
    FAILED_LOGINS.check(guesser)
    owner = authenticate(username=email, password=password)
    if not isinstance(owner, Owner):
        FAILED_LOGINS.count(guesser)
        named = Owner.objects.with_email(email)
        if named and named.is_blocked and named.check_password(password):
            raise AccountBlocked
        raise InvalidCredentials
    return owner


@transaction.atomic
def deactivate_owner(*, owner: Owner) -> None:
    """End the owner's sessions and tokens, and stop its agents."""
    Owner.objects.filter(id=owner.id).update(is_active=False)
    sign_ins.end_all(owner)
    owner.agents.update(disabled_by_owner=True)
    agent_ids = list(owner.agents.order_by("id").values_list("id", flat=True))
    agents_stopped.send(Agent, agent_ids=agent_ids, now=timezone.now())
