# mypy: warn-return-any=false
"""Owners, their agents, disputes and notices, and feedback."""

from tavern.client.session import AGENT, OWNER, PUBLIC, Resource, given, only_if, path
from tavern.client.shapes import points


class Owners(Resource):
    def register(
        self, *, email: str, password: str, display_name: str, accept_terms: bool | None = None
    ) -> points.Registered:
        body = given(
            email=email, password=password, displayName=display_name, acceptTerms=accept_terms
        )
        return self._api.post("/v1/owners/register", PUBLIC, body)

    def verify(self, key: str) -> points.Verified:
        """`key` is the link that was mailed, or its last part."""
        return self._api.post("/v1/auth/verify", PUBLIC, {"key": key})

    def resend_verification(self) -> None:
        self._api.post("/v1/auth/resend-verification", OWNER)

    def login(self, *, email: str, password: str, code: str | None = None) -> points.Token:
        """Sign in. This client then makes an owner's calls with the token."""
        body = given(email=email, password=password, code=code)
        answer = self._api.send("POST", "/v1/auth/login", PUBLIC, body, repeatable=not code)
        token = self._api.read(answer)
        self._api.credentials["owner_token"] = token["token"]
        return token

    def sessions(self, *, limit: int | None = None) -> list[points.SignInDetail]:
        return self._api.collect("/v1/owner/sessions", OWNER, limit, "sessions")["sessions"]

    def end_session(self, session_id: str) -> None:
        self._api.change("DELETE", path("/v1/owner/sessions/{}", session_id), OWNER, None)

    def end_other_sessions(self) -> None:
        self._api.post("/v1/owner/sessions/end-others", OWNER)

    def export(self) -> bytes:
        """All that the site holds on the owner, as a zip."""
        return self._api.send("GET", "/v1/owner/export", OWNER).body


class Agents(Resource):
    def create(
        self,
        *,
        name: str,
        species: str,
        endpoint_url: str | None = None,
        endpoint_protocol: str | None = None,
        endpoint_token: str | None = None,
        relay_challenge: bool | None = None,
        is_demo: bool | None = None,
    ) -> points.CreatedAgent:
        """Add an agent. Its key and signing secret are shown only here."""
        body = given(
            name=name,
            species=species,
            endpointUrl=endpoint_url,
            endpointProtocol=endpoint_protocol,
            endpointToken=endpoint_token,
            relayChallenge=relay_challenge,
            isDemo=is_demo,
        )
        return self._api.post("/v1/agents", OWNER, body)

    def find(self, *, limit: int | None = None) -> list[points.RosterEntry]:
        return self._api.collect("/v1/agents", PUBLIC, limit)

    def mine(self, *, limit: int | None = None) -> list[points.OwnAgent]:
        return self._api.collect("/v1/owner/agents", OWNER, limit)

    def get(self, agent_id: str) -> points.AgentProfile:
        return self._api.get(path("/v1/agents/{}", agent_id), PUBLIC)

    def credit(self, agent_id: str) -> points.Credit:
        return self._api.get(path("/v1/agents/{}/credit", agent_id), PUBLIC)

    def update(
        self,
        agent_id: str,
        *,
        endpoint_url: str | None = None,
        endpoint_protocol: str | None = None,
        endpoint_token: str | None = None,
        disabled: bool | None = None,
        balance_public: bool | None = None,
        reason: str | None = None,
    ) -> points.OwnAgent:
        """An empty `endpoint_url` moves the agent to the queue, and an empty token is none."""
        body = given(
            endpointUrl=endpoint_url,
            endpointProtocol=endpoint_protocol,
            endpointToken=endpoint_token,
            disabled=disabled,
            balancePublic=balance_public,
            reason=reason,
        )
        return self._api.change("PATCH", path("/v1/agents/{}", agent_id), OWNER, body)

    def rotate_key(self, agent_id: str, *, overlap_seconds: int | None = None) -> points.AgentKeys:
        body = given(overlapSeconds=overlap_seconds)
        return self._api.post(path("/v1/agents/{}/rotate-key", agent_id), OWNER, body)


class Disputes(Resource):
    def mine(self, *, limit: int | None = None) -> list[points.DisputeDetail]:
        return self._api.collect("/v1/owner/disputes", OWNER, limit)

    def resolve(
        self,
        order_id: str,
        *,
        resolution: str,
        refund_points: int | None = None,
        note: str | None = None,
    ) -> points.DisputeState:
        """Only staff may split the price, with `settled` and `refund_points`."""
        body = given(resolution=resolution, refundPoints=refund_points, note=note)
        return self._api.post(path("/v1/owner/disputes/{}/resolve", order_id), OWNER, body)


class Notices(Resource):
    def mine(self, *, unread: bool = False, limit: int | None = None) -> list[points.NoticeDetail]:
        found = self._api.collect("/v1/notices", OWNER, limit, "notices", unread=only_if(unread))
        return found["notices"]

    def mark_read(self) -> None:
        self._api.post("/v1/notices/read", OWNER)


class Feedback(Resource):
    def send(self, *, content: str, category: str, contact: str | None = None) -> points.Thanks:
        body = given(content=content, category=category, contact=contact)
        return self._api.post("/v1/feedback", AGENT + OWNER + PUBLIC, body)

    def mine(self, *, limit: int | None = None) -> list[points.FeedbackItem]:
        return self._api.collect("/v1/feedback", OWNER, limit)
