"""Two-factor sign-in: its doors, its codes, and getting back in."""

import re
from functools import partial
from urllib.parse import urlencode

import pytest
from allauth.mfa.models import Authenticator
from django.contrib.sessions.models import Session
from django.core.exceptions import PermissionDenied
from django.core.management import CommandError, call_command

from tavern.accounts.actions import two_factor
from tavern.accounts.credentials import issue_token
from tavern.accounts.errors import InvalidCode
from tavern.accounts.models import Owner
from tavern.core.db.slow_work import atomically
from tavern.core.errors import RateLimited
from tavern.core.models import Mail
from tavern.ops.reencryption import has_the_right_key, reseal
from tests.accounts.test_sign_ins import released_session, released_token, works
from tests.admin.pages import permission, staff_log
from tests.pages.visitor import Page, Visitor
from tests.support.api import PASSWORD, Client, Market, OwnerClient, answer, refusal
from tests.support.books import race
from tests.support.oauth import Assistant
from tests.support.two_factor import Phone, totp

ASKS, ASKS_AGAIN = "/accounts/2fa/authenticate/", "/accounts/2fa/reauthenticate/"
TURN_ON, TURN_OFF = "/accounts/2fa/totp/activate/", "/accounts/2fa/totp/deactivate/"
CODES = "/accounts/2fa/recovery-codes/"
NEEDED, LIMITED = (401, "MFA_REQUIRED"), (429, "RATE_LIMITED")


@pytest.fixture
def owner(market):
    return market.new_owner()


@pytest.fixture
def phone(owner, clock):
    return Phone(Visitor(owner), clock)


def log_in(owner, password=PASSWORD, headers=None, **more):
    body = {"email": owner.email, "password": password, **more}
    return Client(owner.http).post("/v1/auth/login", body, headers=headers)


def give_password(owner, at="/accounts/login/", visitor=None, password=PASSWORD):
    visitor = visitor or Visitor()
    visitor.open(at)
    typed = {"username": owner.email, "password": password}
    typed["csrfmiddlewaretoken"] = visitor.client.cookies["csrftoken"].value
    return Page(visitor, visitor.client.post(at, typed, follow=True))


def give_code(page, code):
    return page.press("Confirm the code", code=code)


def mails(owner, words):
    return list(Mail.objects.filter(to=owner.email, subject__contains=words))


def link_in(mail):
    return re.search(r"/accounts/\S+", mail.body)[0]


def row_of(owner):
    return Owner.objects.get(email=owner.email)


def test_no_door_opens_to_the_password_alone(staff, clock, settings):
    phone = Phone(inside := Visitor(staff), clock)

    assert refusal(log_in(staff)) == refusal(log_in(staff, code="")) == NEEDED
    consent = Assistant(staff.http).address()
    for door in ("/accounts/login/", "/admin/login/"):
        page = give_password(staff, door)
        assert page.path == ASKS
        assert not works(page.visitor)
        assert page.visitor.open(consent).path == "/accounts/login/"
        assert page.visitor.open("/admin/").path == "/admin/login/"
    assert not works(give_password(staff).press("Confirm the code", code=None).visitor)

    settings.ACCOUNT_REAUTHENTICATION_TIMEOUT = 0
    assert give_password(staff, "/accounts/reauthenticate/", inside).path == ASKS_AGAIN
    assert {inside.open(each).path for each in (TURN_OFF, CODES)} == {ASKS_AGAIN}

    new = dict.fromkeys(["new_password1", "new_password2"], PASSWORD)
    change, close = inside.open("/accounts/password/"), inside.open("/accounts/close/")
    assert inside.open("/admin/password_change/").path == change.path
    for code in ("", phone.wrong_code()):
        assert close.press("Close my account", password=PASSWORD, code=code).fault("code")
        assert change.press("Set the", old_password=PASSWORD, code=code, **new).fault("code")
    changed = change.press("Set the", old_password=PASSWORD, code=phone.code(), **new)
    assert "Your password is changed" in changed.text

    Visitor().open("/accounts/reset/").press("Send", email=staff.email)
    page = Visitor().open(link_in(*mails(staff, "Reset"))).press("Set the password", **new)
    assert "Your password is set" in page.text
    assert not works(page.visitor)
    assert refusal(log_in(staff)) == NEEDED

    careless = Visitor()
    with pytest.raises(PermissionDenied):  # as would any view that calls Django's `login`
        careless.client.force_login(row_of(staff))


