import pytest
from django.test import Client

from tavern.accounts.models import Owner
from tests.admin.pages import permission
from tests.support.booking import relay

__all__ = ["relay"]


@pytest.fixture
def browser_of(market):
    """Sign in a new member of staff who has just the named permissions."""

    def sign_in(*codenames, **flags):
        owner = Owner.objects.get(email=market.new_owner().email)
        Owner.objects.filter(id=owner.id).update(**{"is_staff": True, **flags})
        owner.user_permissions.set(map(permission, codenames))
        browser = Client(headers={"host": "localhost"})
        browser.force_login(owner)
        browser.owner = owner
        return browser

    return sign_in


@pytest.fixture
def root(browser_of):
    return browser_of(is_superuser=True)


@pytest.fixture(autouse=True)
def _keep_the_connection(monkeypatch):
    """Django's client would switch back on the closing that the `market` fixture switches off."""
    monkeypatch.setattr("django.test.client.close_old_connections", lambda **_signal: None)
