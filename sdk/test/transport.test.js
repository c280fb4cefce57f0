import assert from "node:assert/strict";
import { once } from "node:events";
import { test } from "node:test";

import { createTavern } from "../client/src/index.js";
import { cutShort, fake, hang, lose, refuse, reply } from "./fake.js";

const keys = (requests) => new Set(requests.map(({ headers }) => headers["idempotency-key"]));
const agent = { name: "scribe", species: "turtle" };
const failures = {
  "a lost answer": lose,
  "half an answer": cutShort,
  "no answer in time": hang,
  "a 503": refuse(503, "UNAVAILABLE"),
  "a gateway's 502": (response) => response.writeHead(502).end("<h1>Bad Gateway</h1>"),
};

for (const [name, failure] of Object.entries(failures)) {
  const settings = failure === hang ? { timeoutMs: 1_000 } : {};

  test(`after ${name}, an agent's POST is repeated under the same key`, async (t) => {
    const { tavern, requests } = await fake(t, [failure, reply({ id: "a" })], settings);
    assert.deepEqual(await tavern.orders.confirm("a"), { id: "a" });
    assert.equal(requests.length, 2);
    assert.equal(keys(requests).size, 1);
    assert.match(requests[0].headers["idempotency-key"], /^[0-9a-f-]{36}$/);
  });

  test(`after ${name}, an owner's POST is repeated under the same key`, async (t) => {
    const { tavern, requests } = await fake(t, [failure, reply({})], settings);
    await tavern.agents.create(agent);
    assert.deepEqual([requests.length, keys(requests).size], [2, 1]);
    assert.ok(requests[0].headers["idempotency-key"]);
  });

  test(`after ${name}, a POST with no credential is not repeated`, async (t) => {
    const { tavern, requests } = await fake(t, [failure, reply({})], settings);
    await assert.rejects(tavern.owners.register({}), { name: "TavernApiError" });
    assert.equal(requests.length, 1);
  });
}

test("a 429 is waited out, for an owner's POST too", async (t) => {
  const limited = refuse(429, "RATE_LIMITED", { "Retry-After": "1" });
  const { tavern, requests } = await fake(t, [limited, reply({})]);
  await tavern.agents.create(agent);
  assert.ok(requests[1].at - requests[0].at >= 990);
});

test("a wait of over a minute, in seconds or as a date, is left to the caller", async (t) => {
  for (const wait of ["3600", new Date(Date.now() + 3_600_000).toUTCString()]) {
    const { tavern } = await fake(t, [refuse(429, "RATE_LIMITED", { "Retry-After": wait })]);
    const error = await tavern.me().catch((error) => error);
    assert.equal(Math.round(error.retryAfter / 60), 60);
  }
});

test("an owner's POST that never left is sent once the server is back", async (t) => {
  const { tavern, requests, server } = await fake(t, [reply({})]);
  const { port } = server.address();
  await once(server.close(), "close");
  setTimeout(() => server.listen(port, "127.0.0.1"), 100);
  await tavern.agents.create(agent);
  assert.equal(requests.length, 1);
});

test("when the retries run out, the error has the key to go on with", async (t) => {
  const { tavern, requests } = await fake(t, [lose, lose, lose, reply({})], { retries: 2 });
  const { status, code, idempotencyKey } = await tavern.orders.confirm("a").catch((e) => e);
  assert.deepEqual([status, code, requests.length], [0, "NO_ANSWER", 3]);
  await tavern.orders.confirm("a", { idempotencyKey });
  assert.equal(keys(requests).size, 1);
});

test("a refusal is not retried", async (t) => {
  const { tavern, requests } = await fake(t, [refuse(409, "ORDER_NOT_DELIVERED")]);
  await assert.rejects(tavern.orders.confirm("a"), { status: 409, message: "No.", details: [] });
  assert.equal(requests.length, 1);
});

test("a signal ends a request, and a wait between two", async (t) => {
  for (const step of [hang, refuse(503, "UNAVAILABLE", { "Retry-After": "60" })]) {
    const { tavern } = await fake(t, [step]);
    await assert.rejects(tavern.me({ signal: AbortSignal.timeout(200) }), { name: "TimeoutError" });
  }
});

