"""The MCP server.

A tool call becomes a request to the API inside this process. So it meets the very same checks,
rate limits, size limits and idempotency keys, and a tool that waits holds no thread.
"""

import json
from collections.abc import Awaitable, Callable
from decimal import Decimal, InvalidOperation
from functools import partial
from importlib.metadata import version
from typing import Any
from uuid import UUID

import httpx2
import msgspec
from django.conf import settings
from django.utils import translation
from mcp import MCPError, types
from mcp.server import Server, ServerRequestContext
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.server.transport_security import TransportSecuritySettings

from tavern.connections.credentials import SCOPE_KEY
from tavern.core.errors import ApiError, InvalidBody, InvalidCursor
from tavern.core.payloads import jsontext
from tavern.core.server.gateway import App, Receive, Send
from tavern.core.server.request_threads import Scope
from tavern.mcp import results
from tavern.mcp.arguments import Json, as_meant, payloads_in_text
from tavern.mcp.catalogue import INSTRUCTIONS, READ_AGAIN_WITH, READ_MORE, REST, Effect
from tavern.mcp.cutting import MAX_RESULT, ROOMS, Rest
from tavern.mcp.operations import Operation
from tavern.mcp.tools import CHOICE, BoundTool, tools_in

ENVELOPE_BYTES = 64 * 1024
CONNECTION_HEADER = b"tavern-connection"

Headers = dict[bytes, bytes]
Call = Callable[[Operation, Json], Awaitable[httpx2.Response]]

_exact_json = msgspec.json.Decoder(float_hook=Decimal)


