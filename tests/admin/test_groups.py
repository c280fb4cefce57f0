"""The ready groups, the names of permissions, and where each person's links lead."""

import re
from html import unescape
from urllib.parse import urljoin, urlsplit

import pytest
from django.contrib.auth.models import Group
from django.urls import resolve

from relay_billing.models import Order, Supplier
from tavern.core.admin.records import registered_pages
from tavern.core.staff import PERMISSION_WORDS, permission_key
from tavern.dashboard import groups
from tavern.dashboard.groups import READY_GROUPS, ship_groups
from tavern.dashboard.models import ReadyGroup
from tests.admin.pages import fill_every_page, page_text, permission, submit, url


def held(name):
    return set(map(permission_key, Group.objects.get(name=name).permissions.all()))


@pytest.fixture
def member_of(browser_of):
    def sign_in(name):
        browser = browser_of()
        browser.owner.groups.add(Group.objects.get(name=name))
        return browser

    return sign_in


def crawl(browser):
    """The status of one page of each kind that the links from the front page reach."""
    statuses, waiting = {}, ["/admin/"]
    for address in waiting:
        kind = resolve(urlsplit(address).path).route
        if kind not in statuses:
            response = browser.get(address, follow=True)
            statuses[kind] = response.status_code
            found = re.findall(r'<a [^>]*?href="([^"]+)"', response.text)
            links = (urljoin(address, unescape(each)) for each in found)
            waiting += [each for each in links if each.startswith("/admin/")]
    return statuses


def test_each_group_has_its_own_queues_and_only_finance_the_report(member_of):
    fronts = {name: member_of(name).get("/admin/").context for name in READY_GROUPS}

    queues = {name: {each["title"] for each in fronts[name]["queues"]} for name in fronts}

    assert queues == {
        "review": {
            "待审核的供给方",
            "待审核的清单",
            "待复核的供给方",
            "恢复接单申请",
            "恢复上架申请",
        },
        "finance": {"待核对的在线充值", "待入账的转账", "待答复的账务咨询", "待开具的发票"},
        "arbitration": {"待核对的订单", "待裁决的手续费争议", "待裁决的积分争议"},
        "moderation": {"举报", "恢复接单申请", "不能登录但未封禁的用户"},
    }
    assert [name for name in fronts if "finance" in fronts[name]] == ["finance"]
    assert {name: held(name) for name in READY_GROUPS} == READY_GROUPS


@pytest.mark.runs_once
def test_no_link_leads_anyone_to_a_refusal(market, root, member_of, browser_of):
    fill_every_page(market, root)
    people = {name: member_of(name) for name in READY_GROUPS}
    people |= {name: browser_of(name) for name in ("view_agent", "change_failedjob", "view_demand")}

    reached = {name: crawl(browser) for name, browser in people.items()}

    assert {name: set(each.values()) for name, each in reached.items()} == {
        name: {200} for name in people
    }
    assert "admin/relay_billing/supplier/<object_id>/top-up/" in reached["finance"]


def test_a_link_is_kept_for_those_who_may_follow_it(relay, root, member_of):
    shop = relay.live_supplier()
    page, orders = url(Supplier, "change", shop.id), f"{url(Order, 'changelist')}?supplier="

    for_finance = page_text(member_of("finance"), page)

    assert orders in page_text(member_of("review"), page)
    assert orders not in for_finance
    assert "供给方订单（无权限）" in for_finance
    assert shop.owner.email in for_finance


def test_what_one_did_is_not_linked_once_one_may_not_read_it(relay, browser_of):
    shop, staff = relay.live_supplier(), browser_of("suspend_supplier")
    submit(staff, url(Supplier, "suspend", shop.id))
    staff.owner.user_permissions.clear()

    front = page_text(staff, "/admin/")

    assert (shop.fields["name"] in front, shop.id in front) == (True, False)


def test_an_upgrade_leaves_an_operators_group_of_the_same_name_alone(db):
    ReadyGroup.objects.all().delete()
    Group.objects.all().delete()
    Group.objects.create(name="finance").permissions.add(permission("view_entry"))

    ship_groups()
    ship_groups()

    assert held("finance") == {"ledger.view_entry"}
    assert held("finance 2") == READY_GROUPS["finance"]
    assert Group.objects.count() == 5


def test_a_later_release_adds_to_a_group_only_if_nobody_has_changed_it(db, monkeypatch):
    Group.objects.get(name="finance").permissions.remove(permission("change_pricing"))
    Group.objects.filter(name="review").update(name="审核组")
    Group.objects.get(name="arbitration").delete()
    later = {name: each | {"core.view_mail"} for name, each in READY_GROUPS.items()}
    monkeypatch.setattr(groups, "READY_GROUPS", later)

    ship_groups()

    assert held("finance") == READY_GROUPS["finance"] - {"relay_billing.change_pricing"}
    assert held("审核组") == later["review"]
    assert Group.objects.count() == 3


def test_each_permission_that_opens_something_is_offered_by_a_name_of_its_own(root):
    opening = {"accounts.change_owner"}
    for pages in registered_pages():
        opening.add(f"{pages.opts.app_label}.view_{pages.opts.model_name}")
        opening.update(form.permission for form in getattr(pages, "staff_forms", ()))

    form = root.get(url(Group, "add")).context["adminform"].form

    labels = {label for _, label in form.fields["permissions"].choices}
    assert (PERMISSION_WORDS.keys(), len(labels)) == (opening, len(opening))
    assert "财务：查看月度财务报表和全部流水" in labels
