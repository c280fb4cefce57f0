"""HTTP calls to addresses that users gave, with a deadline, a size cap and an address check."""

import asyncio
import codecs
import socket
from collections.abc import Coroutine, Iterable, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field
from enum import StrEnum
from typing import TYPE_CHECKING, Any, TypeVar

from django.db import connection
from django.utils import timezone
from django.utils.translation import gettext_noop
from standardwebhooks import Webhook

from tavern.core.loading import load_module
from tavern.core.outbound.addresses import may_connect_to, same_origin
from tavern.core.payloads.jsontext import MAX_DELIVERY_BYTES
from tavern.core.phrases import phrase
from tavern.core.server.spool import FileTooLarge, Spool
from tavern.core.text import sha256

if TYPE_CHECKING:
    from aiohttp import AddrInfoType, ClientResponse, ClientSession

FILE_START_BYTES = 64

Result = TypeVar("Result")


class CallError(StrEnum):
    FORBIDDEN = phrase(gettext_noop("the address is not one that this site may call"))
    UNREACHABLE = phrase(gettext_noop("no connection could be opened"))
    TIMED_OUT = phrase(gettext_noop("the answer did not come in time"))
    DROPPED = phrase(gettext_noop("the connection broke before the whole answer came"))
    OVERSIZED = phrase(gettext_noop("the answer is over 8 MiB"))
    OVERSIZED_FILE = phrase(gettext_noop("the answer is over the limit for a file"))
    NOT_STORED = phrase(gettext_noop("the site could not store the answer"))


@dataclass(frozen=True)
class Answer:
    status: int
    headers: Mapping[str, str]
    body: bytes  # of a file, only the start
    file: Spool | None = None  # whoever asked for it closes it

    @property
    def ok(self) -> bool:
        return 200 <= self.status < 300

    @property
    def sha256(self) -> str:
        return self.file.sha256 if self.file else sha256(self.body)

    def chunks(self) -> Iterable[bytes]:
        return self.file.chunks() if self.file else [self.body]


@dataclass(frozen=True)
class Token:
    """A bearer token, which goes to one origin and no other."""

    text: str = field(repr=False)
    for_url: str


@dataclass(frozen=True)
class Request:
    url: str
    body: bytes
    timeout_seconds: float
    connect_timeout_seconds: float
    takes_file: bool = field(default=False, kw_only=True)  # for a 2xx that is not UTF-8
    takes_text: bool = field(default=True, kw_only=True)  # or else any 2xx is that file
    method: str = field(default="POST", kw_only=True)
    max_bytes: int = field(default=MAX_DELIVERY_BYTES, kw_only=True)
    token: Token | None = field(default=None, kw_only=True)

    def send(self) -> Answer | CallError:
        """Call once."""
        return run_apart(self._exchange())

    async def _exchange(self) -> Answer | CallError:
        line = Line(self.connect_timeout_seconds)
        try:
            async with (
                line.session,
                asyncio.timeout(self.timeout_seconds),
                await line.open(self, self.all_headers()) as response,
            ):
                if self.takes_file and 200 <= response.status < 300:
                    return await _read_text_or_file(response, self.takes_text)
                body = bytearray()
                async for chunk in response.content.iter_any():
                    body += chunk
                    if len(body) > self.max_bytes:
                        return CallError.OVERSIZED
                return Answer(response.status, response.headers, bytes(body))
        except line.failures as error:
            return line.explain(error)

    def all_headers(self) -> dict[str, str]:
        headers = {
            "Content-Type": "application/json",
            "Accept-Encoding": "identity",
            "User-Agent": "reef-tavern",
        }
        if self.token and same_origin(self.url, self.token.for_url):
            headers["Authorization"] = f"Bearer {self.token.text}"
        return headers


