"""An owner's sessions and tokens."""

import jwt
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone
from django.utils.crypto import salted_hmac

from tavern.accounts.actions import sign_ins
from tavern.accounts.credentials import TOKEN_LIFE, owner_of_token
from tavern.accounts.models import Owner, SignIn
from tavern.accounts.tasks import prune_sign_ins
from tavern.core.text import sha256
from tests.pages.visitor import Visitor
from tests.support.api import PASSWORD, Client, OwnerClient, answer, refusal

PAGE = "/accounts/sessions/"


def listed(client):
    return answer(client.get("/v1/owner/sessions"))["sessions"]


def works(client):
    if isinstance(client, Visitor):
        return client.open(PAGE).path == PAGE
    return client.get("/v1/owner/agents").status_code == 200


def released_hash(owner):
    salt = "django.contrib.auth.models.AbstractBaseUser.get_session_auth_hash"
    password = Owner.objects.get(email=owner.email).password
    return salted_hmac(salt, password, algorithm="sha256").hexdigest()


def released_token(owner):
    claims = {"sub": str(Owner.objects.get(email=owner.email).id)}
    claims |= {"exp": timezone.now() + TOKEN_LIFE, "pwd": sha256(released_hash(owner))[:16]}
    key = salted_hmac("tavern.owner-token", "", algorithm="sha256").digest()
    return Client(owner.http, jwt.encode(claims, key, "HS256"))


def released_session(owner):
    visitor = Visitor()
    session = visitor.client.session
    session["_auth_user_id"] = str(Owner.objects.get(email=owner.email).id)
    session["_auth_user_backend"] = "django.contrib.auth.backends.ModelBackend"
    session["_auth_user_hash"] = released_hash(owner)
    session.save()
    return visitor


def test_the_list_holds_ones_own_and_marks_the_caller(market, stranger):
    owner = market.new_owner()
    Visitor(owner)
    login = {"email": owner.email, "password": PASSWORD}
    market.post("/v1/auth/login", login, headers={"User-Agent": "<b>" + "x" * 999})

    rows = listed(owner)

    assert [(row["kind"], row["current"]) for row in rows] == [
        ("token", False),
        ("session", False),
        ("token", True),
    ]
    assert (rows[0]["address"], len(rows[0]["userAgent"])) == ("127.0.0.1", 200)
    assert "&lt;b&gt;xxx" in Visitor(owner).open(PAGE).html


def test_one_is_ended_by_its_owner_alone(market, stranger):
    owner = market.new_owner()
    browser, token = Visitor(owner), OwnerClient(market.http, owner.email)
    paths = [f"/v1/owner/sessions/{row['id']}" for row in listed(owner)[:2]]

    assert refusal(stranger.owner.request("DELETE", paths[0])) == (404, "SESSION_NOT_FOUND")
    answer(owner.request("DELETE", paths[0]), 204)
    assert (works(token), works(browser)) == (False, True)
    answer(owner.request("DELETE", paths[1]), 204)
    assert (works(browser), works(owner)) == (False, True)


def test_the_page_ends_one_and_says_so_when_it_is_gone(market):
    owner = market.new_owner()
    visitor = Visitor(owner)
    page, left_open = visitor.open(PAGE), visitor.open(PAGE)

    assert "It has ended." in page.press("End it").text
    assert "may have ended already" in left_open.press("End it").text
    assert not works(owner)


def test_ending_the_others_reaches_those_of_the_release(buyer, stranger):
    owner = buyer.owner
    assert works(released_token(owner))
    assert works(released_session(owner))
    others = [released_token(owner), released_session(owner), Visitor(owner)]

    answer(owner.post("/v1/owner/sessions/end-others"), 204)

    assert [works(each) for each in others] == [False, False, False]
    assert [row["current"] for row in listed(owner)] == [True]
    assert works(stranger.owner)
    assert buyer.balance == 500


def test_a_session_of_the_release_is_listed_once_it_is_used_and_can_end_the_others(market):
    owner = market.new_owner()
    visitor, old = released_session(owner), released_token(owner)

    page = visitor.open(PAGE).press("End all the others")

    assert "This browser" in page.text
    assert not page.offers("End it")
    assert (works(visitor), works(owner), works(old)) == (True, False, False)


def test_signing_out_and_a_new_password_take_them_off_the_list(market):
    owner = market.new_owner()
    Visitor(owner).open(PAGE).press("Sign out")
    assert len(listed(owner)) == 1
    row = Owner.objects.get()
    row.set_password(PASSWORD)
    row.save()

    assert len(listed(OwnerClient(market.http, owner.email))) == 1


def test_a_session_that_changes_the_password_stays_on_the_list(market):
    owner = market.new_owner()
    typed = dict.fromkeys(["old_password", "new_password1", "new_password2"], PASSWORD)
    Visitor(owner).open("/accounts/password/").press("Set the password", **typed)

    rows = listed(OwnerClient(market.http, owner.email))

    assert [row["kind"] for row in rows] == ["token", "session"]


def test_checking_a_token_is_one_read(market):
    owner = market.new_owner()
    for token in (owner.token, released_token(owner).token):
        with CaptureQueriesContext(connection) as statements:
            assert owner_of_token(token).email == owner.email
        assert [each["sql"].split()[0] for each in statements] == ["SELECT"]


def test_rows_are_bounded_and_swept(market, monkeypatch, clock):
    monkeypatch.setattr(sign_ins, "MOST_OF_A_KIND", 2)
    oldest = market.new_owner()
    browser = Visitor(oldest)
    newer = [OwnerClient(market.http, oldest.email) for _ in range(2)]

    assert [works(each) for each in (oldest, browser, *newer)] == [False, True, True, True]
    clock.advance(days=8)
    prune_sign_ins()
    assert [row.kind for row in SignIn.objects.all()] == ["session"]