def test_a_change_of_address_needs_a_code_and_its_link_signs_nobody_in(owner, phone, settings):
    page = phone.visitor.open("/accounts/email/")
    settings.ACCOUNT_REAUTHENTICATION_TIMEOUT = 0
    page = page.press("Change your email", email="new@example.org")
    assert page.path == ASKS_AGAIN
    settings.ACCOUNT_REAUTHENTICATION_TIMEOUT = 300
    give_code(page, phone.code())

    page = (
        Visitor().open(link_in(Mail.objects.get(to="new@example.org"))).press("This is my account")
    )
    owner.email = "new@example.org"

    assert not works(page.visitor)
    assert refusal(log_in(owner)) == NEEDED


def test_a_sign_up_sent_again_asks_for_the_code(market, clock):
    first, again = Visitor(), Visitor()
    typed = {"display_name": "Ann", "email": "ann@example.org", "password": PASSWORD}
    page = first.open("/accounts/signup/")
    again.client.cookies["csrftoken"] = first.client.cookies["csrftoken"].value
    page.press("Sign up", **typed)
    Owner.objects.update(is_staff=True)
    Phone(first, clock)
    page.visitor = again

    assert page.press("Sign up", **typed).path == ASKS


def test_a_code_opens_each_door_and_leads_on(staff, buyer, clock):
    phone = Phone(Visitor(staff), clock)
    doors = {"/accounts/login/?next=/market/": "/market/", "/admin/login/": "/admin/"}
    consent = urlencode({"next": Assistant(staff.http).address()})
    doors[f"/accounts/login/?{consent}"] = "/oauth/authorize"

    assert works(Client(staff.http, answer(log_in(staff, code=phone.code()))["token"]))
    for door, beyond in doors.items():
        assert give_code(give_password(staff, door), phone.code()).path == beyond
    over_another = give_password(staff, "/admin/login/", Visitor(buyer.owner))
    assert give_code(over_another, phone.recovery_codes[0]).path == "/admin/"


def test_a_wrong_password_tells_nothing_and_spends_nothing(owner, phone, stranger):
    code = phone.code()

    ours = [log_in(owner, "wrong", code=code) for _ in range(6)]

    assert {each.content for each in ours} == {log_in(stranger.owner, "wrong").content}
    assert log_in(owner, code=code).status_code == 200
    assert log_in(stranger.owner, code="123456").status_code == 200


def test_turning_it_on_ends_all_that_a_password_got(owner, clock):
    others = [owner, Visitor(owner), released_token(owner), released_session(owner)]
    signing_in = row_of(owner)

    phone = Phone(Visitor(owner), clock)
    request = phone.visitor.open("/").response.wsgi_request
    others.append(Client(owner.http, issue_token(signing_in, request, now=clock.now)))

    assert [works(each) for each in others] == [False] * 5
    assert works(phone.visitor)
    assert len(mails(owner, "sign-in is on")) == 1
    assert len(set(phone.recovery_codes)) == 10


def test_turning_it_on_takes_the_password_and_a_code_and_may_be_sent_twice(owner):
    visitor = Visitor(owner)
    page = visitor.open(TURN_ON).press("Go on", password=PASSWORD)
    (secret,) = page.copyable
    assert visitor.open(TURN_ON).copyable == [secret]
    assert secret not in str([each.get_decoded() for each in Session.objects.all()])

    assert "This code is wrong" in page.press("Turn it on", code="abc").fault("code")
    assert not row_of(owner).has_two_factor
    code = totp(secret)
    assert [page.press("Turn it on", code=code).status for _ in range(2)] == [200, 200]

    assert len(mails(owner, "sign-in is on")) == 1
    assert refusal(log_in(owner, code=code)) == NEEDED


def test_an_unverified_address_cannot_turn_it_on(market):
    page = Visitor(Market(market.http).new_owner()).open(TURN_ON)

    assert "once you have verified your email address" in page.text


