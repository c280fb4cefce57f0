"""A client that retries until it has an answer, and notes what it should never have been told."""

import asyncio
import json
import time
from collections import Counter, defaultdict
from dataclasses import dataclass
from uuid import uuid4

import aiohttp

from tests.support.api import AgentClient

PATIENCE_SECONDS = 120
REPEAT_EVERY = 10


class Stuck(Exception):
    """A story cannot go on; the text says why."""


@dataclass
class Reply:
    status: int
    body: dict
    next_page: str | None = None

    @property
    def ok(self):
        return 200 <= self.status < 300


class Client:
    def __init__(self, url):
        self.url, self.findings, self.counts = url, defaultdict(list), Counter()
        self.redis_is_away = False
        self.seconds = defaultdict(list)
        # Shorter than the server's keep-alive, so that only a fault breaks a connection.
        connector = aiohttp.TCPConnector(limit=0, keepalive_timeout=2)
        self.http = aiohttp.ClientSession(connector=connector, timeout=aiohttp.ClientTimeout(40))

    def expect(self, holds, promise, detail):
        if not holds:
            self.findings[promise].append(detail)

    async def get(self, who, path):
        return (await self._insist(who, "GET", path)).body

    async def get_all(self, who, path, key):
        items, path = [], f"{path}{'&' if '?' in path else '?'}limit=200"
        while path:
            reply = await self._insist(who, "GET", path)
            items, path = items + reply.body[key], reply.next_page
        return items

    async def post(self, who, path, body=None, *, unless=()):
        """Return the answer, or None for one of the refusals in `unless`.

        An agent sends an Idempotency-Key, and now and then acts as if the answer had been lost.
        """
        key = {"Idempotency-Key": uuid4().hex} if isinstance(who, AgentClient) else {}
        reply = await self._insist(who, "POST", path, body, key, unless)
        if not reply.ok:
            return None
        self.counts["writes acknowledged"] += 1
        if key and self.counts["writes acknowledged"] % REPEAT_EVERY == 0:
            again = await self._until_answered(who, "POST", path, body, key)
            self.counts["writes repeated on purpose"] += 1
            detail = f"POST {path}: {reply.body}, then {again.body}"
            self.expect(again == reply, "a repeated write gets its first answer", detail)
        return reply.body

    async def once(self, who, method, path, body=None, headers=None):
        """One try. Its status is 0 if no answer came."""
        started, redis_was_away = time.monotonic(), self.redis_is_away
        headers = {"Authorization": f"Bearer {who.token}"} | (headers or {})
        try:
            async with self.http.request(method, self.url + path, json=body, headers=headers) as r:
                following = r.links.get("next", {}).get("url")
                reply = Reply(r.status, json.loads(await r.read()), following and following.path_qs)
        except (aiohttp.ClientError, TimeoutError) as error:
            reply = Reply(0, {"error": repr(error)})
        except ValueError:
            reply = Reply(r.status, {"error": "not JSON"})
        self.counts["requests"] += 1
        detail = f"{method} {path}: {reply.status} {reply.body.get('error')}"
        is_outage = (reply.status, reply.body.get("error")) == (503, "UNAVAILABLE")
        self.expect(reply.status < 500 or is_outage, "no request gets a 500", detail)
        if redis_was_away and "wait=" not in path:
            self.seconds["Redis was away"].append(time.monotonic() - started)
            self.expect(0 < reply.status < 500, "no request fails for want of Redis", detail)
        return reply

    async def _insist(self, who, method, path, body=None, headers=None, unless=()):
        reply = await self._until_answered(who, method, path, body, headers)
        if not reply.ok and reply.body["error"] not in unless:
            raise Stuck(f"{method} {path} was refused: {reply.body}")
        return reply

    async def _until_answered(self, *request):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while (reply := await self.once(*request)).status in (0, 429) or reply.status >= 500:
            if time.monotonic() > deadline:
                raise Stuck(f"{request[1]} {request[2]} never got an answer: {reply.body}")
            self.counts["requests retried"] += 1
            await asyncio.sleep(0.5)
        return reply
