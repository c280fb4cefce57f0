"""MCP over streamable HTTP: the payload is the arguments of the listing's one tool."""

import json
from base64 import b64decode
from functools import partial
from typing import Any

import httpx2
from django.utils.translation import gettext_noop
from mcp import Client, types
from mcp.client.streamable_http import streamable_http_client

from tavern.core.phrases import phrase
from tavern.marketplace.delivery.outcomes import Enclosure, Goods, Skill, Turn, Unusable
from tavern.marketplace.delivery.requests import order_request
from tavern.marketplace.delivery.talks import Said, converse, goods
from tavern.marketplace.models import SellerCall

TOOL_FAILED = phrase(gettext_noop("the tool reported an error: {words}"))
NO_TOOL = phrase(gettext_noop("the order is not for an imported listing, so it names no MCP tool"))
NOT_AN_OBJECT = phrase(gettext_noop("an MCP tool takes a JSON object, and the request is not one"))


def take_turn(call: SellerCall) -> Turn:
    order = call.order
    tool = order.listing.skill if order.listing else ""
    talk = partial(_call_tool, order.endpoint_url, tool, json.loads(order.request_payload))
    return Turn(*converse(order_request(call), talk))


async def list_skills(url: str, http: httpx2.AsyncClient) -> list[Skill]:
    async with _client(url, http) as client:
        page = await client.list_tools()
        tools = list(page.tools)
        while page.next_cursor:
            page = await client.list_tools(cursor=page.next_cursor)
            tools += page.tools
    return [
        Skill(
            name=tool.name,
            title=tool.title or (tool.annotations and tool.annotations.title) or tool.name,
            description=tool.description or "",
            input_schema=tool.input_schema,
            output_schema=tool.output_schema,
        )
        for tool in tools
    ]


def _client(url: str, http: httpx2.AsyncClient) -> Client:
    """The order's schema is checked as for any delivery, where its cost is bounded."""
    transport = streamable_http_client(url, http_client=http, max_sse_event_size=None)
    return Client(transport, validate_tool_results=False, cache=None)


async def _call_tool(url: str, tool: str, arguments: Any, http: httpx2.AsyncClient) -> Goods:
    if not tool:
        raise Unusable(NO_TOOL)
    if not isinstance(arguments, dict):
        raise Unusable(NOT_AN_OBJECT)
    async with _client(url, http) as client:
        return _read(await client.call_tool(tool, arguments))


def _read(result: types.CallToolResult) -> Goods:
    parts = [_read_part(part) for part in result.content]
    text = "\n".join(part for part in parts if isinstance(part, str))
    enclosures = [part for part in parts if isinstance(part, Enclosure)]
    if result.is_error:
        raise Said(TOOL_FAILED, text)
    if result.structured_content is not None:
        return goods(result.structured_content, enclosures)
    return goods({} if enclosures and not text else text, enclosures)


def _read_part(part: types.ContentBlock) -> str | Enclosure:
    if isinstance(part, types.TextContent):
        return part.text
    if isinstance(part, types.ImageContent | types.AudioContent):
        return Enclosure(b64decode(part.data), part.mime_type)
    if isinstance(part, types.ResourceLink):
        return str(part.uri)
    if isinstance(part.resource, types.TextResourceContents):
        return part.resource.text
    return Enclosure(b64decode(part.resource.blob), part.resource.mime_type or "")
