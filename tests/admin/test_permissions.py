import pytest
from django.contrib.auth.models import Group

from relay_billing.models import Supplier
from tavern.accounts.models import Agent, Owner
from tavern.marketplace.models import Dispute, Order
from tests.admin.pages import (
    MODELS,
    every_page,
    fill_every_page,
    page_text,
    permission,
    staff_log,
    url,
)
from tests.support.api import refusal
from tests.support.trading import buy

pytestmark = pytest.mark.runs_once


@pytest.fixture
def customer(buyer):
    return Owner.objects.get(email=buyer.owner.email)


def test_nobody_but_staff_gets_past_the_login(market, root, browser_of, client):
    fill_every_page(market, root)
    not_staff = browser_of("view_order", "rule_dispute", is_staff=False)

    for browser in (client, not_staff):
        landings = {browser.get(address).url.split("?")[0] for address in every_page()}
        assert landings == {"/admin/login/"}


def test_staff_without_permissions_see_only_an_empty_front_page(market, root, browser_of):
    fill_every_page(market, root)
    newcomer = browser_of()

    opened = [address for address in every_page() if newcomer.get(address).status_code != 403]

    assert opened == ["/admin/"]
    assert "你还没有可处理的待办" in page_text(newcomer, "/admin/")


def test_not_even_a_superuser_adds_edits_or_deletes_a_record(market, root):
    fill_every_page(market, root)

    allowed = [
        (model, page)
        for model in MODELS
        for pk in [model._default_manager.first().pk]
        for page, arguments in [("add", []), ("change", [pk]), ("delete", [pk])]
        if root.post(url(model, page, *arguments), {"post": "yes"}).status_code != 403
    ]

    assert set(allowed) == {(Group, "add"), (Group, "change"), (Owner, "add"), (Owner, "change")}


def test_the_lists_do_not_delete_either(root, customer):
    spare = Group.objects.create(name="spare")
    choice = {"action": "delete_selected", "_selected_action": spare.id, "post": "yes"}

    root.post(url(Group, "changelist"), choice)

    assert Group.objects.filter(id=spare.id).exists()


@pytest.mark.parametrize(
    ("model", "lookup"),
    [
        (Owner, "password__startswith"),
        (Agent, "key_hash__startswith"),
        (Agent, "owner__password__startswith"),
        (Supplier, "key_hash__startswith"),
        (Order, "commitment_salt__startswith"),
    ],
)
def test_a_list_cannot_be_filtered_by_a_secret(root, model, lookup):
    assert root.get(url(model, "changelist"), {lookup: "a"}).status_code == 400


def test_an_arbiter_reads_disputes_and_nothing_else(browser_of, buyer, seller):
    trade = buy(buyer, seller).dispute()
    arbiter = browser_of("rule_dispute")

    readable = [m for m in MODELS if arbiter.get(url(m, "changelist")).status_code == 200]

    assert readable == [Dispute]
    assert url(Dispute, "rule", trade.id) in page_text(arbiter, url(Dispute, "change", trade.id))


def test_a_reader_is_offered_no_action_and_can_take_none(browser_of, buyer, seller):
    trade = buy(buyer, seller).dispute()
    reader = browser_of("view_dispute", "change_dispute", "view_agent", "change_agent")
    form = {"resolution": "refunded", "reason": "Why not"}

    for model, action, pk in [(Dispute, "rule", trade.id), (Agent, "disable", buyer.id)]:
        assert url(model, action, pk) not in page_text(reader, url(model, "change", pk))
        assert reader.post(url(model, action, pk), form).status_code == 403
    assert trade.status == "disputed"


def test_support_staff_can_block_an_owner_but_grant_no_power(browser_of, buyer, customer):
    support = browser_of("change_owner")
    form = {
        "display_name": "店主",
        "reason": "Spam",
        "password": "chosen",
        "email": "mine@example.org",
        "is_staff": "on",
        "is_superuser": "on",
        "groups": Group.objects.get(name="finance").id,
        "user_permissions": permission("rule_dispute").id,
    }

    support.post(url(Owner, "change", customer.id), form)
    support.post(url(Owner, "block", customer.id), form)

    after = Owner.objects.get(id=customer.id)
    assert (after.is_active, after.is_staff, after.is_superuser) == (False, False, False)
    assert (after.email, after.password) == (customer.email, customer.password)
    assert (after.groups.count(), after.user_permissions.count()) == (0, 0)
    assert refusal(buyer.owner.get("/v1/feedback")) == (401, "UNAUTHORIZED")
    assert staff_log()[1:] == [(support.owner.email, "封禁这个用户。理由：Spam")]


def test_only_a_superuser_edits_staff_or_groups(browser_of, root):
    support = browser_of("change_owner", "change_group", "add_group")
    group = Group.objects.get(name="finance")
    pages = [url(Owner, "change", root.owner.id), url(Group, "change", group.id), url(Group, "add")]

    answers = [support.post(page, {"name": "x", "reason": "Mine"}).status_code for page in pages]

    assert answers == [403, 403, 403]


def test_a_superuser_appoints_staff_through_a_group_and_gives_reasons(root, customer):
    ruling = permission("rule_dispute")
    root.post(url(Group, "add"), {"name": "夜班", "permissions": ruling.id, "reason": "New"})
    form = {"display_name": "店主", "is_staff": "on"}
    form["groups"] = Group.objects.get(name="夜班").id

    without_reason = root.post(url(Owner, "change", customer.id), form)
    with_reason = root.post(url(Owner, "change", customer.id), form | {"reason": "Hired"})

    assert (without_reason.status_code, with_reason.status_code) == (200, 302)
    assert Owner.objects.get(id=customer.id, is_staff=True).has_perm("marketplace.rule_dispute")
    assert staff_log()[1:] == [(root.owner.email, "可进入后台 → 是; 组 → 夜班。理由：Hired")]


def test_a_superuser_cannot_lock_themselves_out(root):
    root.post(url(Owner, "change", root.owner.id), {"display_name": "掌柜", "reason": "Rename"})

    after = Owner.objects.get(id=root.owner.id)
    assert after.display_name == "掌柜"
    assert (after.is_active, after.is_staff, after.is_superuser) == (True, True, True)
