"""An assistant that connects by OAuth, and the owner's browser, both as plain HTTP."""

import re
from base64 import urlsafe_b64encode
from hashlib import sha256
from html import unescape
from urllib.parse import parse_qsl, urlencode, urlsplit

from tests.support.api import PASSWORD, answer

CALLBACK = "https://assistant.example/callback"
VERIFIER = "v" * 43
CHALLENGE = urlsafe_b64encode(sha256(VERIFIER.encode()).digest()).decode().rstrip("=")


def sign_in(http, owner):
    http.cookies.set("django_language", "en")
    http.get("/accounts/login/")
    assert submit(http, "/accounts/login/", username=owner.email, password=PASSWORD).is_redirect


def submit(http, address, **fields):
    return http.post(address, data={"csrfmiddlewaretoken": http.cookies["csrftoken"], **fields})


def query_of(address):
    return dict(parse_qsl(urlsplit(address).query))


def register(http, **metadata):
    usual = {"client_name": "Helper", "redirect_uris": [CALLBACK]}
    return http.post("/oauth/register", json=usual | metadata)


class Assistant:
    """`http` must be signed in before it is asked for consent."""

    def __init__(self, http, client_id=None, **metadata):
        self.http = http
        self.id = client_id or answer(register(http, **metadata), 201)["client_id"]

    def address(self, **changes):
        asked = {
            "client_id": self.id,
            "redirect_uri": CALLBACK,
            "response_type": "code",
            "state": "s-1",
            "code_challenge": CHALLENGE,
            "code_challenge_method": "S256",
        }
        return f"/oauth/authorize?{urlencode(asked | changes)}"

    def ask(self, **changes):
        return self.http.get(self.address(**changes))

    def decide(self, page, agent, action="grant"):
        signed = unescape(re.search(r'name="request" value="([^"]+)"', page.text)[1])
        return submit(
            self.http, page.url, request=signed, scopes="mcp", agent=agent.id, action=action
        )

    def code(self, agent, **changes):
        return query_of(self.decide(self.ask(**changes), agent).headers["Location"])["code"]

    def redeem(self, code, **changes):
        usual = {"code": code, "code_verifier": VERIFIER, "redirect_uri": CALLBACK}
        return self._token(usual | {"grant_type": "authorization_code"} | changes)

    def refresh(self, tokens, **changes):
        usual = {"grant_type": "refresh_token", "refresh_token": tokens["refresh_token"]}
        return self._token(usual | changes)

    def connect(self, agent):
        return answer(self.redeem(self.code(agent)))

    def _token(self, fields):
        return self.http.post("/oauth/token", data={"client_id": self.id} | fields)
