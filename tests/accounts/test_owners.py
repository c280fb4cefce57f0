from base64 import urlsafe_b64encode
from datetime import timedelta

import jwt
import pytest
from django.http import HttpRequest
from django.utils import timezone

from tavern.accounts.credentials import issue_token
from tavern.accounts.models import Owner
from tests.support.api import PASSWORD, Client, answer, error_paths, refusal


def register(market, **fields):
    body = {"email": "ann@example.org", "password": PASSWORD, "displayName": "店主"}
    return market.post("/v1/owners/register", body | fields)


def log_in(market, email="ann@example.org", password=PASSWORD):
    return market.post("/v1/auth/login", {"email": email, "password": password})


def test_an_email_is_the_same_in_any_case_and_spacing(market):
    answer(register(market, email=" Ann@Example.org "), 201)

    assert refusal(register(market, email="ANN@example.org")) == (409, "EMAIL_EXISTS")
    assert answer(log_in(market, " aNN@example.ORG"))["token"]


@pytest.mark.parametrize(
    "email",
    ["ann", "a@b@example.org", "a" * 250 + "@example.org", "a" * 200 + "@" + "İ" * 40 + ".org"],
    ids=["no domain", "two domains", "too long", "too long in lower case"],
)
def test_a_bad_email_is_refused(market, email):
    assert {field for [field] in error_paths(register(market, email=email))} == {"email"}


@pytest.mark.parametrize(
    ("password", "status"),
    [
        ("abcdefgH1", 400),
        ("abcdefghijK", 400),
        ("12345678-9", 400),
        ("abcdefghI1", 201),
        ("abcdefgh1 ", 201),
        ("ABCDEFGH密1", 201),
    ],
)
def test_a_password_needs_ten_characters_of_three_kinds(market, password, status):
    assert register(market, password=password).status_code == status


def test_a_wrong_password_and_an_unknown_email_look_alike(market):
    register(market)

    wrong, unknown = log_in(market, password="Wr0ng-horse"), log_in(market, "bob@example.org")

    assert refusal(wrong) == (401, "INVALID_CREDENTIALS")
    assert wrong.content == unknown.content


@pytest.mark.parametrize(("age_minutes", "status"), [(7 * 1440 - 1, 200), (7 * 1440, 401)])
def test_a_token_lasts_seven_days(market, age_minutes, status):
    register(market)
    issued_at = timezone.now() - timedelta(minutes=age_minutes)
    token = issue_token(Owner.objects.get(), HttpRequest(), now=issued_at)

    assert Client(market.http, token).get("/v1/owner/agents").status_code == status


@pytest.mark.parametrize(
    "change",
    [lambda row: row.set_password("An0ther-horse"), lambda row: setattr(row, "is_active", False)],
    ids=["new password", "deactivated"],
)
def test_a_token_ends_with_its_password_or_its_owner(market, change):
    owner, row = market.new_owner(), Owner.objects.get()
    change(row)
    row.save()

    assert refusal(owner.get("/v1/owner/agents")) == (401, "UNAUTHORIZED")
    assert refusal(log_in(market, owner.email)) == (401, "INVALID_CREDENTIALS")


@pytest.mark.parametrize(("key", "algorithm"), [(None, "none"), ("k" * 32, "HS256")])
def test_a_token_signed_elsewhere_is_refused(market, key, algorithm):
    claims = jwt.decode(market.new_owner().token, options={"verify_signature": False})
    forged = Client(market.http, jwt.encode(claims, key, algorithm))

    assert refusal(forged.get("/v1/owner/agents")) == (401, "UNAUTHORIZED")


@pytest.mark.parametrize(
    "header",
    ['{"alg":[]}', '{"alg":"HS256","crit":1}', '{"alg":"HS256","kid":1}', '{"a":' + "[" * 20_000],
    ids=["alg", "crit", "kid", "deep"],
)
def test_a_malformed_token_is_refused(market, header):
    token = urlsafe_b64encode(header.encode()).decode().rstrip("=") + ".e30.AAAA"

    assert refusal(Client(market.http, token).get("/v1/owner/agents")) == (401, "UNAUTHORIZED")
