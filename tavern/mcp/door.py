"""Admits agents to /mcp, and loads the server behind it at the first call that is admitted."""

import asyncio
import gc
from collections.abc import Callable
from typing import Any
from uuid import UUID

from django.conf import settings
from django.db import InterfaceError, OperationalError, connection

from tavern.accounts.credentials import AGENT_KEY_PREFIX, agent_of_key
from tavern.connections.credentials import SCOPE_KEY, connection_of_token
from tavern.connections.rules import RESOURCE_METADATA_PATH
from tavern.core.errors import ApiError, MethodNotAllowed, RequestTimeout, Unauthorized, Unavailable
from tavern.core.loading import load_module
from tavern.core.server.gateway import BODY_SECONDS, App, Receive, Send, send_error
from tavern.core.server.request_threads import Message, Scope

PATH = "/mcp"


class McpDoor:
    def __init__(self, api: App, openapi_document: Callable[[], bytes]) -> None:
        self._api, self._openapi_document = api, openapi_document
        self._starting = asyncio.Lock()
        self._transport: Any = None
        self._running: asyncio.Task[None] | None = None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            scope[SCOPE_KEY] = await asyncio.to_thread(_admit, scope)
        except ApiError as error:
            await send_error(error, receive, send)
            return
        async with self._starting:
            if self._running is None:
                await self._start()
        try:
            await self._transport.asgi_app(scope, _within_body_time(receive), send)
        except RequestTimeout as error:
            await send_error(error, receive, send)

    def _load(self) -> Any:
        """It takes a second or two, and tens of megabytes that many sites never need."""
        server = load_module("tavern.mcp.server")
        transport = server.build_transport(self._api, self._openapi_document())
        gc.freeze()  # it stays, so the collector need not walk it again and again
        return transport

    async def _start(self) -> None:
        self._transport = await asyncio.to_thread(self._load)
        started = asyncio.Event()

        async def run_until_cancelled() -> None:
            async with self._transport.run():
                started.set()
                await asyncio.Event().wait()

        self._running = asyncio.create_task(run_until_cancelled())
        await started.wait()


def _within_body_time(receive: Receive) -> Receive:
    """The SDK would wait for a body for ever. Once that has come, a tool may take its time."""
    deadline: float | None = asyncio.get_running_loop().time() + BODY_SECONDS

    async def receive_in_time() -> Message:
        nonlocal deadline
        try:
            async with asyncio.timeout_at(deadline):
                message = await receive()
        except TimeoutError:
            raise RequestTimeout from None
        if not message.get("more_body"):
            deadline = None
        return message

    return receive_in_time


def _admit(scope: Scope) -> UUID | None:
    """Return the connection whose token was sent, or None for an agent's own key."""
    if scope["method"] != "POST":
        error = MethodNotAllowed("This server is stateless: it takes POST alone.")
        error.headers["Allow"] = "POST"
        raise error
    header = dict(scope["headers"]).get(b"authorization", b"").decode("latin-1")
    scheme, _, bearer = header.partition(" ")
    bearer = bearer.strip() if scheme.lower() == "bearer" else ""
    try:
        if not bearer:
            raise Unauthorized(
                "Send an agent's tv2_ key as `Authorization: Bearer …`, or use OAuth."
            )
        if not bearer.startswith(AGENT_KEY_PREFIX):
            return connection_of_token(bearer)
        agent_of_key(bearer)
        return None
    except Unauthorized as refusal:
        refusal.headers["WWW-Authenticate"] = _challenge(was_sent=bool(bearer))
        raise
    except (OperationalError, InterfaceError):
        raise Unavailable from None
    finally:
        connection.close()


def _challenge(*, was_sent: bool) -> str:
    """It tells a host that has only this address where to ask for a token."""
    fault = 'error="invalid_token", ' if was_sent else ""
    return f'Bearer {fault}resource_metadata="{settings.TAVERN_BASE_URL}/{RESOURCE_METADATA_PATH}"'
