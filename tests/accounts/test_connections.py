"""OAuth for /mcp: what is granted, what is refused, and what ends a connection."""

import re
import socket
from html import unescape

import pytest
from allauth.idp.oidc.models import Client, Token
from django.test import Client as DjangoClient

from tavern.accounts.actions.owners import deactivate_owner
from tavern.accounts.models import Agent, Owner
from tavern.connections import rules
from tavern.connections.credentials import SCOPE_KEY, connection_of_token
from tavern.connections.models import Connection, SpentToken
from tavern.connections.tasks import prune_connections
from tavern.core.errors import Unauthorized
from tavern.core.server.ratelimits import AGENT_REQUESTS
from tavern.notices.models import Notice
from tests.support.api import answer, refusal
from tests.support.books import race
from tests.support.oauth import CALLBACK, Assistant, query_of, register, sign_in, submit

LIST = "/console/connections/"
INVALID_GRANT = (400, "invalid_grant")


@pytest.fixture
def assistant(market, buyer):
    sign_in(market.http, buyer.owner)
    return Assistant(market.http)


def works(tokens):
    try:
        return bool(connection_of_token(tokens["access_token"]))
    except Unauthorized:
        return False


def listed(http):
    return re.findall(r'name="connection_id" value="([^"]+)"', http.get(LIST).text)


def test_consent_gives_a_token_for_the_chosen_agent_and_the_owner_is_told_once(
    assistant, buyer, settings
):
    buyer.owner.new_agent()
    page = assistant.ask(scope="openid email", resource=f"{settings.TAVERN_BASE_URL}/mcp/")
    for words in ("Helper", "assistant.example", buyer.name, "Free points: 500", "¥200"):
        assert words in page.text

    sent_to = assistant.decide(page, buyer).headers["Location"]
    assistant.decide(page, buyer)  # a double click, whose code nobody redeems
    tokens = answer(assistant.refresh(answer(assistant.redeem(query_of(sent_to)["code"]))))

    assert sent_to.startswith(f"{CALLBACK}?")
    assert query_of(sent_to).items() >= {"state": "s-1", "iss": settings.TAVERN_BASE_URL}.items()
    assert (tokens["scope"], "id_token" in tokens) == ("mcp", False)
    opened = Connection.objects.get(id=connection_of_token(tokens["access_token"]))
    assert (str(opened.agent_id), listed(assistant.http)) == (buyer.id, [str(opened.id)])
    assert Notice.objects.filter(kind="new_connection").count() == 1


def test_the_owner_is_asked_each_time_and_may_say_no(assistant, buyer):
    assistant.connect(buyer)

    page = assistant.ask(prompt="none")
    said = query_of(assistant.decide(page, buyer, "cancel").headers["Location"])

    assert (said["error"], "code" in said) == ("access_denied", False)
    assert Connection.objects.count() == 1


def test_consent_needs_a_session_and_the_pages_own_form(assistant, buyer):
    page = assistant.ask()
    assert assistant.http.post(page.url, data={"action": "grant"}).status_code == 403
    del assistant.http.cookies["sessionid"]

    assert assistant.decide(page, buyer).headers["Location"].startswith("/accounts/login/?next=")
    assert not Token.objects.exists()


def test_only_ones_own_running_agent_can_be_chosen(assistant, buyer, stranger):
    page = assistant.ask()
    answer(buyer.owner.patch(f"/v1/agents/{buyer.id}", {"disabled": True}))

    for agent in (buyer, stranger):
        assert "Choose another" in assistant.decide(page, agent).text
    assert not Token.objects.exists()


def test_an_agent_made_on_the_page_is_then_chosen(assistant, buyer):
    def make(name):
        fields = {"form": "new_agent", "name": name, "species": "crab"}
        return submit(assistant.http, assistant.address(), **fields)

    assert "field-invalid" in make(buyer.name).text
    page = assistant.http.get(make("Made here").headers["Location"])

    assert f'value="{Agent.objects.get(name="Made here").id}" required checked' in page.text


