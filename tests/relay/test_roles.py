"""Who may use each of a supplier's routes and pages. One that has no line here fails."""

import json
import re
from contextlib import contextmanager
from types import SimpleNamespace
from typing import NamedTuple

import pytest
from django.db import transaction
from django.test import Client as Browser
from django.urls import get_resolver
from django.utils import timezone

from relay_billing.models import TopUp
from tavern.accounts.models import Owner
from tests.support import sitemap
from tests.support.api import answer
from tests.support.booking import COMPLETED, ROOT, action
from tests.support.members import invite, join, remove

pytestmark = pytest.mark.runs_once

OWNER = {"owner"}
MANAGERS = OWNER | {"manager"}
MONEY = MANAGERS | {"finance"}
COUNTER = MANAGERS | {"desk"}
ROLES = MONEY | COUNTER
KEY, STAFF = {"key"}, {"staff"}
OUTSIDERS = {"stranger", "invited", "removed", "staff"}


class Line(NamedTuple):
    """`sent` is the body or the form. Those who are `allowed` get one of `statuses`."""

    method: str
    path: str
    allowed: set
    sent: dict | None = None
    statuses: tuple = (200,)
    at_desk: bool = False


def read(path, allowed, *statuses, **options):
    return Line("GET", path, allowed, None, statuses or (200,), **options)


def write(method, path, allowed, status, /, **body):
    return Line(method, path, allowed, body, (status,))


def form(path, allowed, name="", **options):
    """It is sent empty, so it comes back with its errors unless it is only a button."""
    return Line("POST", path, allowed, {"form": name}, (200, 302), **options)


ROUTES = [
    read("", ROLES | KEY | STAFF),
    write("PATCH", "", MANAGERS, 200, name="新店名"),
    write("POST", "/submit", MANAGERS, 409),
    write("POST", "/rotate-keys", OWNER, 200),
    write("POST", "/close", OWNER, 200),
    read("/quality", MANAGERS | KEY | STAFF),
    read("/blocked-users", MANAGERS | KEY | STAFF),
    write("PUT", "/blocked-users/<user_ref>", MANAGERS, 200),
    write("DELETE", "/blocked-users/<user_ref>", MANAGERS, 204),
    write("POST", "/bot/test", MANAGERS, 409),
    read("/manifest", MANAGERS | KEY | STAFF),
    write("PUT", "/manifest", MANAGERS | KEY, 200, actions=[action()]),
    read("/acceptance", MANAGERS | KEY | STAFF),
    write("POST", "/acceptance", MANAGERS, 202),
    read("/calls", MANAGERS | KEY | STAFF),
    read("/orders", ROLES | KEY | STAFF),
    read("/orders/<order_id>", ROLES | KEY | STAFF),
    read("/balance", MONEY | KEY | STAFF),
    read("/ledger", MONEY | KEY | STAFF),
    read("/ledger.csv", MONEY | KEY | STAFF),
    read("/disputes", MONEY | KEY | STAFF),
    write("POST", "/disputes", MONEY, 409, order_id="<order_id>", reason="没到店"),
    write("POST", "/topups", MONEY, 409, amount_cents=10_000, channel="wechat"),
    read("/topups/<topup_id>", MONEY | KEY | STAFF),
    read("/invoices", MONEY | KEY | STAFF),
    write("POST", "/invoices", MONEY, 201, amount_cents=100, title="小馆", email="a@example.org"),
    read("/invoices/<invoice_id>/file", MONEY | KEY | STAFF, "INVOICE_NOT_FOUND"),
    read("/members", OWNER | KEY | STAFF),
    write("POST", "/members", OWNER, 201, email="new@example.org", role="manager"),
    write("DELETE", "/members/<member_id>", OWNER, 204),
    Line("POST", "/leave", ROLES, {}, (204, "MEMBER_NOT_FOUND")),
]

PAGES = [
    read("", ROLES, 200, 302),
    form("", MANAGERS, "pause"),
    read("desk/", COUNTER, at_desk=True),
    form("desk/", COUNTER, at_desk=True),
    read("desk/news/", COUNTER, at_desk=True),
    read("orders/", ROLES),
    read("orders/<order_id>/", ROLES),
    *(form("orders/<order_id>/", MANAGERS, name) for name in ("block", "reply", "cancel")),
    read("orders/<order_id>/dispute/", MONEY, 302),
    read("balance/", MONEY),
    read("balance/ledger.csv", MONEY),
    read("balance/statement.xlsx", MONEY),
    read("balance/topup/", MONEY),
    read("balance/topup/<topup_id>/", MONEY),
    read("balance/invoices/", MONEY),
    read("balance/invoices/<invoice_id>/", MONEY, 404),
    read("disputes/", MONEY),
    read("disputes/<dispute_id>/", MONEY),
    read("requests/", MONEY),
    form("requests/", MONEY, "question"),
    *(form("requests/", MANAGERS, name) for name in ("resumption", "relisting")),
    read("quality/", MANAGERS),
    read("reviews/", MANAGERS),
    read("shop/", MANAGERS),
    read("actions/", MANAGERS),
    read("actions/new/", MANAGERS),
    read("actions/<key>/edit/", MANAGERS, 200, 302),
    read("manifest/", MANAGERS),
    read("manifest/<version>/", MANAGERS),
    read("acceptance/", MANAGERS),
    read("test-orders/", MANAGERS),
    read("calls/", MANAGERS),
    read("activity/", MANAGERS),
    read("settings/", MANAGERS),
    read("settings/channel/", MANAGERS),
    *(form("settings/", OWNER, name) for name in ("rotate", "close")),
    read("settings/keys/", OWNER),
    read("members/", OWNER),
    form("members/", OWNER, "invite"),
    read("membership/", ROLES),
]


