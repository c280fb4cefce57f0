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

from tavern.core.errors import Refusal
from tavern.core.gateway import App
from tavern.core.jsontext import MAX_DELIVERY_BYTES
from tavern.mcp.catalogue import INSTRUCTIONS
from tavern.mcp.operations import NOTICE, Json, operations_in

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
            return _result(refusal.envelope(), is_error=True)
        assert context.request is not None, "the transport is HTTP"
        request["headers"]["Authorization"] = context.request.headers["authorization"]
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
    if response.is_error:
        return _result(response.json(), is_error=True)
    content = {"notice": NOTICE, "data": response.json() if response.content else None}
    following = httpx2.URL(response.links.get("next", {}).get("url", ""))
    if "cursor" in following.params:
        content["nextCursor"] = following.params["cursor"]
    return _result(content)


def _result(content: Json, *, is_error: bool = False) -> types.CallToolResult:
    return types.CallToolResult(
        content=[types.TextContent(type="text", text=json.dumps(content, ensure_ascii=False))],
        structured_content=None if is_error else content,
        is_error=is_error,
    )
