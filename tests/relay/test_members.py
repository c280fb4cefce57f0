import logging
import re

import pytest
from django.utils import timezone

from relay_billing.actions import members
from relay_billing.models import Activity, Member, Supplier
from relay_billing.queries.quality import measured_orders
from tavern.accounts.models import Owner
from tavern.closing.actions import close_account
from tavern.core.models import Mail
from tavern.core.server.logs import Formatter
from tavern.notices.models import Notice
from tests.pages.visitor import Visitor
from tests.support.api import PASSWORD, answer, error_paths, refusal
from tests.support.booking import COMPLETED, ROOT, SELECTED, action, completed_on, offers
from tests.support.books import race
from tests.support.members import accept, invite, join, link_mailed_to, remove

NO_INVITATION = (404, "INVITATION_NOT_FOUND")


@pytest.fixture
def shop(relay):
    return relay.new_supplier()


@pytest.fixture
def person(market):
    return market.new_owner()


def listed(shop):
    rows = answer(shop.owner.get(f"{shop.path}/members"))["members"]
    return [(row["email"], row["role"], row["status"]) for row in rows]


def told(person):
    notices = Notice.objects.filter(owner__email=person.email).order_by("created_at")
    return list(notices.values_list("kind", flat=True))


def close(person):
    close_account(owner=Owner.objects.get(email=person.email), now=timezone.now())


def test_a_link_works_once_and_only_for_its_address(shop, person, market):
    answer(invite(shop, f" {person.email.upper()}\u200b", "finance"), 201)
    link = link_mailed_to(person.email)
    assert listed(shop) == [(person.email, "finance", "invited")]

    assert refusal(accept(market.new_owner(), link)) == NO_INVITATION
    assert refusal(accept(shop.owner, link)) == NO_INVITATION
    assert answer(accept(person, link))["supplier_id"] == shop.id
    assert refusal(accept(person, link)) == NO_INVITATION

    assert listed(shop) == [(person.email, "finance", "active")]
    (joined,) = answer(person.get(f"{ROOT}/suppliers"))["suppliers"]
    assert (joined["id"], joined["role"], joined["endpoint_url"]) == (shop.id, "finance", "")
    assert told(shop.owner) == ["member_joined"]


def test_the_token_is_in_no_answer_row_or_log(shop, person):
    sent = invite(shop, person.email)
    link = link_mailed_to(person.email)
    secret = link.rpartition("_")[2]

    assert secret not in sent.text + str(Member.objects.values().get())
    assert secret not in Formatter().format(logging.makeLogRecord({"msg": link}))


def test_a_link_lasts_seven_days(shop, person, clock):
    invite(shop, person.email)
    link = link_mailed_to(person.email)

    clock.advance(days=7, seconds=-5)
    assert "Sign in to accept" in Visitor().open(link).text
    clock.advance(seconds=5)

    assert "no longer works" in Visitor().open(link).text


def test_a_second_invitation_replaces_the_first(shop, person, clock):
    first = answer(invite(shop, person.email, "manager"), 201)
    old_link = link_mailed_to(person.email)
    clock.advance(seconds=1)

    assert answer(invite(shop, person.email, "desk"), 201)["id"] == first["id"]

    assert refusal(accept(person, old_link)) == NO_INVITATION
    assert answer(accept(person, link_mailed_to(person.email)))["role"] == "desk"


def test_a_withdrawn_invitation_opens_nothing(shop, person):
    member_id = answer(invite(shop, person.email), 201)["id"]

    answer(remove(shop, member_id), 204)

    assert refusal(accept(person, link_mailed_to(person.email))) == NO_INVITATION
    assert refusal(remove(shop, member_id)) == (404, "MEMBER_NOT_FOUND")


def test_an_owner_cannot_remove_a_member_of_another_supplier(relay, shop):
    other = relay.new_supplier()

    assert refusal(remove(shop, join(other, "desk").member_id)) == (404, "MEMBER_NOT_FOUND")
    assert len(listed(other)) == 1