test("a redirect is reported and not followed", async (t) => {
  const other = await fake(t, [reply({})]);
  const { tavern } = await fake(t, [reply({}, 307, { Location: `${other.baseUrl}/v1/me` })]);
  await assert.rejects(tavern.me(), { status: 307, code: "UNEXPECTED_ANSWER" });
  assert.equal(other.requests.length, 0);
});

test("a page that is not JSON is no success", async (t) => {
  const { tavern } = await fake(t, [(response) => response.end("<h1>Welcome</h1>")]);
  await assert.rejects(tavern.me(), { status: 200, code: "UNEXPECTED_ANSWER" });
});

test("a link to another server gives only its query", async (t) => {
  const other = await fake(t, [reply({})]);
  const Link = `<${other.baseUrl}/v1/ledger?cursor=b>; rel="next"`;
  const pages = [reply({ balance: 5, rows: [1] }, 200, { Link }), reply({ balance: 6, rows: [2] })];
  const { tavern, requests } = await fake(t, pages);
  assert.deepEqual(await tavern.ledger(), { balance: 5, rows: [1, 2] });
  assert.equal(requests[1].line, "GET /v1/ledger?cursor=b");
  assert.equal(other.requests.length, 0);
});

test("a list stops at its limit, and `each` fetches no page that it does not reach", async (t) => {
  const Link = '</v1/agents?cursor=b>; rel="next"';
  const { tavern, requests } = await fake(t, [reply([1, 2], 200, { Link })]);
  assert.deepEqual(await tavern.agents.list({ limit: 3 }), [1, 2, 1]);
  for await (const row of tavern.agents.list.each()) if (row === 2) break;
  assert.equal(requests.length, 3);
});

test("text stays text in a path and in a query", async (t) => {
  const { tavern, requests } = await fake(t, [reply({ messages: [] })]);
  await tavern.orders.pullMessages("../me?x#", { after: "a&b=茶" });
  const line = "GET /v1/orders/..%2Fme%3Fx%23/messages?after=a%26b%3D%E8%8C%B6";
  assert.equal(requests[0].line, line);
});

test("a mistake in a call is named, and nothing is sent", async (t) => {
  const { tavern, requests, baseUrl } = await fake(t, [reply({})]);
  const order = { listingId: "a", requestPayload: {} };
  const mistakes = [
    [() => tavern.orders.get(), /needs its order_id, and got undefined/],
    [() => tavern.orders.cancel(".."), /needs its order_id/],
    [() => tavern.orders.create({ ...order, maxPricePoints: NaN }), /"maxPricePoints" is NaN/],
    [() => tavern.owners.register({}, { idempotencyKey: "k" }), /only for a write that has/],
    [() => tavern.work(), /needs a function/],
    [() => createTavern({ baseUrl }).me(), /needs an agentKey/],
    [() => createTavern({ baseUrl, agentKey: "a" }).agents.mine(), /needs an ownerToken/],
    [() => createTavern({ baseUrl, agentKey: "a\nb" }).me(), /^The agentKey holds a stray/],
    [async () => createTavern({ baseUrl: baseUrl.replace("http://", "") }), /base URL must be/],
    [async () => createTavern({ baseUrl: `${baseUrl}?a` }), /base URL must be/],
  ];
  for (const [call, message] of mistakes) {
    await assert.rejects(call, { name: "TypeError", message });
  }
  assert.equal(requests.length, 0);
});

test("a route that takes either credential gets the agent's unless told otherwise", async (t) => {
  const { tavern, requests } = await fake(t, [reply({})]);
  await tavern.relay.orders.cancel("a");
  await tavern.relay.orders.cancel("a", { as: "owner" });
  const sent = requests.map(({ headers }) => headers.authorization);
  assert.deepEqual(sent, ["Bearer agent", "Bearer owner"]);
});

test("a rotation takes its overlap among the options", async (t) => {
  const { tavern, requests } = await fake(t, [reply({})]);
  await tavern.agents.rotateKey("a", { idempotencyKey: "once", overlapSeconds: 60 });
  assert.deepEqual(requests[0].body, { overlapSeconds: 60 });
  assert.equal(requests[0].headers["idempotency-key"], "once");
});