@pytest.mark.runs_once
@pytest.mark.parametrize(
    "change",
    [
        {"client_id": "nobody"},
        {"client_id": "a\0"},
        {"redirect_uri": ""},
        {"redirect_uri": "https://other.example/callback"},
        {"redirect_uri": f"{CALLBACK}?next=elsewhere"},
        {"redirect_uri": "https://name@assistant.example/callback"},
        {"code_challenge": ""},
        {"code_challenge_method": "plain"},
        {"code_challenge_method": ""},
        {"response_type": "token"},
        {"response_type": "code id_token"},
        {"response_type": "none"},
        {"resource": "https://other.example/mcp"},
        {"resource": "http://127.0.0.1:8100/v1"},
    ],
    ids=str,
)
def test_a_faulty_request_gets_a_page_and_no_redirect(assistant, change):
    page = assistant.ask(**change)

    assert (page.status_code, "Nothing was granted" in page.text) == (400, True)


def test_the_owner_can_take_a_fault_back_to_the_assistant(assistant):
    link = re.search(rf'href="({CALLBACK}[^"]+)"', assistant.ask(code_challenge="").text)[1]

    assert query_of(unescape(link))["error"] == "invalid_request"


@pytest.mark.parametrize(
    ("change", "error"),
    [
        ({"code_verifier": "w" * 43}, "invalid_grant"),
        ({"code_verifier": "钥" * 43}, "invalid_grant"),
        ({"code_verifier": ""}, "invalid_request"),
        ({"redirect_uri": "https://assistant.example/other"}, "invalid_request"),
        ({"resource": "https://other.example/mcp"}, "invalid_target"),
        ({"resource": "https://[/mcp"}, "invalid_target"),
        ({"client_id": "a\0"}, "invalid_request"),
        ({"grant_type": "client_credentials"}, "unsupported_grant_type"),
        ({"grant_type": "password"}, "unsupported_grant_type"),
    ],
    ids=str,
)
def test_a_code_is_redeemed_only_as_it_was_asked_for(assistant, buyer, change, error):
    assert refusal(assistant.redeem(assistant.code(buyer), **change)) == (400, error)


def test_a_code_and_a_refresh_token_are_one_clients_and_lapse(assistant, buyer, clock):
    other, code, tokens = Assistant(assistant.http), assistant.code(buyer), assistant.connect(buyer)
    assert refusal(other.redeem(code)) == refusal(other.refresh(tokens)) == INVALID_GRANT

    clock.advance(hours=1)
    assert (refusal(assistant.redeem(code)), works(tokens)) == (INVALID_GRANT, False)
    tokens = answer(assistant.refresh(tokens))
    assert works(tokens)
    clock.advance(days=90)
    assert refusal(assistant.refresh(tokens)) == INVALID_GRANT


def test_a_reused_code_takes_back_what_it_gave(committed_db, assistant, buyer):
    code = assistant.code(buyer)
    tokens = answer(assistant.redeem(code))

    assert refusal(assistant.redeem(code)) == INVALID_GRANT
    assert (works(tokens), listed(assistant.http)) == (False, [])


def test_a_refresh_token_has_one_winner(committed_db, assistant, buyer):
    tokens = assistant.connect(buyer)

    tries = race(*[lambda: assistant.refresh(tokens)] * 4)

    (winner,) = (each.json() for each in tries if each.is_success)
    assert [refusal(each) for each in tries if each.is_error] == [INVALID_GRANT] * 3
    assert refusal(assistant.refresh(tokens)) == INVALID_GRANT
    assert works(answer(assistant.refresh(winner)))


def test_a_refresh_token_that_comes_back_later_ends_its_connection(assistant, buyer, clock):
    copied, other = assistant.connect(buyer), assistant.connect(buyer)
    newest = answer(assistant.refresh(answer(assistant.refresh(copied))))
    clock.advance(minutes=2)
    prune_connections()
    assert works(newest)

    assert refusal(assistant.refresh(copied)) == INVALID_GRANT

    assert (works(newest), refusal(assistant.refresh(newest))) == (False, INVALID_GRANT)
    assert works(answer(assistant.refresh(other)))
    clock.advance(days=31)
    prune_connections()
    assert not SpentToken.objects.exists()


