"""Another account of one person."""

from django.utils import timezone

from tavern.accounts.actions import emails
from tavern.accounts.models import Owner
from tests.support.api import PASSWORD, OwnerClient, answer, fresh_name


def twin_of(market, owner):
    """A verified owner whose address differs by a `+tag`."""
    email = owner.email.replace("@", f"+{fresh_name('tag')}@").lower()
    body = {"email": email, "password": PASSWORD, "displayName": "Twin"}
    answer(market.post("/v1/owners/register", body), 201)
    emails.verify(emails.present_address(Owner.objects.get(email=email)), now=timezone.now())
    return OwnerClient(market.http, email)
