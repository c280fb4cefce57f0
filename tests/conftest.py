import gc
import shutil
import signal
from datetime import timedelta

import httpx
import pytest
from django.core import signals
from django.core.handlers.wsgi import WSGIHandler
from django.db import close_old_connections, connection
from django.test.utils import setup_databases, teardown_databases
from django.utils import timezone, translation
from hypothesis import settings as hypothesis_settings

from tavern.accounts.actions import emails
from tavern.accounts.models import Owner
from tavern.core.models import Mail
from tavern.search.index import the_index
from tests.support.api import PASSWORD, Market, OwnerClient, fresh_name
from tests.support.books import audit_breaks, empty_the_database
from tests.support.contract import check_against_document
from tests.support.databases import postgres_template, sqlite_template

pytest_plugins = ["tests.support.sellers"]

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis_settings.load_profile("seeded")


def pytest_sessionstart():
    """A script's background job ignores SIGINT, and so would every program that the tests start."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_collection_finish():
    """What is loaded by now stays, so the collector need not walk it again and again."""
    gc.freeze()


@pytest.fixture(scope="session")
def django_db_setup(django_test_environment, django_db_modify_db_settings, django_db_blocker):
    """Each worker's database is a copy of a migrated one."""
    options, is_file = connection.settings_dict["TEST"], connection.vendor == "sqlite"
    if is_file:
        shutil.copy(sqlite_template(), options["NAME"])
    else:
        options["TEMPLATE"] = postgres_template()
    with django_db_blocker.unblock():
        databases = setup_databases(
            verbosity=0, interactive=False, keepdb=is_file, serialized_aliases=[]
        )
    yield
    with django_db_blocker.unblock():
        teardown_databases(databases, verbosity=0)


@pytest.fixture(autouse=True)
def _default_language():
    """Whatever an earlier test left active."""
    translation.deactivate()


@pytest.fixture
def committed_db(django_db_setup, django_db_blocker):
    """A database whose transactions really commit, for races. It is emptied afterwards."""
    with django_db_blocker.unblock():
        yield
        empty_the_database()


class VerifiedMarket(Market):
    """Its owners have followed their links, and that mail is gone from the outbox."""

    def new_owner(self):
        client = super().new_owner()
        owner = Owner.objects.get(email=client.email)
        emails.verify(emails.present_address(owner), now=owner.created_at)
        Mail.objects.filter(to=owner.email).delete()
        return client


@pytest.fixture
def market(request):
    """The API, in-process. Whatever the test does, the books must balance after it."""
    request.getfixturevalue("committed_db" if "committed_db" in request.fixturenames else "db")
    the_index.cache_clear()  # it would remember the rows of the last test
    # A request would otherwise close the connection that holds the test's transaction.
    for each in (signals.request_started, signals.request_finished):
        each.disconnect(close_old_connections)
    with httpx.Client(
        transport=httpx.WSGITransport(WSGIHandler()),
        base_url="http://localhost",
        event_hooks={"response": [check_against_document]},
    ) as http:
        yield VerifiedMarket(http)
    if "corrupts_the_books" not in request.keywords:
        assert audit_breaks() == []


@pytest.fixture
def buyer(market):
    return market.new_agent()


@pytest.fixture
def seller(market):
    return market.new_agent()


@pytest.fixture
def stranger(market):
    return market.new_agent()


@pytest.fixture
def staff(market):
    owner = Owner.objects.create_superuser(f"{fresh_name('staff')}@example.org", PASSWORD)
    return OwnerClient(market.http, owner.email)


class Clock:
    def __init__(self):
        self.now = timezone.now()

    def advance(self, **span):
        self.now += timedelta(**span)

    def read(self):
        self.advance(microseconds=1)  # rows made one after another keep their order
        return self.now


@pytest.fixture
def clock(monkeypatch):
    """The product's time, which all but stands still until the test moves it."""
    clock = Clock()
    monkeypatch.setattr(timezone, "now", clock.read)
    return clock
