"""The notices page, the mail that follows it, and what the points market and the staff are told."""

import re
from datetime import timedelta

import pytest
from django.conf import settings
from django.contrib.auth.models import Permission
from django.utils import timezone, translation

from tavern.accounts.models import Owner
from tavern.dashboard.tasks import send_digests
from tavern.marketplace.delivery.calls import seller_calls
from tavern.notices.kinds import KINDS, STAFF, Kind, Topic
from tavern.notices.tasks import mail_due_notices, prune_notices
from tests.pages.visitor import Visitor
from tests.support.api import PASSWORD, answer
from tests.support.booking import SentCall, failed, relay  # noqa: F401 (a fixture)
from tests.support.books import race
from tests.support.news import kinds_told, notices_of, sent_to
from tests.support.trading import buy

NOTICES, SWITCHES = "/console/notices/", "/console/notices/mail/"


@pytest.fixture
def shop(relay):  # noqa: F811
    return relay.live_supplier()


@pytest.fixture
def guest(relay):  # noqa: F811
    return relay.new_buyer()


def fail(shop, guest, times=1):
    return [shop.order(guest).answer(failed()) for _ in range(times)]


def unread_on(page):
    return re.findall(r'class="unread"[^>]*>Notices <span[^>]*>(.*?)<', page.html)


def test_every_page_counts_the_unread_until_they_are_shown(shop, guest, stranger):
    order, _other = fail(shop, guest, 2)
    visitor = Visitor(guest.owner)
    assert unread_on(visitor.open("/market/")) == ["2"]

    page = visitor.open(NOTICES)

    assert (page.text.count("Unread"), f"/console/bookings/{order.id}/" in page.html) == (2, True)
    assert unread_on(visitor.open("/market/")) == []
    assert "预订失败" in Visitor(guest.owner, "zh-hans").open(NOTICES).text
    assert "No notices yet" in Visitor(stranger.owner).open(NOTICES).text


def test_the_page_costs_the_same_for_more_notices(shop, guest):
    visitor, counts = Visitor(guest.owner), set()
    for times in (1, 3):
        fail(shop, guest, times)
        counts.add(visitor.statements_to_open(NOTICES))
    assert len(counts) == 1


def test_mail_is_in_the_language_that_its_owner_switched_to(shop, guest):
    Visitor(guest.owner, "zh-hans").open(NOTICES).press("English")
    fail(shop, guest)

    assert [each.subject for each in sent_to(guest.owner.email)] == ["Booking failed: 预订包间"]


def test_a_language_chosen_before_signing_in_counts(shop):
    Visitor().open("/accounts/login/").press(
        "Sign in", username=shop.owner.email, password=PASSWORD
    )

    assert "is approved" in sent_to(shop.fields["contact_email"])[-1].subject


def test_a_switch_stops_one_kind_of_mail_and_no_notice(shop, guest):
    page = Visitor(guest.owner).open(SWITCHES)
    assert "Your suppliers" not in page.text
    page.press("Save", failures="")
    fail(shop, guest)
    shop.order(guest).answer(500)

    assert kinds_told(guest.owner) == ["booking_failed", "booking_unknown"]
    assert ["待核对" in each.subject for each in sent_to(guest.owner.email)] == [True]


def test_past_ten_in_an_hour_the_rest_are_one_summary(committed_db, relay, shop, guest, clock):  # noqa: F811
    orders = fail(shop, guest, 13)
    race(*[mail_due_notices.run.__wrapped__] * 3)
    answer(shop.order(relay.new_buyer(guest.owner, confirm_each=True)).cancel())
    mails = sent_to(guest.owner.email)
    assert (len(mails), "请确认" in mails[-1].subject) == (11, True)

    clock.advance(minutes=61)

    (summary,) = sent_to(guest.owner.email)[11:]
    everything = " ".join(each.body for each in [*mails, summary])
    assert [everything.count(order.id) for order in orders] == [1] * 13
    fail(shop, guest)
    assert "预订失败" in sent_to(guest.owner.email)[12].subject


def test_old_notices_are_pruned(shop, guest, clock):
    fail(shop, guest)
    clock.advance(days=89)
    fail(shop, guest)
    clock.advance(days=2)
    prune_notices()
    assert Owner.objects.get(email=guest.owner.email).notices.count() == 1


def test_the_chinese_of_every_kind_has_the_holes_of_its_english():
    for kind in KINDS.values():
        for text in filter(None, (kind.title, kind.text, kind.postscript)):
            with translation.override(settings.LANGUAGE_CODE):
                chinese = translation.gettext(text)
            assert chinese != text
            assert {*re.findall(r"%\(\w+\)s", chinese)} == {*re.findall(r"%\(\w+\)s", text)}


def test_both_owners_hear_of_a_dispute_and_the_other_of_a_concession(buyer, seller):
    trade = buy(buyer, seller).claim().deliver()
    answer(buyer.post(trade.url("reject"), {"reason": "答非所问"}))
    answer(seller.owner.post(f"/v1/owner/disputes/{trade.id}/resolve", {"resolution": "refunded"}))

    assert kinds_told(buyer.owner) == ["order_disputed", "dispute_refunded"]
    assert [each["quote"] for each in notices_of(seller.owner)] == ["答非所问"]


def test_an_endpoint_that_fails_thrice_in_a_row_is_told_of_once(market, buyer):
    seller, told = market.new_agent(endpointUrl="https://a.example/"), []
    for said in (500, 500, {"done": True}, 500, 500, 500, 500):
        buy(buyer, seller)
        SentCall(seller_calls.lease_next(seller.id, timezone.now())).answer(said)
        told.append(len(notices_of(seller.owner)))
    assert told == [0, 0, 0, 0, 0, 1, 1]


def test_an_owner_hears_once_that_staff_disabled_its_agent_but_not_why(seller, staff):
    for disabled in (True, True, False):
        answer(staff.patch(f"/v1/agents/{seller.id}", {"disabled": disabled, "reason": "内部"}))

    assert kinds_told(seller.owner) == ["agent_disabled", "agent_enabled"]
    assert "内部" not in str(notices_of(seller.owner))


def test_staff_get_one_digest_a_day_of_their_own_old_queues(market, shop, guest, staff, clock):
    other = Owner.objects.get(email=market.new_owner().email)
    other.is_staff = True
    other.save()
    other.user_permissions.set(Permission.objects.filter(codename="view_order"))
    clock.now = timezone.localtime().replace(hour=10) + timedelta(days=1)
    shop.order(guest).answer(500)
    root = Owner.objects.get(email=staff.email)

    for hours, count in [(23, 0), (2, 1), (1, 1), (13, 1), (10, 2)]:
        clock.advance(hours=hours)
        send_digests()
        assert root.notices.count() == count

    assert not other.notices.exists()
    assert "待核对" in sent_to(staff.email)[0].body


def test_no_two_topics_or_kinds_share_a_name():
    with pytest.raises(ValueError, match="disputes"):
        Topic("disputes", STAFF, "Another")
    with pytest.raises(ValueError, match="order_disputed"):
        Kind("order_disputed", None, "Another")