def test_a_closed_supplier_takes_nobody_but_lets_members_go(shop, person):
    member = join(shop, "finance")
    invite(shop, person.email)
    answer(shop.post("close"))

    assert refusal(accept(person, link_mailed_to(person.email))) == NO_INVITATION
    assert refusal(invite(shop, "late@example.org")) == (409, "WRONG_STATUS")
    answer(member.get(f"{shop.path}/ledger"))
    answer(remove(shop, member.member_id), 204)


def test_an_owner_is_not_its_own_member(shop):
    assert error_paths(invite(shop, shop.owner.email)) == [["email"]]
    assert error_paths(invite(shop, "a@example.org", "owner")) == [["role"]]


def test_members_and_mail_are_bounded(relay, shop, monkeypatch):
    monkeypatch.setattr(members, "MOST_MEMBERS", 2)
    monkeypatch.setattr(members, "MAILS_IN_A_DAY", 7)
    second = relay.new_supplier(owner=shop.owner)
    for _ in range(5):
        answer(remove(shop, answer(invite(shop, "a@example.org"), 201)["id"]), 204)
    assert "one address 5" in invite(second, "a@example.org").json()["message"]

    for name in "bc":
        answer(invite(shop, f"{name}@example.org"), 201)

    assert "2 members" in invite(shop, "d@example.org").json()["message"]
    assert "send 7 invitations" in invite(second, "d@example.org").json()["message"]
    assert Mail.objects.count() == 7


def test_a_lower_role_holds_at_once_and_loses_its_notices_of_money(shop):
    member, waiter = join(shop, "finance"), join(shop, "desk")
    shop.top_up(500)
    assert (told(member), told(waiter)) == (["topped_up"], [])
    mails = Mail.objects.count()

    assert answer(invite(shop, member.email, "desk"), 201)["status"] == "active"

    assert refusal(member.get(f"{shop.path}/balance")) == (403, "FORBIDDEN")
    assert (told(member), Mail.objects.count()) == (["member_role_changed"], mails)


def test_a_desks_orders_are_told_to_those_who_work_it_and_mailed_once(relay):
    shop = relay.new_supplier(action(mode="async"), channel="desk")
    people = {role: join(shop, role) for role in ("desk", "finance", "manager")}
    answer(shop.owner.patch(shop.path, {"contact_email": people["manager"].email}))

    shop.order(relay.new_buyer(people["desk"]), test=True)
    shop.answer_all(None)

    notices = Notice.objects.filter(path=f"/supplier/{shop.id}/desk/")
    assert {each.owner.email: bool(each.mail_due_at) for each in notices} == {
        shop.owner.email: True,
        people["desk"].email: True,
        people["manager"].email: False,
    }


def test_the_owner_hears_at_its_own_address_when_a_manager_redirects_things(shop):
    manager = join(shop, "manager")
    hook = "https://hooks.slack.com/services/T0/B0/owners-secret"
    answer(shop.owner.patch(shop.path, {"bot": {"kind": "slack", "url": hook}}))
    settings = Visitor(manager).open(f"/supplier/{shop.id}/settings/")
    assert "owners-secret" not in settings.html + manager.get(shop.path).text
    assert not settings.offers("Revoke the keys")
    assert not settings.offers("Close this supplier")

    changes = {"contact_email": manager.email, "endpoint_url": "https://mine.example/", "bot": None}
    answer(manager.patch(shop.path, changes))

    notices = Notice.objects.filter(owner__email=shop.owner.email, kind__contains="changed")
    assert sorted(notices.values_list("kind", "address")) == [
        (f"member_changed_{what}", "") for what in ("bot", "contact", "endpoint")
    ]
    said = Visitor(shop.owner).open(f"/supplier/{shop.id}/activity/").text
    assert re.search(f"Changed the contact email [^@]*{manager.email}", said)


def test_saving_what_was_there_is_no_deed(shop):
    answer(shop.owner.patch(shop.path, {"name": shop.fields["name"], "paused": False, "bot": None}))
    answer(shop.owner.patch(shop.path, {"paused": True}))

    assert list(Activity.objects.values_list("deed", flat=True)) == ["paused"]


