"""The sellers' and suppliers' server. Each order's payload says how it is to be treated."""

import asyncio
from collections import Counter, defaultdict
from contextlib import suppress

from aiohttp import web
from standardwebhooks import Webhook, WebhookVerificationError

from tests.support.booking import ACCEPTED, CHANGED, COMPLETED, failed, offers
from tests.support.live import free_port

BAD_MANNERS = ("hang", "drip", "flood", "error")
STALL_SECONDS = 6  # twice as long as the platform waits
FLOOD = b" " * (9 << 20)


def proposal_cents(budget_cents):
    return budget_cents + 1_234


class Endpoints:
    def __init__(self):
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.signing_secrets = {}
        self.received = Counter()  # (type, order id)
        self.completed = set()  # the orders that a supplier said it had completed
        self.changes = defaultdict(set)  # for each order, the ids of its changes
        self.stalling = asyncio.Event()  # set whenever an action.invoke is left hanging
        self._inputs = {}

    async def __aenter__(self):
        app = web.Application()
        app.add_routes([web.post("/seller", self._sell), web.post("/shop/{name}", self._supply)])
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.1)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", self.port).start()
        return self

    async def __aexit__(self, *_):
        await self._runner.cleanup()

    async def _sell(self, request):
        payload = await request.json()
        if payload["manner"] in BAD_MANNERS:
            return await _misbehave(request, payload["manner"])
        return web.json_response({"done": request.headers["X-Tavern-Order-Id"]})

    async def _supply(self, request):
        signer = Webhook(self.signing_secrets[request.match_info["name"]])
        try:
            call = signer.verify(await request.read(), dict(request.headers))
        except WebhookVerificationError:
            return web.Response(status=401)
        if call["test"]:
            return web.json_response(failed("not_available"))
        kind, order_id = call["type"], call["order_id"]
        self.received[kind, order_id] += 1
        if kind == "task.change":
            self.changes[order_id].add(call["change_id"])
            return web.json_response(CHANGED)
        if kind == "action.invoke":
            self._inputs[order_id] = call["input"]
            if (manner := call["input"]["manner"]) == "hang":
                self.stalling.set()
            if manner in BAD_MANNERS:
                return await _misbehave(request, manner)
        result = _result(call, self._inputs[order_id])
        if result == COMPLETED:
            self.completed.add(order_id)
        return web.json_response(result)


def _result(call, order):
    match call["type"], call["action"], order["manner"]:
        case "action.invoke", _, "refuse":
            return failed("not_available")
        case "action.invoke", "banquet", _:
            return offers(plain=None, grand=proposal_cents(order["price_cents"]))
        case ("action.invoke", "table", _) | ("proposal.select", _, _) | ("task.poll", _, "poll"):
            return COMPLETED
    return ACCEPTED


async def _misbehave(request, manner):
    if manner == "hang":
        await asyncio.sleep(STALL_SECONDS)
    response = web.StreamResponse(status=500 if manner == "error" else 200)
    with suppress(ConnectionError):  # the platform hangs up, as it should
        await response.prepare(request)
        if manner == "flood":
            await response.write(FLOOD)
        for _ in range(STALL_SECONDS * 4 if manner == "drip" else 0):
            await response.write(b" ")
            await asyncio.sleep(0.25)
        request.protocol.force_close()  # so that a worker which woke late finds no whole answer
    return response
