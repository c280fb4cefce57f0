"""One language on a page, and a zone beside each time."""

import re

import pytest
from django.contrib.auth.models import Group
from django.urls import resolve

from tavern.accounts.models import Owner
from tests.admin.pages import every_page, fill_every_page, page_text, permission, url

pytestmark = pytest.mark.runs_once


def test_the_english_pages_hold_no_chinese_of_ours_and_name_each_times_zone(market, root):
    fill_every_page(market, root)
    finance = Group.objects.get(name="finance")
    change = {"name": "finance", "permissions": permission("view_order").id, "reason": "Less"}
    root.post(url(Group, "change", finance.id), change, follow=True)
    Owner.objects.update(display_name="")
    root.cookies["django_language"] = "en"
    one_of_each = {resolve(address).route: address for address in every_page()}

    texts = {
        address: re.sub("<[^>]*>", "", page_text(root, address))
        for route, address in one_of_each.items()
        if route.endswith(("change/", "history/")) or "object_id" not in route
    }

    assert {word for text in texts.values() for word in re.findall("[一-鿿]+", text)} == {"中文"}
    times = [zone for text in texts.values() for zone in re.findall(r"\d \d\d:[\d:]+(.{,8})", text)]
    assert set(times) == {" Beijing"}