def test_the_desk_role_is_shown_no_fee_balance_or_key(relay, guest):
    shop = relay.live_supplier(action(mode="proposals"), balance_cents=87_654)
    answer(shop.owner.patch(shop.path, {"max_held_per_user_cents": 76_543}))
    waiter, bookkeeper = join(shop, "desk"), join(shop, "finance")
    order = shop.order(guest, price_cents=41_100).answer(offers(a=25_900))
    answer(order.select("a"))
    order.answer(SELECTED)
    answer(order.report(completed_on("a")))
    answer(bookkeeper.post(f"{shop.path}/disputes", {"order_id": order.id, "reason": "多收"}), 201)
    answer(order.rule("refund", amount_cents=543, reason="退一部分"))
    shop.claw_back(300_000)
    kept_back = shop.order(guest)
    assert kept_back.status == "not_sent"

    def read_by(person):
        routes = ["", f"/{shop.id}", f"/{shop.id}/orders", f"/{shop.id}/orders/{order.id}"]
        office, visitor = f"/supplier/{shop.id}/orders/", Visitor(person)
        pages = ["/supplier/", "/console/notices/", office, f"{office}{order.id}/"]
        texts = [str(answer(person.get(f"{ROOT}/suppliers{route}"))) for route in routes]
        return " ".join(texts + [visitor.open(page).text for page in pages])

    secrets = ["fee_cents", "'rate_bp", "charged", "refund", "76543", "¥12.33", "¥7.77", "¥5.43"]
    secrets += ["多收", "退一部分", "Fee", "Balance", "credit", kept_back.id]
    waiters, bookkeepers = read_by(waiter), read_by(bookkeeper)
    assert [each for each in secrets if each not in bookkeepers] == []
    assert [each for each in secrets if each in waiters] == []
    assert "¥259.00" in waiters
    assert waiter.get(f"{shop.path}/orders/{kept_back.id}").status_code == 404


def test_a_timeline_names_who_acted_but_not_to_the_customer(relay, guest, staff):
    shop = relay.live_supplier()
    bookkeeper, order = join(shop, "finance"), shop.order(guest).answer(COMPLETED)

    answer(bookkeeper.post(f"{shop.path}/disputes", {"order_id": order.id, "reason": "多收"}), 201)

    named = [(each["type"], each["by"]["email"]) for each in order.billed["events"] if each["by"]]
    assert named == [("dispute_opened", bookkeeper.email)]
    for reader, page, is_named in [
        (shop.owner, f"/supplier/{shop.id}/orders/{order.id}/", True),
        (staff, f"/admin/relay_billing/order/{order.id}/change/", True),
        (staff, f"/admin/relay_billing/supplier/{shop.id}/change/", True),
        (guest.owner, f"/console/bookings/{order.id}/", False),
    ]:
        opened = Visitor(reader).open(page)
        assert (opened.status, bookkeeper.email in opened.html) == (200, is_named), page


def test_a_members_orders_stay_the_suppliers_own_after_their_removal(relay, clock):
    shop = relay.live_supplier()
    member = join(shop, "desk")
    agent = relay.new_buyer(member)
    inside = shop.order(agent).answer(COMPLETED)
    answer(shop.try_order(agent, test=True), 201)

    answer(remove(shop, member.member_id), 204)
    clock.advance(seconds=1)
    outside = shop.order(agent).answer(COMPLETED)

    measured = measured_orders(Supplier.objects.get(id=shop.id), timezone.now())
    assert [str(each.id) for each in measured] == [outside.id]
    assert refusal(agent.post(f"{inside.path}/review", {"rating": 5})) == (409, "NOT_REVIEWABLE")
    assert refusal(shop.try_order(agent, test=True)) == (403, "FORBIDDEN")
    answer(agent.post(f"{outside.path}/review", {"rating": 5}), 201)


def test_of_the_roles_only_a_manager_replies_to_a_review(relay, guest):
    shop = relay.live_supplier()
    order = shop.order(guest).answer(COMPLETED)
    review = answer(guest.post(f"{order.path}/review", {"rating": 2}), 201)

    path, body = f"/v1/reviews/{review['id']}/reply", {"body": "抱歉"}
    replies = [join(shop, role).post(path, body) for role in ("desk", "finance", "manager")]

    assert [each.status_code for each in replies] == [403, 403, 200]


