"""Verifying and changing an address, who may sign up, and what an unverified address is sent."""

import json
import logging
import re

import pytest
from django.contrib.admin.models import LogEntry
from django.contrib.auth.tokens import default_token_generator
from django.db import connection
from django.utils import timezone
from django.utils.http import urlsafe_base64_encode

from relay_billing.models import Member, Supplier
from tavern.accounts import mailing
from tavern.accounts.models import Agent, Owner
from tavern.core.models import Mail
from tavern.core.server.logs import Formatter
from tavern.notices.mailing import mail_due_notices
from tavern.notices.models import Notice
from tavern.pages.accounts import forms
from tests.pages.test_accounts import NEW, TWICE, ask_for_reset, sign_in, sign_up
from tests.pages.visitor import Visitor
from tests.support.api import PASSWORD, Market, OwnerClient, answer, error_paths, refusal
from tests.support.booking import ROOT, Relay
from tests.support.trading import buy
from tests.support.two_factor import Phone

AGENT = {"name": "first", "species": "turtle"}
REGISTRATION = {"email": "new@example.org", "password": PASSWORD, "displayName": "掌柜"}
ELSEWHERE = "elsewhere@example.org"


@pytest.fixture
def newcomer(market):
    """An owner that has not followed its link."""
    return Market(market.http).new_owner()


def mails_to(email):
    return Mail.objects.filter(to=email).order_by("created_at")


def last_link(email):
    return re.search(r"http://127.0.0.1:8100(\S+)", mails_to(email).last().body)[1]


def is_verified(email):
    return Owner.objects.get(email=email).has_verified_email


def follow(link):
    return Visitor().open(link).press("This is my account")


def ask_to_change(owner, email=ELSEWHERE):
    page = Visitor(owner).open("/accounts/email/").press("Change your email", email=email)
    return page.press("Go on", password=PASSWORD)


def send_notice(email):
    return mailing.send("mail/notice.txt", {}, to=email)


def test_the_link_verifies_when_its_button_is_pressed_and_the_prompt_goes(market):
    visitor = Visitor()
    assert "at most 10 mails a day" in sign_up(visitor, "new@example.org").text
    assert mails_to("new@example.org").count() == 1

    page = visitor.open(last_link("new@example.org"))
    assert not is_verified("new@example.org")
    done = page.press("This is my account")

    assert is_verified("new@example.org")
    assert "new@example.org is verified." in done.text
    assert "at most 10 mails a day" not in done.text
    assert "no longer works" in page.press("This is my account").text


@pytest.mark.parametrize("whole", [False, True])
def test_the_api_takes_the_links_last_part_or_all_of_it_once(market, newcomer, whole):
    link = last_link(newcomer.email)
    body = {"key": f" http://127.0.0.1:8100{link}\n" if whole else link.split("/")[-2]}

    assert answer(market.post("/v1/auth/verify", body))["email"] == newcomer.email
    assert is_verified(newcomer.email)
    assert refusal(market.post("/v1/auth/verify", body)) == (400, "INVALID_VERIFICATION_KEY")


def test_a_wrong_or_old_key_verifies_nothing_and_a_new_one_can_be_had(market, newcomer, settings):
    link = last_link(newcomer.email)
    wrong = [market.post("/v1/auth/verify", {"key": key}) for key in (link[:-3], "钥:匙:x", "/")]
    settings.ACCOUNT_EMAIL_CONFIRMATION_EXPIRE_DAYS = -1
    wrong.append(market.post("/v1/auth/verify", {"key": link}))
    settings.ACCOUNT_EMAIL_CONFIRMATION_EXPIRE_DAYS = 3

    assert set(map(refusal, wrong)) == {(400, "INVALID_VERIFICATION_KEY")}
    answer(newcomer.post("/v1/auth/resend-verification"), 204)
    answer(market.post("/v1/auth/verify", {"key": last_link(newcomer.email)}))
    answer(newcomer.post("/v1/auth/resend-verification"), 204)
    assert mails_to(newcomer.email).count() == 2