@pytest.fixture
def world(relay, guest):
    """A supplier with an endpoint and one with a desk, which have the same people."""
    shop = relay.live_supplier()
    desk = relay.new_supplier(action(mode="async"), owner=shop.owner, channel="desk")
    people = {name: relay.market.new_owner() for name in (*ROLES - OWNER, *OUTSIDERS - STAFF)}
    for each in (desk, shop):
        for role in ROLES - OWNER:
            join(each, role, people[role])
        answer(remove(each, join(each, "manager", people["removed"]).member_id), 204)
        invitation = answer(invite(each, people["invited"].email, "manager"), 201)
    order = shop.order(guest).answer(COMPLETED)
    invoice = shop.post("invoices", amount_cents=100, title="小馆", email="a@example.org")
    now = timezone.now()
    topup = TopUp.objects.create(
        supplier_id=shop.id, amount_cents=100, channel="wechat", created_at=now, expires_at=now
    )
    ids = {
        "order_id": order.id,
        "dispute_id": answer(order.dispute(), 201)["id"],
        "invoice_id": answer(invoice, 201)["id"],
        "topup_id": str(topup.id),
        "member_id": invitation["id"],
        "user_ref": "a" * 32,
        "version": "1",
        "key": "book",
    }
    return SimpleNamespace(
        shop=shop,
        desk=desk,
        people=people | {"owner": shop.owner, "staff": relay.staff},
        fill=lambda text: re.sub(r"<(\w+)>", lambda found: ids[found[1]], text),
    )


@contextmanager
def undone():
    with transaction.atomic():
        yield
        transaction.set_rollback(True)


def browser_of(person):
    browser = Browser()
    browser.force_login(Owner.objects.get(email=person.email))
    return browser


def address_of(world, line):
    return f"/supplier/{(world.desk if line.at_desk else world.shop).id}/{world.fill(line.path)}"


def test_every_route_and_page_has_a_line():
    under = f"{ROOT[1:]}/suppliers/<supplier_id>"
    routes = {
        (method.upper(), str(each.pattern).removeprefix(under))
        for each in get_resolver("relay_billing.api.urls").url_patterns
        if str(each.pattern).startswith(under)
        for method in each.callback.cls.routes
    }
    pages = {
        re.sub(r"<\w+:", "<", route.partition("supplier_id>/")[2])
        for route in sitemap.routes()
        if route.startswith("supplier/<")
    }

    assert {(line.method, line.path) for line in ROUTES} == routes
    assert {line.path for line in PAGES if line.method == "GET"} == pages


def test_each_route_serves_only_those_on_its_line(world):
    callers = world.people | {"key": world.shop.key, "another key": world.desk.key}
    wrong = []
    for line in ROUTES:
        path, body = world.fill(world.shop.path + line.path), world.fill(json.dumps(line.sent))
        for name, caller in callers.items():
            with undone():
                response = caller.request(line.method, path, json.loads(body))
            code = response.json()["error"] if response.status_code >= 400 else None
            if name in line.allowed:
                expected = line.statuses
            elif name in ROLES:
                expected = ("FORBIDDEN",)
            elif name in OUTSIDERS or line.allowed >= KEY:
                expected = ("SUPPLIER_NOT_FOUND",)
            else:
                expected = ("UNAUTHORIZED",)
            if response.status_code not in expected and code not in expected:
                wrong.append((line.method, line.path, name, response.status_code, code))

    assert wrong == []


def test_each_page_serves_only_those_on_its_line(world):
    wrong = []
    for name, person in world.people.items():
        browser = browser_of(person)
        for line in PAGES:
            send = browser.get if line.method == "GET" else browser.post
            with undone():
                status = send(address_of(world, line), line.sent).status_code
            refusal = 403 if name in ROLES else 404
            if status not in (line.statuses if name in line.allowed else (refusal,)):
                wrong.append((line.method, line.path, line.sent, name, status))

    assert wrong == []


@pytest.mark.parametrize("role", sorted(ROLES - OWNER))
def test_no_page_links_a_role_to_one_that_refuses_it(world, role):
    browser, links = browser_of(world.people[role]), set()
    for line in PAGES:
        if line.method == "GET" and role in line.allowed:
            html = browser.get(address_of(world, line)).getvalue().decode(errors="replace")
            links |= set(re.findall(r'href="(/supplier/[^"?#]*)', html))

    assert f"/supplier/{world.shop.id}/orders/" in links
    assert [link for link in links if browser.get(link).status_code >= 400] == []
