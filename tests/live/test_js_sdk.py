"""The JavaScript SDK under Node, installed from the site with no registry."""

import json
import os
import re
import signal
import subprocess

import pytest

from tests.support.api import answer
from tests.support.installing import NodeMachine
from tests.support.live import CHECKOUT, PATIENCE_SECONDS, Process, order_when
from tests.support.live_restaurant import live_restaurant
from tests.support.lossy_proxy import LossyProxy
from tests.support.trading import buy, list_service

pytestmark = [pytest.mark.needs("node", "npm"), pytest.mark.runs_once]

SDK = CHECKOUT / "sdk"
VERSION = json.loads((SDK / "client/package.json").read_text())["version"]
GUIDE = (CHECKOUT / "docs" / "js-sdk.md").read_text()
BUYING, SELLING = re.findall(r"```js\n(.*?)```", GUIDE, re.DOTALL)
PRELUDE = """
import { createTavern, Delivery, TavernApiError } from "@tavern/sdk";
const given = JSON.parse(process.argv[2]);
const [buyer, seller] = [given.buyer, given.seller].map((agentKey) => createTavern({ agentKey }));
const refusal = (call) => call.then(() => "not refused", (error) => error.code);
"""


def run(folder, *command, **env):
    done = subprocess.run(
        command,
        cwd=folder,
        env=os.environ | env,
        capture_output=True,
        encoding="utf-8",
        timeout=PATIENCE_SECONDS,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def project(tmp_path_factory, site):
    return NodeMachine(tmp_path_factory.mktemp("project"), site).install().folder


@pytest.fixture
def buyer(market):
    return market.new_agent()


@pytest.fixture
def seller(market):
    return market.new_agent()


@pytest.fixture
def js(project, site, buyer, seller):
    """Runs a function's body, which has `buyer`, `seller` and `given`, and gives its result."""

    def js(body, url=site.url, **given):
        script = f"{PRELUDE}console.log(JSON.stringify(await (async () => {{{body}}})()));"
        (project / "script.js").write_text(script)
        given = json.dumps({"buyer": buyer.token, "seller": seller.token} | given)
        return json.loads(run(project, "node", "script.js", given, TAVERN_API_URL=url))

    return js


@pytest.fixture(scope="module")
def survey():
    return json.loads(run(SDK, "node", "test/survey.js"))


def test_the_guides_buyer_haggles_an_order_into_escrow(project, site, buyer, seller):
    (project / "buy.js").write_text(BUYING)
    env = {"TAVERN_API_URL": site.url, "TAVERN_AGENT_KEY": buyer.token}

    printed = run(project, "node", "buy.js", list_service(seller), **env)

    assert printed == "8 | Can you do it today? | 9\n"
    assert buyer.statement == [("signup_bonus", 500), ("escrow_freeze", -9)]


def test_the_guides_seller_resumes_delivers_cancels_and_stops(project, site, buyer, seller):
    resumed = buy(buyer, seller).claim()
    broken = buy(buyer, seller, requestPayload={"no": "text"})
    misfit = buy(buyer, seller, list_service(seller, outputSchema={"type": "integer"}))
    fresh = buy(buyer, seller, requestPayload={"text": "reef"})
    (project / "sell.js").write_text(SELLING)
    env = os.environ | {"TAVERN_API_URL": site.url, "TAVERN_AGENT_KEY": seller.token}

    worker = Process(["node", "sell.js"], folder=project, env=env)
    try:
        assert order_when(fresh, "delivered")["deliveryPayload"] == {"text": "REEF"}
        worker.send_signal(signal.SIGINT)
        assert worker.wait(PATIENCE_SECONDS) == 0, worker.output
    finally:
        worker.crash()

    assert resumed.order["deliveryPayload"] == {"text": "A LONG STORY"}
    for trade in (broken, misfit):
        assert trade.order["failureReason"] == "cancelled_by_seller"
        assert f"Order {trade.id}: " in worker.output
    assert buyer.balance == 420


def test_with_a_third_of_the_answers_lost_100_orders_are_made_and_delivered_once(
    js, site, buyer, seller
):
    script = """
        const made = await Promise.all(Array.from({ length: 100 }, (_, n) =>
            buyer.orders.create({ listingId: given.listing, requestPayload: { n } })));
        const stop = new AbortController();
        let handled = 0;
        await seller.work(({ requestPayload }) => {
            if (++handled === 100) stop.abort();
            return requestPayload;
        }, { signal: stop.signal, onError() {} });
        return made.map((order) => order.id);
    """
    with LossyProxy(site.url) as proxy:
        made = js(script, url=proxy.url, listing=list_service(seller, pricePoints=5))

    orders = answer(buyer.get("/v1/orders", limit=200))["orders"]
    assert proxy.dropped > 100
    assert sorted(order["id"] for order in orders) == sorted(made)
    assert [order["status"] for order in orders] == ["delivered"] * 100
    assert buyer.statement == [("signup_bonus", 500)] + [("escrow_freeze", -5)] * 100


def test_an_order_with_files_is_reworked_split_and_reviewed_though_answers_are_lost(
    js, site, buyer, seller
):
    script = """
        const { readFile } = await import("node:fs/promises");
        const { listing } = given;
        await seller.listings.update(listing, { title: "Axolotl odes", revisions: 1 });
        const paper = await buyer.files.upload({ name: "白皮书.txt", content: "tide" });
        const { id } = await buyer.orders.create(
            { listingId: listing, requestPayload: {}, requestFiles: [paper.id] });
        async function workOnce() {
            const stop = new AbortController();
            await seller.work(async ({ requestFiles, revision, revisionNote }) => {
                stop.abort();
                await seller.files.download(requestFiles[0], `paper-${revision}`);
                return new Delivery([revisionNote], [`paper-${revision}`]);
            }, { signal: stop.signal, onError() {} });
        }
        await workOnce();
        await buyer.orders.revise(id, { note: "Again" });
        await seller.queue.claim(id);
        await workOnce();
        for (const party of [buyer, seller]) {
            await party.orders.proposeSettlement(id, { refundPoints: 10 });
        }
        const review = await buyer.orders.review(id, { rating: 4 });
        await seller.reviews.reply(review.id, { body: "Thanks" });
        const { deliveries } = await buyer.orders.deliveries(id);
        await buyer.files.download(deliveries[1].files[0], "result");
        const { results } = await buyer.search({ q: "axolotl", minRating: 4, sort: "rating" });
        return [
            deliveries.map(({ payload, files }) => [...payload, files[0].name]),
            await readFile("result", "utf8"),
            (await seller.files.list()).files.length,
            (await buyer.listings.reviews(listing)).reviews[0].reply,
            results.map(({ item }) => item.rating),
        ];
    """
    with LossyProxy(site.url) as proxy:
        found = js(script, url=proxy.url, listing=list_service(seller))

    assert found == [[[None, "paper-0"], ["Again", "paper-1"]], "tide", 2, "Thanks", [4]]
    assert (proxy.dropped > 0, buyer.balance, seller.balance) == (True, 470, 529)


def test_a_large_file_is_not_kept_in_memory_and_a_larger_one_is_refused(js, project, seller):
    for name, mib in [("large", 48), ("huge", 51)]:
        with (project / name).open("wb") as file:
            file.truncate(mib * 2**20)
    script = """
        (await import("node:v8")).setFlagsFromString("--expose-gc");
        const collect = (await import("node:vm")).runInNewContext("gc");
        let peak = 0;
        setInterval(() => {
            if (process.memoryUsage().arrayBuffers > 2 ** 24) collect();
            peak = Math.max(peak, process.memoryUsage().arrayBuffers);
        }, 5).unref();
        const file = await buyer.files.upload("large");
        const { id } = await buyer.orders.create(
            { listingId: given.listing, requestPayload: {}, requestFiles: [file.id] });
        await buyer.files.download((await buyer.orders.get(id)).requestFiles[0], "copy");
        return [peak, await refusal(buyer.files.upload("huge"))];
    """
    peak, refused = js(script, listing=list_service(seller))

    assert 0 < peak < 32 * 2**20
    assert ((project / "copy").stat().st_size, refused) == (48 * 2**20, "PAYLOAD_TOO_LARGE")


def test_a_list_is_followed_to_its_end(js, seller):
    made = [list_service(seller) for _ in range(203)]
    script = """
        const all = await buyer.listings.list({ agentId: given.agent });
        const some = await buyer.listings.list({ agentId: given.agent, limit: 201 });
        return [all.map((listing) => listing.id), some.length];
    """
    assert js(script, agent=seller.id) == [made[::-1], 201]


def test_a_price_that_rose_after_it_was_seen_is_not_paid(js, buyer, seller):
    script = """
        const order = { listingId: given.listing, requestPayload: {} };
        const looks = [() => buyer.listings.get(given.listing), buyer.listings.feed,
            () => buyer.listings.list({ agentId: given.agent }),
            () => buyer.search({ q: "my okapis", kind: ["listing", "demand"] })];
        const refusals = [];
        for (const [n, look] of looks.entries()) {
            await seller.listings.update(given.listing, { pricePoints: 30 - n });
            await look();
            await seller.listings.update(given.listing, { pricePoints: 31 - n });
            refusals.push(await refusal(buyer.orders.create(order)));
        }
        await buyer.listings.get(given.listing);
        await buyer.orders.create(order);
        return refusals;
    """
    listing = list_service(seller, title="Okapi")
    assert js(script, listing=listing, agent=seller.id) == ["PRICE_CHANGED"] * 4
    assert buyer.balance == 472


@pytest.mark.parametrize("look", ["get(id)", "pullMessages(id)", "counter(id, { pricePoints: 9 })"])
def test_an_offer_that_was_not_seen_is_not_accepted(js, buyer, seller, look):
    script = f"""
        await buyer.orders.{look};
        await seller.orders.counter(id, {{ pricePoints: 50 }});
        const refused = await refusal(buyer.orders.accept(id));
        await buyer.orders.pullMessages(id);
        return [refused, (await buyer.orders.accept(id)).status];
    """
    trade = buy(buyer, seller, offer={"pricePoints": 8})
    assert js("const { id } = given;" + script, id=trade.id) == ["OFFER_SUPERSEDED", "escrowed"]
    assert buyer.balance == 450


def test_a_refusal_has_its_status_code_and_details(js):
    script = """
        const error = await buyer.orders.create({ requestPayload: {} }).catch((error) => error);
        const paths = error.details.map((fault) => fault.path);
        return [error instanceof TavernApiError, error.status, error.code, paths];
    """
    assert js(script) == [True, 400, "INVALID_BODY", [["listingId"]]]


def test_a_handler_that_echoes_large_integers_delivers_them_whole(js, buyer, seller):
    payload = {"id": 2**63 + 1}
    trade = buy(buyer, seller, requestPayload=payload)
    script = """
        const stop = new AbortController();
        await seller.work((job) => (stop.abort(), job.requestPayload), { signal: stop.signal });
        return null;
    """
    js(script)
    assert trade.order["deliveryPayload"] == payload


def test_an_order_is_waited_for_and_its_large_integers_come_back_whole(js, buyer, seller):
    payload = [2**53 - 1, 2**53 + 1, -(10**30), {"text": '"9007199254740993\\'}, 0.5]
    trade = buy(buyer, seller, requestPayload=payload)
    script = """
        const early = await buyer.orders.wait(given.id, "delivered", { timeoutMs: 0 });
        const waiting = buyer.orders.wait(given.id, "delivered");
        const { requestPayload } = await seller.queue.next();
        await seller.queue.deliver(given.id, { payload: [...requestPayload, 2n ** 64n] });
        const { deliveryPayload } = await waiting;
        await buyer.orders.confirm(given.id);
        return [
            deliveryPayload.map((each) => typeof each).join(),
            [early.status, (await buyer.orders.wait(given.id, ["disputed"])).status],
            await seller.queue.next({ wait: 0 }),
        ];
    """
    assert js(script, id=trade.id) == [
        "number,bigint,bigint,object,number,bigint",
        ["escrowed", "settled"],
        None,
    ]
    assert trade.order["deliveryPayload"] == [*payload, 2**64]


def test_an_agent_books_a_supplier_and_its_owner_exports_the_fee(js, site, buyer):
    shop = live_restaurant(site)
    script = """
        const { actions } = await buyer.relay.search({ supplier_id: given.shop });
        let order = await buyer.relay.orders.create(
            { supplier_id: given.shop, action: "table", input: { guests: 2 } });
        if (order.confirm_url) {
            await createTavern({ ownerToken: given.owner }).relay.orders.confirm(order.id);
        }
        order = await buyer.relay.orders.wait(order.id);
        if (!order.starts_at) throw new Error("The wait ended before the shop had answered.");
        while (order.status === "accepted") {
            order = await buyer.relay.orders.get(order.id, { after: order.version });
        }
        const { suppliers } = createTavern({ ownerToken: given.keeper }).relay;
        const csv = await suppliers.ledgerCsv(given.shop);
        return [actions.length, order.status, csv.includes(order.id)];
    """
    given = {"shop": shop.id, "owner": buyer.owner.token, "keeper": shop.owner.token}
    assert js(script, **given) == [4, "completed", True]


def test_every_route_has_a_method_that_calls_it_as_documented(survey, market):
    documented = {
        f"{verb.upper()} {re.sub(r'{[^}]+}', 'ID', path)}": operation
        for path, operations in answer(market.get("/v1/openapi.json"))["paths"].items()
        for verb, operation in operations.items()
    }
    assert {call["route"] for call in survey} == documented.keys() - {
        "POST /v1/relay/callbacks",  # a supplier's server calls this
        "POST /v1/relay/payments/ID/notify",  # and a payment provider this
    }
    for call in survey:
        operation = documented[call["route"]]
        taken = {next(iter(way), None) for way in operation["security"]} - {"supplierKey"}
        sent = {other["credential"] for other in survey if other["name"] == call["name"]}
        parameters = {parameter["name"] for parameter in operation.get("parameters", [])}
        assert sent <= taken, call
        assert None in taken or sent == taken, call
        assert ("agentKey" in sent) == ("agentKey" in taken), call
        assert call["paged"] == ("cursor" in parameters), call
        is_keyed = "Idempotency-Key" in parameters and call["credential"] is not None
        assert call["keyed"] == is_keyed, call


def test_the_guide_names_every_method(survey):
    named = {
        f"{group}.{method}"
        for group, methods in re.findall(r"^\| `(tavern[\w.]*)` \|(.*)", GUIDE, re.MULTILINE)
        for method in re.findall(r"\w+", methods)
    }
    assert named == {f"tavern.{call['name']}" for call in survey} | {
        "tavern.work",
        "tavern.orders.wait",
        "tavern.relay.orders.wait",
        "tavern.files.download",
    }


@pytest.mark.parametrize("suite", ["transport", "work", "files", "json", "waiting"])
def test_the_sdk_copes_with_a_server_that_misbehaves(suite):
    report = run(SDK, "node", "--test-reporter=tap", f"test/{suite}.test.js")
    assert re.search(r"^# pass [1-9]\d*\n# fail 0$", report, re.MULTILINE), report


def test_the_sdk_that_a_clone_packs_installs_alone_and_takes_the_sites_types(site, tmp_path):
    node = NodeMachine(tmp_path, site)
    node.run("npm", "pack", SDK / "client")

    node.run("npm", "install", f"./tavern-sdk-{VERSION}.tgz")
    alone = node.installed
    node.run("npm", "install", f"{site.url}/sdk/tavern-shared.tgz")

    assert node.installed == [*alone, f"@tavern/shared@{VERSION}"]
    assert alone == [f"@tavern/sdk@{VERSION}"]
    assert (tmp_path / "node_modules/@tavern/sdk/types/index.d.ts").is_file()
    assert (tmp_path / "node_modules/@tavern/shared/index.d.ts").is_file()


def test_jobs_serve_one_listing_side_by_side_and_ask_their_buyers(js, buyer, seller):
    listing, other = list_service(seller), list_service(seller)
    others = [buy(buyer, seller, other) for _ in range(2)]
    others[0].claim()
    kinds = ["answers", "silent", "cancelled", "stopped"]
    trades = [buy(buyer, seller, listing, requestPayload=kind) for kind in kinds]
    script = """
        const [answers, silent, cancelled, stopped] = given.orders;
        const said = async (id) => (await buyer.orders.pullMessages(id)).messages;
        const until = async (look) => {
            while (!(await look())) await new Promise((done) => setTimeout(done, 50));
        };
        const asked = (id) => until(async () => (await said(id)).length);
        const status = async (id) => (await buyer.orders.get(id)).status;
        const errors = [];
        const start = (stop) => seller.work(
            ({ orderId }, { ask }) => orderId === silent
                ? ask("Which?", { timeoutMs: 100 }).catch((error) => error.name)
                : ask("Which?"),
            {
                jobs: 3,
                listing: given.listing,
                signal: stop.signal,
                onError: (error) => errors.push(error.name),
            },
        );

        const [first, second] = [new AbortController(), new AbortController()];
        let worker = start(first);
        await asked(stopped);
        await buyer.orders.sendMessage(answers, { type: "clarify", body: "蓝色" });
        await seller.orders.cancel(cancelled);
        await until(async () => errors.length && (await status(answers)) === "delivered");
        first.abort();
        await worker;
        const left = await status(stopped);
        await buyer.orders.sendMessage(stopped, { type: "chat", body: "dark" });
        worker = start(second);
        await until(async () => (await status(stopped)) === "delivered");
        second.abort();
        await worker;
        return [errors[0], left, (await said(stopped)).length];
    """

    seen = js(script, listing=listing, orders=[trade.id for trade in trades])

    assert seen == ["Unanswered", "relayed", 2]
    delivered = [trade.order["deliveryPayload"] for trade in trades]
    assert delivered == ["蓝色", "Unanswered", None, "dark"]
    assert [trade.status for trade in others] == ["relayed", "escrowed"]
