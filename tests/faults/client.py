"""A client that retries until it has an answer, and notes what it should never have been told."""

import asyncio
import json
import time
from collections import Counter, defaultdict
from dataclasses import dataclass
from uuid import uuid4

import aiohttp

from tests.support.api import AgentClient

PATIENCE_SECONDS = 300  # only a failing run waits this long
REPEAT_EVERY = 10
MCP_HEADERS = {"Accept": "application/json, text/event-stream"}
TOOL_STATUSES = {"UNAVAILABLE": 503, "RATE_LIMITED": 429}


class Stuck(Exception):
    """A story cannot go on; the text says why."""


@dataclass
class Reply:
    """The body of an answer that is not JSON is `{"bytes": …}`."""

    status: int
    body: dict
    next_page: str | None = None

    @property
    def ok(self):
        return 200 <= self.status < 400


class Client:
    def __init__(self, url):
        self.url, self.findings, self.counts = url, defaultdict(list), Counter()
        self.redis_is_away, self.open_without_redis = False, 0
        self.seconds = defaultdict(list)  # for each outage: each request's seconds, and its name
        self.http = aiohttp.ClientSession(
            # Shorter than the server's keep-alive, so that only a fault breaks a connection.
            connector=aiohttp.TCPConnector(limit=0, keepalive_timeout=2),
            timeout=aiohttp.ClientTimeout(40),
            cookie_jar=aiohttp.DummyCookieJar(),
        )

    def expect(self, holds, promise, detail):
        if not holds:
            if promise not in self.findings:
                print(f"BROKEN: {promise}\n    {str(detail)[:300]}")
            self.findings[promise].append(detail)

    async def get(self, who, path):
        return (await self.insist(who, "GET", path)).body

    async def get_all(self, who, path, key):
        items, path = [], f"{path}{'&' if '?' in path else '?'}limit=200"
        while path:
            reply = await self.insist(who, "GET", path)
            items, path = items + reply.body[key], reply.next_page
        return items

    async def post(self, who, path, body=None, *, unless=(), keyed=False):
        """Return the answer, or None for a refusal in `unless`. Agents always send a key."""
        is_keyed = keyed or isinstance(who, AgentClient)
        key = {"Idempotency-Key": uuid4().hex} if is_keyed else {}
        return await self._write(who, path, body, key, unless, may_repeat=is_keyed)

    async def call_tool(self, agent, tool, *, unless=(), **arguments):
        """As `post`, through MCP."""
        call = {"name": tool, "arguments": arguments | {"idempotencyKey": uuid4().hex}}
        body = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call}
        return await self._write(agent, "/mcp", body, MCP_HEADERS, unless, may_repeat=True)

    async def _write(self, who, path, body, headers, unless, *, may_repeat):
        """Now and then it acts as if the answer had been lost."""
        reply = await self.insist(who, "POST", path, body, headers, unless)
        if not reply.ok:
            return None
        self.counts["writes acknowledged"] += 1
        if may_repeat and self.counts["writes acknowledged"] % REPEAT_EVERY == 0:
            again = await self._until_answered(who, "POST", path, body, headers)
            self.counts["writes repeated on purpose"] += 1
            detail = f"POST {path}: {reply.body}, then {again.body}"
            self.expect(again == reply, "a repeated write gets its first answer", detail)
        return reply.body

    async def once(self, who, method, path, body=None, headers=None):
        """One try. Its status is 0 if no answer came. A body of bytes is sent as it is."""
        started, lacks_redis = time.monotonic(), self.redis_is_away and "wait=" not in path
        self.open_without_redis += lacks_redis
        options = {"data" if isinstance(body, bytes) else "json": body, "allow_redirects": False}
        headers = ({"Authorization": f"Bearer {who.token}"} if who else {}) | (headers or {})
        try:
            async with self.http.request(method, self.url + path, headers=headers, **options) as r:
                reply = await _read(r)
        except (aiohttp.ClientError, TimeoutError) as error:
            reply = Reply(0, {"error": repr(error)})
        finally:
            self.open_without_redis -= lacks_redis
        if path == "/mcp" and reply.status == 200:
            reply = _tool_result(reply.body)
        self.counts["requests"] += 1
        detail = f"{method} {path}: {reply.status} {reply.body.get('error')}"
        self.expect(reply.status < 500 or reply.status == 503, "no request gets a 500", detail)
        if lacks_redis:
            self.seconds["Redis was away"].append((time.monotonic() - started, f"{method} {path}"))
            is_served = 0 < reply.status < 500 or "PROVIDER" in detail
            self.expect(is_served, "no request fails for want of Redis", detail)
        return reply

    async def insist(self, who, method, path, body=None, headers=None, unless=()):
        reply = await self._until_answered(who, method, path, body, headers)
        if not reply.ok and reply.body.get("error") not in unless:
            raise Stuck(f"{method} {path} was refused with {reply.status}: {reply.body}")
        return reply

    async def _until_answered(self, *request):
        deadline = time.monotonic() + PATIENCE_SECONDS
        pause = 0.3
        while (reply := await self.once(*request)).status in (0, 429) or reply.status >= 500:
            if time.monotonic() > deadline:
                raise Stuck(f"{request[1]} {request[2]} never got an answer: {reply.body}")
            self.counts["requests retried"] += 1
            await asyncio.sleep(pause := min(pause * 1.5, 1))
        return reply


def twice(send):
    """Send it twice at once."""
    return asyncio.gather(send(), send())


async def _read(response):
    content, following = await response.read(), response.links.get("next", {}).get("url")
    is_json = response.content_type == "application/json"
    body = json.loads(content) if is_json else {"bytes": content}
    return Reply(response.status, body, following and following.path_qs)


def _tool_result(message):
    """As the API would have answered."""
    if "result" not in message:
        return Reply(500, message)
    said = json.loads(message["result"]["content"][0]["text"])
    if message["result"].get("isError"):
        return Reply(TOOL_STATUSES.get(said["error"], 409), said)
    return Reply(200, said["data"])