def test_finance_cannot_withdraw_what_only_a_manager_can_ask(relay):
    shop = relay.live_supplier()
    answer(shop.staff_post("suspend", reason="投诉"))
    office = f"/supplier/{shop.id}/requests/"
    managers = Visitor(join(shop, "manager")).open(office).press("Ask to be resumed", note="已改")
    bookkeeper = Visitor(join(shop, "finance"))
    theirs = bookkeeper.open(office)
    assert not theirs.offers("Withdraw the request")

    refused = theirs.press("Send", form="withdraw", request_id=managers.holds("request_id"))

    assert "Your role at this supplier does not allow this" in refused.text
    assert "is withdrawn" in managers.press("Withdraw the request").text
    assert Activity.objects.filter(deed="withdrew").count() == 1


def test_closing_an_account_ends_its_memberships_and_its_suppliers(relay, shop, person):
    other = relay.new_supplier()
    join(shop, "manager", person)
    invite(other, person.email)
    stays = join(shop, "finance")

    close(person)

    assert (listed(shop), listed(other)) == ([(stays.email, "finance", "active")], [])
    answer(shop.post("close"))
    close(shop.owner)
    assert refusal(stays.get(f"{shop.path}/ledger")) == (404, "SUPPLIER_NOT_FOUND")


@pytest.mark.usefixtures("committed_db")
def test_invitations_and_acceptances_at_once_make_one_member(shop, person):
    race(*[lambda: answer(invite(shop, person.email), 201)] * 3)
    links = [re.search(r"/supplier/inv\S+", mail.body)[0] for mail in Mail.objects.all()]

    outcomes = race(*[lambda link=link: accept(person, link).status_code for link in links * 2])

    assert sorted(outcomes) == [200, 404, 404, 404, 404, 404]
    assert listed(shop) == [(person.email, "desk", "active")]


def test_someone_with_no_account_gets_from_the_mail_to_the_desk(relay):
    shop = relay.new_supplier(action(mode="async"), channel="desk")
    page = Visitor(shop.owner).open(f"/supplier/{shop.id}/members/")
    page.press("Send the invitation", email="Xiao.Li@example.org")
    visitor = Visitor()

    invitation = visitor.open(link_mailed_to("xiao.li@example.org"))
    sign_up = re.search(r'href="([^"]*)">Sign up to accept', invitation.html)[1]
    page = visitor.open(sign_up.replace("&amp;", "&"))
    page = page.press("Sign up", display_name="小李", password=PASSWORD)
    assert listed(shop) == [("xiao.li@example.org", "desk", "invited")]
    desk = page.press("Accept the invitation")

    assert desk.path == page.press("Accept the invitation").path == f"/supplier/{shop.id}/desk/"
    orders = visitor.open(f"/supplier/{shop.id}/orders/").html
    menu = re.findall(r">([^<>]+)</a>", orders.partition("side-links")[2].partition("</nav")[0])
    assert menu == ["Desk", "Orders", "Your role"]


def test_someone_signed_in_under_another_address_is_led_to_the_right_one(shop, person, market):
    invite(shop, person.email)

    page = Visitor(market.new_owner()).open(link_mailed_to(person.email))

    assert not page.offers("Accept the invitation")
    assert "Sign in to accept" in page.press("Sign out and go on").text


def test_the_pages_change_a_role_remove_and_leave(shop):
    member, office = join(shop, "desk"), f"/supplier/{shop.id}/"
    left_open = Visitor(shop.owner).open(f"{office}members/")

    left_open.press("Change to finance")
    assert Visitor(member).open(office).path == f"{office}balance/"
    left_open.press("Remove the member")

    assert Visitor(member).open(office).status == 404
    assert "no such member" in left_open.press("Change to manager").text
    gone = Visitor(join(shop, "desk")).open(f"{office}membership/").press("Leave", sure="on")
    assert (gone.path, listed(shop), told(shop.owner)[-1]) == ("/supplier/", [], "member_left")