@dataclass(frozen=True)
class SignedRequest(Request):
    id: str
    signing_secret: str
    headers: Mapping[str, str]
    old_signing_secret: str = ""  # signs too, while a rotation's overlap lasts

    def all_headers(self) -> dict[str, str]:
        now, secrets = timezone.now(), filter(None, (self.signing_secret, self.old_signing_secret))
        signatures = (Webhook(secret).sign(self.id, now, self.body.decode()) for secret in secrets)
        return {
            **super().all_headers(),
            "webhook-id": self.id,
            "webhook-timestamp": str(int(now.timestamp())),
            "webhook-signature": " ".join(signatures),
            **self.headers,
        }


class Line:
    """A connection for one request, behind the address check. Close its `session`."""

    def __init__(self, connect_timeout_seconds: float) -> None:
        aiohttp = load_module("aiohttp")  # 7 MB, and in production the worker makes most calls
        self.failures: tuple[type[Exception], ...] = (aiohttp.ClientError, OSError, ValueError)
        self._is_connected = False
        tracing = aiohttp.TraceConfig()
        tracing.on_connection_create_end.append(self._note_connection)
        self.session: ClientSession = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(socket_factory=_checked_socket, force_close=True),
            timeout=aiohttp.ClientTimeout(connect=connect_timeout_seconds),
            trace_configs=[tracing],
        )

    async def open(self, request: Request, headers: Mapping[str, str]) -> "ClientResponse":
        return await self.session.request(
            request.method, request.url, data=request.body, headers=headers, allow_redirects=False
        )

    def explain(self, error: Exception) -> CallError:
        if not self._is_connected:
            return CallError.UNREACHABLE
        return CallError.TIMED_OUT if isinstance(error, TimeoutError) else CallError.DROPPED

    async def _note_connection(self, *_: Any) -> None:
        self._is_connected = True


def run_apart(calling: Coroutine[Any, Any, Result]) -> Result:
    """Run on a loop of its own. The thread's database connection is given back first."""
    if connection.in_atomic_block:
        calling.close()
        raise RuntimeError("No network call may be made inside a transaction.")
    connection.close()
    # asyncio.run would wait past the deadline for a name look-up that is still going.
    loop = asyncio.new_event_loop()
    try:
        return loop.run_until_complete(calling)
    finally:
        loop.run_until_complete(loop.shutdown_asyncgens())
        loop.close()


async def _read_text_or_file(response: "ClientResponse", is_text: bool) -> Answer | CallError:
    """Text stays in memory. What is not text, or is too long for it, goes on to the disk."""
    body, decoder = bytearray(), codecs.getincrementaldecoder("utf-8")()
    with ExitStack() as unless_returned:
        spool = None
        while True:
            chunk = await response.content.readany()
            is_text = is_text and _continues_text(decoder, chunk)
            body += chunk
            if not is_text or spool or len(body) > MAX_DELIVERY_BYTES:
                try:
                    spool = spool or unless_returned.enter_context(Spool())
                    spool.write(bytes(body))
                except FileTooLarge:
                    return CallError.OVERSIZED if is_text else CallError.OVERSIZED_FILE
                except OSError:
                    return CallError.NOT_STORED
                body.clear()
            if not chunk:
                break
        if spool is None:
            return Answer(response.status, response.headers, bytes(body))
        if is_text:
            return CallError.OVERSIZED
        start = next(spool.chunks(), b"")[:FILE_START_BYTES]
        unless_returned.pop_all()
        return Answer(response.status, response.headers, start, spool)


def _continues_text(decoder: codecs.IncrementalDecoder, chunk: bytes) -> bool:
    try:
        decoder.decode(chunk, final=not chunk)
    except UnicodeDecodeError:
        return False
    return True


def _checked_socket(address: "AddrInfoType") -> socket.socket:
    """Judge the very address about to be dialled, whatever its name resolved to before."""
    family, kind, protocol, _, (host, *_rest) = address
    if not may_connect_to(str(host)):
        raise PermissionError(f"{host} is not a public address")
    return socket.socket(family, kind, protocol)