def test_under_verified_only_those_who_registered_under_it_wait(market, newcomer, settings):
    settings.TAVERN_SIGNUP = "verified"
    late = Market(market.http).new_owner()
    shop = {"name": "店", "kind": "merchant", "contact_email": late.email, "channel": "desk"}
    page = Visitor(late).open("/console/agents/new/")

    assert refusal(late.post("/v1/agents", AGENT)) == (403, "EMAIL_NOT_VERIFIED")
    assert refusal(late.post(f"{ROOT}/suppliers", shop)) == (403, "EMAIL_NOT_VERIFIED")
    assert "Verify your email before" in page.text
    assert "Verify your email before" in page.visitor.open("/supplier/new/desk/").text
    assert newcomer.new_agent().balance == 500
    follow(last_link(late.email))
    assert late.new_agent().balance == 500


def test_an_owner_from_before_has_no_cap_or_refusal_and_can_verify(market, newcomer, settings):
    Owner.objects.update(unverified_under="")
    settings.TAVERN_SIGNUP = "verified"

    assert all(send_notice(newcomer.email) for _ in range(11))
    assert newcomer.new_agent().balance == 500
    Visitor(newcomer).open("/accounts/email/").press("Send me a link")
    follow(last_link(newcomer.email))
    assert is_verified(newcomer.email)


def test_under_closed_neither_door_registers(market, settings):
    left_open = Visitor().open("/accounts/signup/")
    settings.TAVERN_SIGNUP = "closed"

    page = left_open.press("Sign up", display_name="掌柜", email=ELSEWHERE, password=PASSWORD)

    assert (page.status, "By invitation only" in page.text) == (403, True)
    assert refusal(market.post("/v1/owners/register", REGISTRATION)) == (403, "SIGNUP_CLOSED")
    assert not Owner.objects.exists()


def test_staff_invite_once_and_the_link_lets_in(market, staff, buyer, settings):
    settings.TAVERN_SIGNUP, settings.TAVERN_TERMS_URL = "closed", "https://example.org/terms"
    form = Visitor(staff).open("/admin/accounts/owner/add/")
    typed = {"display_name": "掌柜", "reason": "A friend"}

    for _ in range(2):
        form.press("Invite an owner", email=" New@Example.org", **typed)
    again = form.visitor.open(form.path).press("Invite an owner", email=buyer.owner.email, **typed)
    page = Visitor().open(last_link("new@example.org"))

    assert mails_to("new@example.org").count() == 1
    assert "has an account already" in again.html
    assert "A friend" in LogEntry.objects.get().change_message
    assert page.press("Set the password", **TWICE).fault("accept_terms")
    page.press("Set the password", accept_terms="on", **TWICE)
    assert sign_in(Visitor(), "new@example.org", NEW).path == "/console/"
    assert is_verified("new@example.org")
    assert Owner.objects.get(email="new@example.org").terms_accepted_at


def test_staff_without_the_permission_cannot_invite(buyer):
    Owner.objects.update(is_staff=True)

    assert Visitor(buyer.owner).open("/admin/accounts/owner/add/").status == 403


def test_both_doors_ask_for_the_terms_where_there_are_any(market, settings):
    settings.TAVERN_PRIVACY_URL = "https://example.org/privacy"
    unticked = sign_up(Visitor(), ELSEWHERE)

    assert error_paths(market.post("/v1/owners/register", REGISTRATION)) == [["acceptTerms"]]
    assert unticked.fault("accept_terms")
    assert not Owner.objects.exists()
    answer(market.post("/v1/owners/register", REGISTRATION | {"acceptTerms": True}), 201)
    unticked.press("Sign up", password=PASSWORD, accept_terms="on")
    assert Owner.objects.exclude(terms_accepted_at=None).count() == 2


def test_ten_mails_a_day_keep_a_place_for_a_reset_and_lose_no_notice(newcomer, buyer, clock):
    assert [send_notice(newcomer.email) for _ in range(9)] == [True] * 8 + [False]
    buy(buyer, newcomer.new_agent()).dispute()
    notices = Notice.objects.filter(owner__email=newcomer.email)
    assert notices.exclude(mail_due_at=None).exists()
    mail_due_notices(now=timezone.now())
    for _ in range(2):
        assert "Check your mail" in ask_for_reset(Visitor(), newcomer.email).text

    assert mails_to(newcomer.email).count() == 10
    assert "/accounts/reset/" in last_link(newcomer.email)
    assert notices.exists()
    assert refusal(newcomer.post("/v1/auth/resend-verification"))[1] == "QUOTA_EXCEEDED"
    clock.advance(hours=25)
    assert send_notice(newcomer.email)