def test_a_token_is_good_for_mcp_alone(assistant, buyer, settings):
    tokens = assistant.connect(buyer)
    bearer = {"Authorization": f"Bearer {tokens['access_token']}"}

    for path in ("/v1/me", "/v1/owner/sessions"):
        assert refusal(assistant.http.get(path, headers=bearer)) == (401, "UNAUTHORIZED")
    assert not works({"access_token": tokens["refresh_token"]})
    elsewhere = assistant.refresh(tokens, resource="https://other.example/mcp")
    assert (refusal(elsewhere), works(tokens)) == ((400, "invalid_target"), True)
    settings.TAVERN_BASE_URL = "https://copy.example"  # another site, with a copy of the database
    assert not works(tokens)


def stop_and_start(by, agent):
    for disabled in (True, False):
        answer(by.patch(f"/v1/agents/{agent.id}", {"disabled": disabled}))


def rotate(agent):
    answer(agent.owner.post(f"/v1/agents/{agent.id}/rotate-key", {"overlapSeconds": 600}))


def block_and_unblock(agent, staff):
    owner = Owner.objects.get(email=agent.owner.email)
    for step in ("block", "unblock"):
        answer(staff.post(f"/v1/admin/owners/{owner.id}/{step}", {"reason": "Spam"}))


ENDINGS = {
    "staff block the owner": block_and_unblock,
    "owner stops": lambda agent, _staff: stop_and_start(agent.owner, agent),
    "staff stop": lambda agent, staff: stop_and_start(staff, agent),
    "new key": lambda agent, _staff: rotate(agent),
    "owner leaves": lambda agent, _staff: deactivate_owner(
        owner=Owner.objects.get(email=agent.owner.email)
    ),
}


@pytest.mark.parametrize("ending", ENDINGS)
def test_an_ending_voids_tokens_and_unredeemed_codes(assistant, buyer, staff, ending):
    tokens, code = assistant.connect(buyer), assistant.code(buyer)

    ENDINGS[ending](buyer, staff)

    assert not works(tokens)
    assert refusal(assistant.refresh(tokens)) == refusal(assistant.redeem(code)) == INVALID_GRANT
    assert (Token.objects.count(), Connection.objects.count()) == (0, 0)


def test_a_refresh_that_races_a_new_key_gains_nothing(committed_db, assistant, buyer):
    for _ in range(5):
        old = assistant.connect(buyer)

        raced, _ = race(lambda old=old: assistant.refresh(old), lambda: rotate(buyer))

        tokens = raced.json() if raced.is_success else old
        assert (works(tokens), refusal(assistant.refresh(tokens))) == (False, INVALID_GRANT)


def test_tokens_that_outlive_their_connection_are_worthless(assistant, buyer):
    tokens = assistant.connect(buyer)

    Connection.objects.all().delete()

    assert (works(tokens), refusal(assistant.refresh(tokens))) == (False, INVALID_GRANT)


def test_only_its_owner_revokes_a_connection_and_only_that_one(assistant, buyer, stranger):
    kept, ended, http = assistant.connect(buyer), assistant.connect(buyer), assistant.http
    newest, oldest = listed(http)
    submit(http, LIST, connection_id=newest)
    del http.cookies["sessionid"]
    sign_in(http, stranger.owner)

    submit(http, LIST, connection_id=oldest)

    assert (works(kept), works(ended), listed(http)) == (True, False, [])
    assert refusal(assistant.refresh(ended)) == INVALID_GRANT


def test_a_client_may_give_its_connection_up(assistant, buyer):
    tokens = assistant.connect(buyer)
    given_up = {"client_id": assistant.id, "token": tokens["refresh_token"]}

    answer(assistant.http.post("/oauth/revoke", data=given_up))

    assert (works(tokens), listed(assistant.http)) == (False, [])


def test_a_new_password_ends_connections(assistant, buyer):
    tokens, owner = assistant.connect(buyer), Owner.objects.get(email=buyer.owner.email)

    owner.set_password("An0ther-horse")
    owner.save()

    assert (works(tokens), refusal(assistant.refresh(tokens))) == (False, INVALID_GRANT)


def test_ending_the_other_sessions_ends_connections_and_says_so(assistant, buyer):
    tokens = assistant.connect(buyer)
    assert "Assistants must connect again" in assistant.http.get("/accounts/sessions/").text

    answer(buyer.owner.post("/v1/owner/sessions/end-others"), 204)

    assert (works(tokens), refusal(assistant.refresh(tokens))) == (False, INVALID_GRANT)


