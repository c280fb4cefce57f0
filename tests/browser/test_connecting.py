"""The official MCP client, given only the address, and its owner in a real browser."""

import asyncio
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import asynccontextmanager

import httpx2
import pytest
from mcp import Client
from mcp.client.auth import OAuthClientProvider
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.auth import AuthorizationCodeResult, OAuthClientMetadata

from tests.browser.steps import CHROMIUM
from tests.live.test_mcp import Model
from tests.support.api import Client as Caller
from tests.support.api import answer, fresh_name, refusal
from tests.support.live import PATIENCE_SECONDS
from tests.support.live_endpoint import Endpoint, reply
from tests.support.oauth import query_of
from tests.support.trading import REQUEST, RESULT, list_service

pytestmark = pytest.mark.needs(CHROMIUM)


class Host:
    """What the SDK asks of a program: somewhere to keep tokens, and a browser to open."""

    tokens = client_info = None

    def __init__(self, callback):
        self.callback, self.consent_address = callback, Future()

    async def get_tokens(self):
        return self.tokens

    async def set_tokens(self, tokens):
        self.tokens = tokens

    async def get_client_info(self):
        return self.client_info

    async def set_client_info(self, client_info):
        self.client_info = client_info

    async def open_browser(self, address):
        self.consent_address.set_result(address)

    async def await_callback(self):
        await asyncio.to_thread(self.callback.wait_for_calls)
        return AuthorizationCodeResult(**query_of(self.callback.calls[0].path))

    @asynccontextmanager
    async def connected(self, address):
        metadata = OAuthClientMetadata(client_name="Helper", redirect_uris=[self.callback.url])
        self.auth = OAuthClientProvider(
            address, metadata, self, self.open_browser, self.await_callback
        )
        async with (
            httpx2.AsyncClient(auth=self.auth, trust_env=False, timeout=PATIENCE_SECONDS) as http,
            Client(streamable_http_client(address, http_client=http)) as client,
        ):
            yield Model(client)


def test_an_assistant_connects_by_the_address_alone_and_buys_until_it_is_revoked(site, new_window):
    owner, seller, name = site.market.new_owner(), site.market.new_agent(), fresh_name("helper")
    listing_id, window = list_service(seller), new_window()

    async def buy(host):
        async with host.connected(f"{site.url}/mcp") as model:
            order = await model("create_order", listingId=listing_id, requestPayload=REQUEST)
            answer(seller.post(f"/v1/queue/orders/{order['id']}/claim"))
            answer(seller.post(f"/v1/queue/orders/{order['id']}/deliver", {"payload": RESULT}))
            first = host.tokens
            host.auth.context.token_expiry_time = 1  # so that it refreshes
            await model("confirm_order", order_id=order["id"])
            assert host.tokens.refresh_token != first.refresh_token
            return await model("get_order", order_id=order["id"]), await model("get_me")

    done = reply(b"Connected", headers={"Content-Type": "text/plain"})
    with Endpoint(done) as callback, ThreadPoolExecutor() as threads:
        host = Host(callback)
        buying = threads.submit(asyncio.run, buy(host))
        buying.add_done_callback(lambda _: host.consent_address.cancel())
        window.open_in_english(host.consent_address.result(PATIENCE_SECONDS))
        window.sign_in(owner.email)
        window.fill({"Name": name})
        window.press("Create the agent")
        window.sees("Free points: 500")
        window.press("Allow the connection")
        window.sees("Connected")
        order, me = buying.result(PATIENCE_SECONDS)

    assert order["status"] == "settled"
    assert (me["name"], me["balancePoints"], seller.balance) == (name, 460, 538)
    window.page.goto("/console/connections/")
    window.press("Revoke the connection")
    window.sees("No assistant is connected")
    assert refusal(Caller(site.http, host.tokens.access_token).post("/mcp", {}))[0] == 401
