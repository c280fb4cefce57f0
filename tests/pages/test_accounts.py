import re
from copy import deepcopy

import pytest

from ledger.models import Entry
from tavern.accounts.models import Owner
from tavern.core.models import Mail
from tests.pages.visitor import Visitor
from tests.support.api import PASSWORD, answer, fresh_name, refusal
from tests.support.booking import Relay
from tests.support.trading import buy

NEW = "An0ther-horse"
TWICE = {"new_password1": NEW, "new_password2": NEW}


@pytest.fixture
def limited(settings):
    """Rate limits on, and a visitor whose address no other test has counted against."""
    settings.TAVERN_RATE_LIMITS = True
    visitor = Visitor()
    visitor.client.defaults["REMOTE_ADDR"] = fresh_name("address")
    return visitor


def sign_in(visitor, email, password=PASSWORD, at="/accounts/login/"):
    return visitor.open(at).press("Sign in", username=email, password=password)


def sign_up(visitor, email, password=PASSWORD):
    page = visitor.open("/accounts/signup/")
    return page.press("Sign up", display_name="掌柜", email=email, password=password)


def ask_for_reset(visitor, email):
    return visitor.open("/accounts/reset/").press("Send the link", email=email)


def test_a_site_with_no_mail_server_does_not_say_that_a_link_is_on_its_way(market, settings):
    assert "on its way" in Visitor().open("/accounts/reset/sent/").text

    settings.EMAIL_BACKEND = "django.core.mail.backends.filebased.EmailBackend"

    assert "sends no mail" in Visitor().open("/accounts/reset/sent/").text


def test_an_account_made_on_the_page_works_in_the_api(market):
    page = sign_up(Visitor(), " Ada@Example.org ")

    assert page.path == "/console/"
    answer(market.post("/v1/auth/login", {"email": "ada@example.org", "password": PASSWORD}))


def test_sign_up_keeps_what_was_typed_and_names_each_fault(buyer):
    weak = sign_up(Visitor(), "new@example.org", "short")
    taken = sign_up(Visitor(), buyer.owner.email.upper())

    assert "at least 10 characters" in weak.fault("password")
    assert 'value="new@example.org"' in weak.html
    assert "has an account already" in taken.fault("email")
    assert Owner.objects.count() == 1


def test_the_twenty_first_sign_up_from_one_address_is_refused(buyer, limited):
    for _ in range(20):
        sign_up(limited, buyer.owner.email)

    assert "Too many attempts" in sign_up(limited, "new@example.org").text
    assert Owner.objects.count() == 1


def test_sign_in_leads_back_but_never_to_another_site(buyer):
    back = sign_in(Visitor(), buyer.owner.email, at=f"/console/grants/{buyer.id}/")
    away = sign_in(Visitor(), buyer.owner.email, at="/accounts/login/?next=//elsewhere.example/")

    assert (back.path, away.path) == (f"/console/grants/{buyer.id}/", "/console/")


def test_ten_wrong_passwords_hold_off_even_the_right_one(buyer, limited):
    for _ in range(10):
        assert "password is wrong" in sign_in(limited, buyer.owner.email, "wrong").text

    assert "Try again in 1 minute." in sign_in(limited, buyer.owner.email).text


def test_signing_out_ends_the_session(buyer):
    visitor = Visitor(buyer.owner)

    visitor.open("/console/").press("Sign out")

    assert visitor.open("/console/").path == "/accounts/login/"


def test_a_reset_link_works_once_and_ends_sessions_and_tokens(buyer):
    elsewhere = Visitor(buyer.owner)
    ask_for_reset(Visitor(), buyer.owner.email)
    link = re.search(r"http://127.0.0.1:8100(\S+)", Mail.objects.get(to=buyer.owner.email).body)[1]

    Visitor().open(link).press("Set the password", **TWICE)

    assert "no longer works" in Visitor().open(link).text
    assert elsewhere.open("/console/").path == "/accounts/login/"
    assert refusal(buyer.owner.get("/v1/owner/agents")) == (401, "UNAUTHORIZED")
    assert sign_in(Visitor(), buyer.owner.email, NEW).path == "/console/"
    assert buyer.balance == 500


def test_reset_answers_alike_for_known_and_unknown_emails_up_to_its_limit(buyer, limited):
    emails = buyer.owner.email, f"{fresh_name('nobody')}@example.org"

    known, unknown = ([ask_for_reset(limited, each).text for _ in range(4)] for each in emails)

    assert known == unknown
    assert ["Check your mail" in text for text in known] == [True, True, True, False]
    assert [mail.to for mail in Mail.objects.all()] == [buyer.owner.email] * 3


def test_a_reset_form_that_is_sent_again_mails_once_and_is_counted_once(buyer, limited):
    page = limited.open("/accounts/reset/")

    answers = [page.press("Send the link", email=buyer.owner.email) for _ in range(4)]

    assert {each.path for each in answers} == {"/accounts/reset/sent/"}
    assert Mail.objects.count() == 1


def test_changing_the_password_needs_the_old_one_and_keeps_only_this_session(buyer):
    here, elsewhere = Visitor(buyer.owner), Visitor(buyer.owner)
    page = here.open("/accounts/password/")

    wrong = page.press("Set the password", old_password="wrong", **TWICE)
    right = page.press("Set the password", old_password=PASSWORD, **TWICE)

    assert wrong.fault("old_password") == "This is not your password."
    assert right.path == "/accounts/"
    assert elsewhere.open("/console/").path == "/accounts/login/"
    assert refusal(buyer.owner.get("/v1/owner/agents")) == (401, "UNAUTHORIZED")


def test_closing_needs_the_password_stops_the_agents_and_keeps_the_books(market, buyer, seller):
    buy(buyer, seller).complete()
    entries, elsewhere = Entry.objects.count(), Visitor(seller.owner)
    page = Visitor(seller.owner).open("/accounts/close/")

    assert page.press("Close my account", password="wrong").fault("password")
    assert seller.balance == 538
    assert "Your account is closed" in page.press("Close my account", password=PASSWORD).text

    assert refusal(seller.get("/v1/me")) == (403, "AGENT_DISABLED")
    assert refusal(seller.owner.get("/v1/owner/agents")) == (401, "UNAUTHORIZED")
    assert elsewhere.open("/console/").path == "/accounts/login/"
    assert "password is wrong" in sign_in(Visitor(), seller.owner.email).text
    assert answer(market.get("/v1/listings")) == []
    assert Entry.objects.count() == entries


def test_closing_is_refused_until_every_supplier_is_closed(market, staff, buyer):
    page = Visitor(buyer.owner).open("/accounts/close/")
    shop = Relay(market, staff).new_supplier(owner=buyer.owner)

    refused = page.press("Close my account", password=PASSWORD)

    assert "Close each of your suppliers first." in refused.text
    assert shop.fields["name"] in refused.text
    assert buyer.balance == 500
    answer(shop.post("close"))
    assert page.press("Close my account", password=PASSWORD).path == "/"


def test_a_repeated_sign_up_that_missed_the_first_cookie_ends_signed_in(market):
    visitor = Visitor()
    form, before = visitor.open("/accounts/signup/"), deepcopy(visitor.client.cookies)
    typed = {"display_name": "掌柜", "email": "new@example.org", "password": PASSWORD}

    form.press("Sign up", **typed)
    visitor.client.cookies = before

    assert form.press("Sign up", **typed).path == "/console/"
    assert Owner.objects.count() == 1
