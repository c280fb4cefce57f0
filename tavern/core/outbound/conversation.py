"""The guard of `calls`, for a client library that makes its own requests through httpx2."""

import asyncio
import json
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack
from dataclasses import dataclass, field, replace
from typing import NoReturn

import aiohttp
import httpx2
from django.utils import timezone

from tavern.core.outbound.addresses import endpoint_error
from tavern.core.outbound.call_log import Trip
from tavern.core.outbound.calls import Answer, CallError, Line, Request, Result, run_apart

MAX_REQUESTS = 400


@dataclass
class _Exchange:
    request: Request
    error: CallError | None = None
    response: aiohttp.ClientResponse | None = None
    body: bytearray = field(default_factory=bytearray)

    @property
    def reply(self) -> Answer | CallError:
        if self.error or not self.response:
            return self.error or CallError.TIMED_OUT
        return Answer(self.response.status, self.response.headers, bytes(self.body))

    @property
    def is_a_question(self) -> bool:
        """It is no look-up, stream or leave-taking, nor a JSON-RPC notification or reply."""
        sent = json.loads(self.request.body or "{}")
        return bool(sent) and ("jsonrpc" not in sent or {"id", "method"} <= sent.keys())

    def give_up(self, error: CallError | None) -> NoReturn:
        self.error = error
        raise httpx2.TransportError(error or "Redirects are not followed.")


class Conversation(httpx2.AsyncBaseTransport):
    """Requests that all have `model`'s headers, and share its deadline and its size cap."""

    def __init__(self, model: Request) -> None:
        self._model = model
        self._exchanges: list[_Exchange] = []
        self._room = model.max_bytes
        self._lines = AsyncExitStack()
        self._at, self._started = timezone.now(), time.monotonic()

    def hold(self, talk: Callable[[httpx2.AsyncClient], Awaitable[Result]]) -> Result | Exception:
        """Return what `talk` returns or raises. For an error, `trip` may know the cause."""
        return run_apart(self._hold(talk))

    @property
    def has_begun(self) -> bool:
        return bool(self._exchanges)

    @property
    def trip(self) -> Trip:
        """The last request that asked something, or else the last of all."""
        questions = [each for each in self._exchanges if each.is_a_question]
        last = (questions or self._exchanges or [_Exchange(self._model, CallError.FORBIDDEN)])[-1]
        milliseconds = round((time.monotonic() - self._started) * 1000)
        return Trip(last.request, last.reply, self._at, milliseconds)

    async def _hold(
        self, talk: Callable[[httpx2.AsyncClient], Awaitable[Result]]
    ) -> Result | Exception:
        client = httpx2.AsyncClient(transport=self, timeout=None, trust_env=False)
        try:
            async with self._lines, client, self._in_time():
                return await talk(client)
        except Exception as error:  # the libraries raise all kinds on what a stranger sends them
            return error

    def _in_time(self) -> asyncio.Timeout:
        return asyncio.timeout(self._started + self._model.timeout_seconds - time.monotonic())

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        if len(self._exchanges) >= MAX_REQUESTS:
            raise httpx2.TransportError(f"This took over {MAX_REQUESTS} requests.")
        url, body = str(request.url), await request.aread()
        exchange = _Exchange(replace(self._model, url=url, method=request.method, body=body))
        self._exchanges.append(exchange)
        if endpoint_error(url):
            exchange.give_up(CallError.FORBIDDEN)
        headers = httpx2.Headers(request.headers)
        headers.update(exchange.request.all_headers())
        line = Line(self._model.connect_timeout_seconds)
        await self._lines.enter_async_context(line.session)
        try:
            async with self._in_time():  # a library may go on asking as it cleans up
                exchange.response = response = await line.open(exchange.request, headers)
        except line.failures as error:
            exchange.give_up(line.explain(error))
        self._lines.callback(response.close)
        if 300 <= response.status < 400:  # which the library might follow
            exchange.give_up(None)
        # aiohttp has undone any compression, so that the cap counts what is really held.
        kept = [pair for pair in response.raw_headers if pair[0].lower() != b"content-encoding"]
        content = self._read(exchange, response, line)
        return httpx2.Response(response.status, headers=kept, content=content)

    async def _read(
        self, exchange: _Exchange, response: aiohttp.ClientResponse, line: Line
    ) -> AsyncIterator[bytes]:
        while True:
            try:
                async with self._in_time():
                    chunk = await response.content.readany()
            except line.failures as error:
                exchange.give_up(line.explain(error))
            if not chunk:
                return
            self._room -= len(chunk)
            if self._room < 0:
                exchange.give_up(CallError.OVERSIZED)
            exchange.body += chunk
            yield chunk