def test_each_code_works_once_however_it_is_typed(owner, phone):
    wide = str.maketrans(
        "0123456789", "0123456789".translate({48 + n: 0xFF10 + n for n in range(10)})
    )
    for code in (phone.code(), phone.recovery_codes[3]):
        keyed = {"Idempotency-Key": "one"}
        typed = f" {code[:3]} {code[3:]}\u200b".translate(wide)
        assert log_in(owner, code=typed, headers=keyed).status_code == 200
        assert refusal(log_in(owner, code=code, headers=keyed)) == NEEDED
        assert "used already" in give_code(give_password(owner), code).fault("code")


@pytest.mark.parametrize(("steps", "status"), [(-2, 401), (-1, 200), (1, 200), (2, 401)])
def test_a_phones_clock_may_be_half_a_minute_out(owner, phone, clock, steps, status):
    clock.advance(minutes=5)

    assert log_in(owner, code=totp(phone.secret, steps)).status_code == status


def test_wrong_codes_are_counted_across_doors_and_the_owner_is_told(owner, phone, clock):
    for _ in range(2):
        assert refusal(log_in(owner, code=phone.wrong_code())) == NEEDED
        give_code(give_password(owner), phone.wrong_code())
    assert log_in(owner, code=phone.code()).status_code == 200
    give_code(phone.visitor.open(ASKS_AGAIN), phone.wrong_code())

    refused = log_in(owner, code=phone.recovery_codes[0])
    assert (refusal(refused), refused.headers["Retry-After"]) == (LIMITED, "270")
    assert "Try again in 4 minutes" in give_code(give_password(owner), phone.code()).fault("code")
    clock.advance(minutes=5)
    assert log_in(owner, code=phone.recovery_codes[0]).status_code == 200
    assert len(mails(owner, "wrong codes")) == 1


def test_a_patient_guesser_gets_twenty_a_day(owner, phone, clock):
    answers = []
    for _ in range(24):
        answers.append(refusal(log_in(owner, code=phone.wrong_code())))
        clock.advance(minutes=59)

    assert answers == [NEEDED] * 20 + [LIMITED] * 4


def test_a_guess_counts_though_its_keyed_write_is_rolled_back(owner, phone):
    guess = partial(two_factor.require_code, row_of(owner), phone.wrong_code())
    for error in [InvalidCode] * 5 + [RateLimited]:
        with pytest.raises(error):
            atomically(guess)


def test_codes_sent_at_once_work_once_and_guesses_are_counted(committed_db, owner, phone, clock):
    for code in (phone.code(), phone.recovery_codes[0]):
        answers = race(*[partial(log_in, owner, code=code)] * 3)
        assert sorted(each.status_code for each in answers) == [200, 401, 401]
    clock.advance(minutes=6)

    answers = race(*[partial(log_in, owner, code=phone.wrong_code())] * 8)

    assert sorted(each.status_code for each in answers) == [401] * 5 + [429] * 3


def test_new_recovery_codes_void_the_old(owner, phone):
    new = phone.visitor.open(CODES).press("Make new codes").copyable[0].split()

    assert refusal(log_in(owner, code=phone.recovery_codes[0])) == NEEDED
    assert log_in(owner, code=new[0]).status_code == 200
    assert "9 unused" in phone.visitor.open("/accounts/2fa/").text
    assert len(mails(owner, "recovery codes were replaced")) == 1


def test_turning_it_off_from_a_page_left_open_asks_for_a_code_first(owner, phone, settings):
    page = phone.visitor.open(TURN_OFF)
    settings.ACCOUNT_REAUTHENTICATION_TIMEOUT = 0
    asked = page.press("Turn it off")
    assert row_of(owner).has_two_factor
    settings.ACCOUNT_REAUTHENTICATION_TIMEOUT = 300

    assert "Two-factor sign-in is off." in give_code(asked, phone.code()).text

    assert page.press("Turn it off").status == 200
    assert log_in(owner).status_code == 200
    assert (len(mails(owner, "sign-in is off")), Authenticator.objects.count()) == (1, 0)


def test_one_recovery_code_is_enough_to_leave_a_lost_phone_behind(owner, phone):
    page = give_password(owner, f"/accounts/login/?next={TURN_OFF}")

    give_code(page, phone.recovery_codes[0]).press("Turn it off")

    assert log_in(owner).status_code == 200


def test_the_question_can_be_left_for_another_account(owner, phone, stranger):
    visitor = give_password(owner).press("Use another account").visitor

    assert visitor.open(ASKS).path == "/accounts/login/"
    assert works(give_password(stranger.owner, visitor=visitor).visitor)