def test_registration_gives_every_client_the_same_narrow_terms(market):
    asked = {
        "client_name": "My\u202e\0 \n helper",
        "redirect_uris": ["app://callback", CALLBACK],
        "token_endpoint_auth_method": "client_secret_post",
        "grant_types": ["authorization_code", "client_credentials"],
        "scope": "openid",
    }

    client = answer(register(market.http, **asked), 201)

    del client["client_id"], client["client_id_issued_at"]
    assert client == {
        "client_name": "My helper",
        "redirect_uris": [CALLBACK],
        "token_endpoint_auth_method": "none",
        "grant_types": ["authorization_code", "refresh_token"],
        "response_types": ["code"],
        "scope": "mcp",
    }


def test_registration_is_bounded(market, settings):
    http = market.http
    assert refusal(register(http, client_name="x" * 9000)) == (413, "invalid_request")
    assert refusal(register(http, redirect_uris=["app://a"])) == (400, "invalid_redirect_uri")
    for body in (b"", b"[]", b"\xff", b"[" * 4000, b'{"client_name": "\\ud800"}'):
        assert refusal(http.post("/oauth/register", content=body))[0] == 400
    settings.TAVERN_RATE_LIMITS = True

    assert [register(http).status_code for _ in range(21)] == [201] * 20 + [429]


def test_no_document_is_fetched_from_a_private_address(committed_db, assistant, settings):
    settings.TAVERN_ALLOW_PRIVATE_ENDPOINTS = False
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setblocking(False)

        page = assistant.ask(client_id=f"https://127.0.0.1:{listener.getsockname()[1]}/client")

        assert "could not be fetched" in page.text
        with pytest.raises(BlockingIOError):
            listener.accept()


def test_a_connection_spends_its_agents_allowance_of_requests(
    committed_db, assistant, buyer, settings
):
    scope = {SCOPE_KEY: connection_of_token(assistant.connect(buyer)["access_token"])}
    settings.TAVERN_RATE_LIMITS = True
    for _ in range(1199):
        AGENT_REQUESTS.hit(buyer.id)

    tools = [DjangoClient().get("/v1/me", **{"asgi.scope": scope}) for _ in range(2)]

    assert [each.status_code for each in (*tools, buyer.get("/v1/me"))] == [200, 429, 429]


def test_clients_that_nobody_used_are_swept_and_so_is_what_has_lapsed(assistant, buyer, clock):
    tokens = assistant.connect(buyer)
    Assistant(assistant.http).code(buyer)
    clock.advance(days=1, minutes=1)
    fresh = Assistant(assistant.http)
    Client.objects.filter(id=fresh.id).update(created_at=clock.now)

    prune_connections()

    assert {each.id for each in Client.objects.all()} == {assistant.id, fresh.id}
    assert works(answer(assistant.refresh(tokens)))
    clock.advance(days=91)
    prune_connections()
    assert (Client.objects.get().id, Token.objects.count()) == (assistant.id, 0)
    assert not Connection.objects.exists()


@pytest.mark.runs_once
@pytest.mark.parametrize(
    ("uri", "registered", "is_allowed"),
    [
        ("http://127.0.0.1:5000/cb", "http://127.0.0.1:6000/cb", True),
        ("http://[::1]:5000/cb", "http://[::1]/cb", True),
        ("http://localhost:5000/cb", "http://localhost/cb", True),
        ("http://localhost:5000/cb2", "http://localhost/cb", False),
        ("http://localhost:99999/cb", "http://localhost/cb", False),
        ("https://a.example:444/cb", "https://a.example/cb", False),
        ("https://a.example/cb?x=1", None, True),
        ("http://a.example/cb", None, False),
        ("http://localhost.a.example/cb", None, False),
        ("https://a.example/cb#x", None, False),
        ("https://a.example\\@b.example/", None, False),
        ("https://а.example/cb", None, False),
        ("https://a.example/cb\n", None, False),
        ("javascript://a.example/%0aalert(1)", None, False),
    ],
)
def test_a_redirect_address_is_https_or_loopback_and_matches(uri, registered, is_allowed):
    assert rules.is_registered(uri, [registered or uri]) is is_allowed
