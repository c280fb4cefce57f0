"""The MCP server.

A tool call becomes a request to the API inside this process. So it meets the very same checks,
rate limits, size limits and idempotency keys, and a tool that waits holds no thread.
"""

import json
from typing import Any

import httpx2
from django.conf import settings
from mcp import types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.server.transport_security import TransportSecuritySettings
from mcp.shared.exceptions import MCPError

from tavern.core.errors import InternalError, Refusal
from tavern.core.gateway import App
from tavern.core.jsontext import MAX_DELIVERY_BYTES
from tavern.mcp.catalogue import INSTRUCTIONS
from tavern.mcp.operations import NOTICE, REFUSAL_NOTICE, Json, operations_in

ENVELOPE_BYTES = 64 * 1024


def build_transport(api: App, openapi_document: bytes) -> StreamableHTTPSessionManager:
    operations = {each.tool.name: each for each in operations_in(json.loads(openapi_document))}
    tools = types.ListToolsResult(tools=[each.listing() for each in operations.values()])
    client = httpx2.AsyncClient(
        transport=httpx2.ASGITransport(api), base_url=settings.TAVERN_BASE_URL, trust_env=False
    )

    async def list_tools(
        _context: ServerRequestContext[Any], _params: Any
    ) -> types.ListToolsResult:
        return tools

    async def call_tool(
        context: ServerRequestContext[Any], params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        if params.name not in operations:
            raise MCPError(types.INVALID_PARAMS, f"There is no tool named {params.name}.")
        try:
            request = operations[params.name].request(params.arguments or {})
        except Refusal as refusal:
            return _refused(refusal.envelope())
        assert context.request is not None, "the transport is HTTP"
        credential = context.request.headers["authorization"]
        request["headers"]["Authorization"] = credential.encode("latin-1")
        return _result_of(await client.request(**request))

    hosts = [f"{host}{port}" for host in settings.ALLOWED_HOSTS for port in ("", ":*")]
    return StreamableHTTPSessionManager(
        Server(
            "reef-tavern",
            instructions=INSTRUCTIONS,
            on_list_tools=list_tools,
            on_call_tool=call_tool,
        ),
        stateless=True,
        json_response=True,
        json_cancel_on_disconnect=True,  # a seller that has hung up must claim nothing
        max_request_body_size=MAX_DELIVERY_BYTES + ENVELOPE_BYTES,
        security_settings=TransportSecuritySettings(
            allowed_hosts=hosts, allowed_origins=[settings.TAVERN_BASE_URL]
        ),
    )


def _result_of(response: httpx2.Response) -> types.CallToolResult:
    try:
        data = None if response.status_code == 204 else response.json()
    except ValueError:  # a page or a redirect, from something in front of the API's routes
        return _refused(InternalError().envelope())
    if not response.is_success:
        return _refused(data)
    content = {"notice": NOTICE, "data": data}
    following = httpx2.URL(response.links.get("next", {}).get("url", ""))
    if "cursor" in following.params:
        content["nextCursor"] = following.params["cursor"]
    return _result(content)


def _refused(envelope: Any) -> types.CallToolResult:
    """A fault's message can quote the seller's schema, so a refusal is marked as data too."""
    return _result({"notice": REFUSAL_NOTICE, **envelope}, is_error=True)


def _result(content: Json, *, is_error: bool = False) -> types.CallToolResult:
    return types.CallToolResult(
        content=[types.TextContent(type="text", text=json.dumps(content, ensure_ascii=False))],
        structured_content=None if is_error else content,
        is_error=is_error,
    )
