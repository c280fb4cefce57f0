import pytest

from tests.support.api import PASSWORD, refusal


def sign_in(client, email, password=PASSWORD, **request):
    form = {"username": email, "password": password, "next": "/admin/"}
    return client.post("/admin/login/", form, **request)


def test_staff_sign_in_with_their_email_in_any_case(client, staff):
    assert sign_in(client, staff.email.upper()).url == "/admin/"
    assert client.get("/admin/").status_code == 200


def test_an_owner_who_is_not_staff_is_told_the_same_as_a_guesser(client, market, staff):
    owners = sign_in(client, market.new_owner().email).context["form"].errors
    guessers = sign_in(client, staff.email, "wrong").context["form"].errors

    assert owners == guessers != {}
    assert client.get("/admin/").status_code == 302


@pytest.mark.parametrize("missing", ["email", "password"])
def test_a_missing_field_is_a_form_error(client, staff, missing):
    response = sign_in(client, **{"email": staff.email, missing: ""})

    assert len(response.context["form"].errors) == 1


def test_the_admin_and_the_api_share_ten_failures_a_minute(client, market, staff, settings):
    settings.TAVERN_RATE_LIMITS = True
    for _ in range(5):
        sign_in(client, staff.email, "wrong")
        market.post("/v1/auth/login", {"email": staff.email, "password": "wrong"})

    here = sign_in(client, staff.email)
    by_api = market.post("/v1/auth/login", {"email": staff.email, "password": PASSWORD})
    elsewhere = sign_in(client, staff.email, REMOTE_ADDR="192.0.2.7")

    assert "登录失败次数过多" in here.text
    assert refusal(by_api) == (429, "RATE_LIMITED")
    assert elsewhere.status_code == 302