def build_transport(api: App, openapi_document: bytes) -> StreamableHTTPSessionManager:
    tools = {each.tool.name: each for each in tools_in(json.loads(openapi_document))}
    listing = types.ListToolsResult(tools=[each.listing() for each in tools.values()])

    async def inward(scope: Scope, receive: Receive, send: Send) -> None:
        """Only tools' requests pass here, so only they can name a connection to the API."""
        named = dict(scope["headers"]).get(CONNECTION_HEADER)
        await api({**scope, SCOPE_KEY: named and UUID(named.decode())}, receive, send)

    client = httpx2.AsyncClient(
        transport=httpx2.ASGITransport(inward), base_url=settings.TAVERN_BASE_URL, trust_env=False
    )

    async def list_tools(
        _context: ServerRequestContext[Any], _params: Any
    ) -> types.ListToolsResult:
        return listing

    async def call_tool(
        context: ServerRequestContext[Any], params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        if params.name not in tools:
            raise MCPError(types.INVALID_PARAMS, f"There is no tool named {params.name}.")
        assert context.request is not None, "the transport is HTTP"
        credential = _credential(context.request.scope)
        try:
            arguments = _exact_arguments(await context.request.body())
            call = partial(_call, client, credential)
            if (params.name, arguments.get(CHOICE)) == (READ_MORE, REST):
                return results.answered(await _rest(call, tools, arguments.get("cursor")))
            return results.answered(await _fitting(call, tools[params.name], arguments))
        except ApiError as error:
            return results.refused(error.envelope())
        except results.Refused as refusal:
            return results.refused(refusal.envelope)

    with translation.override(None):
        instructions = INSTRUCTIONS.format(site=settings.TAVERN_SITE_NAME)
    hosts = [f"{host}{port}" for host in settings.ALLOWED_HOSTS for port in ("", ":*")]
    return StreamableHTTPSessionManager(
        Server(
            "reef-tavern",
            version=version("reef-tavern"),
            instructions=instructions,
            on_list_tools=list_tools,
            on_call_tool=call_tool,
        ),
        stateless=True,
        json_response=True,
        json_cancel_on_disconnect=True,  # a seller that has hung up must claim nothing
        max_request_body_size=jsontext.MAX_DELIVERY_BYTES + ENVELOPE_BYTES,
        security_settings=TransportSecuritySettings(
            allowed_hosts=hosts, allowed_origins=[settings.TAVERN_BASE_URL]
        ),
    )


def _credential(scope: Scope) -> Headers:
    """An access token is never passed on: the API would not take it."""
    if connection_id := scope[SCOPE_KEY]:
        return {CONNECTION_HEADER: connection_id.hex.encode()}
    return {b"authorization": dict(scope["headers"])[b"authorization"]}


def _exact_arguments(message: bytes) -> Json:
    """Read again, because the SDK has rounded every fraction to a float."""
    try:
        call = _exact_json.decode(message)
    except (msgspec.DecodeError, InvalidOperation):
        raise InvalidBody.at(code="invalid", message="A number is too large, or is NaN.") from None
    return call["params"].get("arguments") or {}


async def _fitting(call: Call, tool: BoundTool, written: Json) -> Json:
    """A page that is too long is asked for again with fewer rows, so that its cursor is true."""
    operation, arguments = tool.choose(written)
    content = results.content_of(await call(operation, arguments))
    is_paged = "limit" in operation.input_schema["properties"]
    while (length := results.length(content)) > MAX_RESULT:
        if not is_paged or (rows := _row_count(content["data"])) <= 1:
            read = _read_again(tool, written | arguments, content["data"])
            return results.with_values_cut(content, operation.payload_names, read)
        arguments = arguments | {"limit": max(1, rows * ROOMS[0] // length)}
        content = results.content_of(await call(operation, arguments))
        content["cut"] = {"message": results.FEWER_ROWS}
    return content


def _row_count(page: Any) -> int:
    members = [page] if isinstance(page, list) else page.values()
    return next((len(each) for each in members if isinstance(each, list)), 0)


def _read_again(tool: BoundTool, written: Json, data: Any) -> tuple[str, Json] | None:
    if tool.tool.effect == Effect.READS:
        known = {CHOICE, *tool.choose(written)[0].input_schema["properties"]}
        at_once = {"wait": 0} if "wait" in known else {}
        return tool.tool.name, {name: written[name] for name in written if name in known} | at_once
    if tool.tool.name in READ_AGAIN_WITH:
        reader, id_field = READ_AGAIN_WITH[tool.tool.name]
        return reader, {"order_id": data[id_field]}
    return None


async def _rest(call: Call, tools: dict[str, BoundTool], cursor: Any) -> Json:
    rest = Rest.from_cursor(cursor)
    if rest.tool not in tools or tools[rest.tool].tool.effect != Effect.READS:
        raise InvalidCursor
    whole = results.content_of(await call(*tools[rest.tool].choose(rest.arguments)))
    text, left = rest.next_part(whole["data"])
    return results.content({"text": text}, left.cursor() if left else None)


async def _call(
    client: httpx2.AsyncClient, credential: Headers, operation: Operation, written: Json
) -> httpx2.Response:
    """A payload that is JSON text stays a string, unless the API will not have it as one.

    So the listing's or the order's own schema decides. A refusal has changed nothing.
    """

    async def send(arguments: Json) -> httpx2.Response:
        request = operation.request(arguments)
        request["headers"] |= credential
        return await client.request(**request)

    arguments = as_meant(written, operation.input_schema)
    first = await send(arguments)
    if first.status_code not in (400, 422):
        return first
    parsed = payloads_in_text(arguments, operation.input_schema)
    is_other_spelling = first.status_code == 422  # of a request that used this key
    if not (parsed and (is_other_spelling or _error_codes(first, parsed))):
        return first
    second = await send(arguments | parsed)
    wanted_text = "type" in _error_codes(second, parsed)
    return first if wanted_text else second


def _error_codes(response: httpx2.Response, arguments: Json) -> set[str]:
    """The errors that were found with any of these arguments as a whole."""
    errors = response.json().get("details", ()) if response.status_code == 400 else ()
    return {each["code"] for each in errors if each["path"] in ([name] for name in arguments)}
