import pytest
from django.contrib.auth.models import Group

from tests.admin.conftest import _keep_the_connection, browser_of
from tests.support.booking import relay

__all__ = ["_keep_the_connection", "browser_of", "relay"]


@pytest.fixture
def moderator(browser_of):
    browser = browser_of()
    browser.owner.groups.add(Group.objects.get(name="moderation"))
    browser.cookies["django_language"] = "en"
    return browser