def test_a_request_to_confirm_goes_past_the_cap_and_an_invitation_is_refused(
    market, staff, newcomer
):
    relay = Relay(market, staff)
    shop = relay.live_supplier()
    assert not all(send_notice(newcomer.email) for _ in range(9))

    booking = shop.order(relay.new_buyer(newcomer, confirm_each=True))
    invited = shop.post("members", email=newcomer.email, role="desk")

    assert booking.id in last_link(newcomer.email)
    assert refusal(invited)[1] == "QUOTA_EXCEEDED"
    assert not Member.objects.exists()


def test_verifying_lifts_the_cap(newcomer):
    follow(last_link(newcomer.email))

    assert all(send_notice(newcomer.email) for _ in range(11))


def test_a_reset_takes_the_account_from_whoever_registered_the_address(newcomer):
    newcomer.new_agent()
    ask_for_reset(Visitor(), newcomer.email)
    reset = last_link(newcomer.email)
    ask_to_change(newcomer)
    squatter = Visitor(newcomer)  # signing in spoils no link

    done = Visitor().open(reset).press("Set the password", **TWICE)

    assert "still hold the keys" in done.text
    assert squatter.open("/console/").path == "/accounts/login/"
    assert refusal(newcomer.get("/v1/owner/agents")) == (401, "UNAUTHORIZED")
    assert "no longer works" in Visitor().open(last_link(ELSEWHERE)).text
    assert "no longer works" in Visitor().open(reset).text
    assert is_verified(newcomer.email)


@pytest.mark.parametrize(("tick", "status", "kept"), [(None, 200, 1), ("on", 401, 0)])
def test_a_reset_ends_keys_and_members_only_if_a_stranger_made_them(
    market, newcomer, tick, status, kept
):
    agent = newcomer.new_agent()
    Agent.objects.update(endpoint_url="https://stranger.example/orders")
    shop = {"name": "店", "kind": "merchant", "contact_email": ELSEWHERE, "channel": "desk"}
    made = answer(newcomer.post(f"{ROOT}/suppliers", shop), 201)
    members = f"{ROOT}/suppliers/{made['id']}/members"
    answer(newcomer.post(members, {"email": ELSEWHERE, "role": "desk"}), 201)
    key_hash = Supplier.objects.get().key_hash
    ask_for_reset(Visitor(), newcomer.email)

    page = Visitor().open(last_link(newcomer.email))
    assert "Someone else made this account" in page.text
    done = page.press("Set the password", from_a_stranger=tick, **TWICE)

    assert agent.get("/v1/me").status_code == status
    assert Agent.objects.exclude(endpoint_url="").count() == kept
    assert Supplier.objects.filter(key_hash=key_hash).count() == kept
    assert Member.objects.filter(ended_at=None).count() == kept
    assert done.text.count("still hold the keys") == kept


def test_a_change_of_password_on_its_way_does_not_undo_a_reset(newcomer, monkeypatch):
    ask_for_reset(Visitor(), newcomer.email)
    reset = Visitor().open(last_link(newcomer.email))
    change, check = Visitor(newcomer).open("/accounts/password/"), forms.require_password

    def overtaken(*args):
        check(*args)
        reset.press("Set the password", **TWICE)

    monkeypatch.setattr(forms, "require_password", overtaken)
    done = change.press("Set the", old_password=PASSWORD, **dict.fromkeys(TWICE, PASSWORD))

    assert Owner.objects.get().check_password(NEW)
    assert (done.path, "is changed" in done.text) == ("/accounts/login/", False)


def test_turning_on_two_factor_ends_a_change_of_address_that_a_password_began(buyer, clock):
    ask_to_change(buyer.owner)

    Phone(Visitor(buyer.owner), clock)

    assert "no longer works" in Visitor().open(last_link(ELSEWHERE)).text


def test_a_reset_link_of_the_release_works_and_hashes_outside_a_transaction(buyer, monkeypatch):
    owner, depths = Owner.objects.get(), []
    uid = urlsafe_base64_encode(str(owner.id).encode())
    link = f"/accounts/reset/{uid}/{default_token_generator.make_token(owner)}/"
    make_password = forms.make_password

    def watched(password):
        depths.append(len(connection.atomic_blocks))
        return make_password(password)

    monkeypatch.setattr(forms, "make_password", watched)
    Visitor().open(link).press("Set the password", **TWICE)

    assert sign_in(Visitor(), owner.email, NEW).path == "/console/"
    assert depths == [len(connection.atomic_blocks)]