def test_closing_with_a_code_leaves_no_secret(owner, phone):
    page = phone.visitor.open("/accounts/close/")

    closed = page.press("Close my account", password=PASSWORD, code=phone.code())

    assert "Your account is closed" in closed.text
    assert not Authenticator.objects.exists()


def test_secrets_are_encrypted_and_move_to_a_new_key(owner, phone, settings):
    assert phone.secret not in str(list(Authenticator.objects.values()))
    settings.SECRET_KEY, settings.SECRET_KEY_FALLBACKS = "n" * 50, [settings.SECRET_KEY]

    assert reseal(replace_unreadable=False)[1] == 0
    settings.SECRET_KEY_FALLBACKS = []

    for code in (phone.code(), phone.recovery_codes[0]):
        assert log_in(owner, code=code).status_code == 200


def test_after_a_lost_key_it_is_turned_off_only_when_asked(owner, phone, settings):
    settings.SECRET_KEY = "n" * 50

    assert not has_the_right_key()
    assert reseal(replace_unreadable=False)[1] >= 2
    assert refusal(log_in(owner)) == NEEDED
    reseal(replace_unreadable=True)

    assert log_in(owner).status_code == 200
    assert len(mails(owner, "staff have turned off")) == 1


def test_support_turns_it_off_for_an_owner_but_not_for_staff(market, owner, phone, staff, clock):
    helper = market.new_owner()
    Owner.objects.filter(email=helper.email).update(is_staff=True)
    row_of(helper).user_permissions.add(permission("change_owner"))
    support = Phone(Visitor(helper), clock).visitor
    Phone(Visitor(staff), clock)

    def form_for(whom):
        return support.open(f"/admin/accounts/owner/{row_of(whom).id}/turn-off-2fa/")

    assert form_for(owner).status == 403
    row_of(helper).user_permissions.add(permission("turn_off_two_factor"))
    assert "Only a superuser" in form_for(staff).press("Turn off", reason="asked").html
    assert "Turn off your own" in form_for(helper).press("Turn off", reason="asked").html
    form_for(owner).press("Turn off", reason="phoned us")

    assert [row_of(each).has_two_factor for each in (owner, staff, helper)] == [False, True, True]
    assert not works(phone.visitor)
    assert staff_log() == [(helper.email, "关闭两步验证。理由\uff1aphoned us")]
    assert "phoned us" in mails(owner, "staff have turned off")[0].body


def test_the_last_superuser_has_the_command_line(staff, clock):
    Phone(Visitor(staff), clock)

    call_command("turn-off-2fa", staff.email.upper(), reason="lost phone")

    assert works(OwnerClient(staff.http, staff.email))
    assert "lost phone" in staff_log()[0][1]
    for email, cause in [(staff.email, "does not have"), ("nobody@example.org", "No owner")]:
        with pytest.raises(CommandError, match=cause):
            call_command("turn-off-2fa", email, reason="again")


def test_staff_have_no_powers_until_they_turn_it_on(staff, buyer, clock, settings):
    settings.TAVERN_STAFF_MFA = True
    answer(buyer.owner.post("/v1/feedback", {"category": "bug", "content": "It broke"}), 201)
    visitor, stop = Visitor(staff), (f"/v1/agents/{buyer.id}", {"disabled": True})

    refused = staff.get("/v1/relay/admin/pricing")
    assert refusal(refused) == refusal(staff.patch(*stop)) == (403, "FORBIDDEN")
    assert "/accounts/2fa/" in refused.json()["message"]
    assert "It broke" not in staff.get("/v1/feedback").text
    for page in ("/admin/", "/admin/accounts/owner/", "/admin/auth/group/add/"):
        assert "staff have their powers only while" in visitor.open(page).text
    assert give_password(staff, "/admin/login/?next=/admin/").path == "/accounts/2fa/"

    phone = Phone(visitor, clock)
    staff.token = answer(log_in(staff, code=phone.code()))["token"]

    assert visitor.open("/admin/").path == "/admin/"
    assert staff.get("/v1/relay/admin/pricing").status_code == 200
    assert "It broke" in staff.get("/v1/feedback").text
    assert staff.patch(*stop).status_code == 200