def test_links_name_the_site_whatever_host_was_asked(buyer):
    visitor = Visitor()
    visitor.client.defaults["HTTP_HOST"] = "localhost:9999"

    ask_for_reset(visitor, buyer.owner.email)

    assert "localhost" not in mails_to(buyer.owner.email).get().body


def test_sign_in_does_not_lead_to_another_port_of_the_visitors_machine(buyer):
    at = "/accounts/login/?next=http://localhost/elsewhere"

    assert sign_in(Visitor(), buyer.owner.email, at=at).path == "/console/"


def test_an_address_changes_after_the_password_and_the_new_link(market, buyer):
    old = buyer.owner.email
    page = Visitor(buyer.owner).open("/accounts/email/")
    asking = page.press("Change your email", email=" Elsewhere@Example.org ")
    assert asking.press("Go on", password="wrong").fault("password")
    assert not Mail.objects.exists()

    assert f"It changes to {ELSEWHERE}" in asking.press("Go on", password=PASSWORD).text
    link = last_link(ELSEWHERE)
    page.press("Change your email", email=ELSEWHERE, action_primary="")
    ask_for_reset(Visitor(), ELSEWHERE)
    assert Owner.objects.get().email == old
    assert "/reset/" not in last_link(ELSEWHERE)
    follow(link)

    assert ELSEWHERE in mails_to(old).get().body
    assert "password is wrong" in sign_in(Visitor(), old).text
    assert answer(OwnerClient(market.http, ELSEWHERE).get("/v1/owner/agents"))
    assert is_verified(ELSEWHERE)


def test_a_mistyped_address_is_kept_until_the_right_one_is_verified(newcomer):
    ask_to_change(newcomer)
    assert Owner.objects.get().email == newcomer.email

    follow(last_link(ELSEWHERE))

    assert Owner.objects.values_list("email", "unverified_under").get() == (ELSEWHERE, "")


def test_a_change_that_was_cancelled_or_replaced_has_no_link(buyer):
    page = ask_to_change(buyer.owner).press("Change your email", email="other@example.org")
    page.press("Keep my present email")

    for email in (ELSEWHERE, "other@example.org"):
        assert "no longer works" in Visitor().open(last_link(email)).text


def test_an_address_that_is_taken_before_or_meanwhile_is_refused(market, buyer, seller):
    assert "has an account" in ask_to_change(buyer.owner, seller.owner.email).fault("email")
    ask_to_change(buyer.owner, "new@example.org")
    link = last_link("new@example.org")
    answer(market.post("/v1/owners/register", REGISTRATION), 201)

    assert "has an account already" in follow(link).text
    assert refusal(market.post("/v1/auth/verify", {"key": link})) == (409, "EMAIL_EXISTS")
    assert is_verified(buyer.owner.email)
    assert not mails_to(buyer.owner.email).exists()


def test_changes_cannot_flood_a_stranger_or_keep_it_from_registering(market, buyer):
    page = ask_to_change(buyer.owner, "new@example.org")
    for _ in range(8):
        page = page.press("Send the link again")

    assert "has had its mails for the day" in page.text
    answer(market.post("/v1/owners/register", REGISTRATION), 201)
    assert mails_to("new@example.org").count() == 9
    follow(last_link("new@example.org"))
    assert is_verified("new@example.org")


def test_a_membership_follows_its_members_address(market, staff, buyer):
    shop = Relay(market, staff).new_supplier()
    for email in (buyer.owner.email, ELSEWHERE):
        answer(shop.post("members", email=email, role="desk"), 201)
    Visitor(buyer.owner).open(last_link(buyer.owner.email)).press("Accept the invitation")

    ask_to_change(buyer.owner)
    follow(last_link(ELSEWHERE))

    member = Member.objects.get(ended_at=None)
    assert member.email == member.user.email == ELSEWHERE


def test_the_keys_in_links_are_kept_out_of_the_log(newcomer):
    verification = last_link(newcomer.email)
    ask_for_reset(Visitor(), newcomer.email)

    for link in (verification, last_link(newcomer.email)):
        line = json.loads(Formatter().format(logging.makeLogRecord({"msg": link})))
        assert link[-30:] not in str(line)
        assert "/accounts/" in str(line)
