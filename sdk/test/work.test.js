import assert from "node:assert/strict";
import { once } from "node:events";
import { test } from "node:test";

import { Delivery } from "../client/src/index.js";
import { fake, lose, refuse, reply } from "./fake.js";

const START = "GET /v1/orders?role=seller&status=relayed&limit=200";
const POLL = "GET /v1/queue/next";
const DELIVER = "POST /v1/queue/orders/a/deliver";
const LOOK = "GET /v1/orders/a";
const CANCEL = "POST /v1/orders/a/cancel";

const due = (ms) => new Date(Date.now() + ms).toISOString();
const job = (ms) => (response) =>
  reply({ orderId: "a", revision: 0, deliverBy: due(ms) })(response);
const nothingClaimed = reply({ orders: [] });
const claimed = (ms) => [
  reply({ orders: [{ id: "a" }] }),
  reply({ status: "relayed", deliverBy: due(ms) }),
];

/** Works through the script, after which the key is refused. Gives the requests in between. */
async function worked(t, script, handler) {
  const steps = [...script, refuse(401, "UNAUTHORIZED")];
  const { tavern, requests } = await fake(t, steps, { retries: 0 });
  await assert.rejects(tavern.work(handler, { onError() {} }), { code: "UNAUTHORIZED" });
  return requests.slice(1, -1).map(({ line }) => line);
}

test("an order whose poll was lost is found and delivered", async (t) => {
  const lines = await worked(t, [nothingClaimed, lose, ...claimed(60_000), reply({})], () => 1);
  assert.deepEqual(lines, [POLL, START, LOOK, DELIVER]);
});

test("a handler that overruns is told to stop, and its order is cancelled", async (t) => {
  let told;
  const handler = (_, { signal }) => new Promise(() => (told = signal));
  assert.deepEqual(await worked(t, [nothingClaimed, job(500), reply({}), reply({})], handler), [
    POLL,
    LOOK,
    CANCEL,
  ]);
  assert.equal(told.aborted, true);
});

test("a resumed order that is overdue is cancelled without being worked on", async (t) => {
  const lines = await worked(t, [...claimed(-1), reply({}), reply({})], () => "late");
  assert.deepEqual(lines, [LOOK, LOOK, CANCEL]);
});

test("a result is kept through an outage", async (t) => {
  let runs = 0;
  const lines = await worked(t, [nothingClaimed, job(60_000), lose, lose, reply({})], () => ++runs);
  assert.deepEqual([lines, runs], [[POLL, DELIVER, DELIVER, DELIVER], 1]);
});

test("a delivery that may have arrived is not cancelled when its order falls due", async (t) => {
  const loseLate = (response) => setTimeout(lose, 1_100, response);
  const lines = await worked(t, [nothingClaimed, job(1_000), loseLate, nothingClaimed], () => 1);
  assert.deepEqual(lines, [POLL, DELIVER, START]);
});

test("an order that has moved on is left alone", async (t) => {
  const script = [nothingClaimed, job(60_000), refuse(409, "ORDER_NOT_CLAIMED")];
  assert.deepEqual(await worked(t, script, () => 1), [POLL, DELIVER]);
});

test("a failure does not cancel a rework that came after its job", async (t) => {
  const script = [nothingClaimed, job(-1), reply({ revision: 1 })];
  assert.deepEqual(await worked(t, [...script, reply(null)], () => 1), [POLL, LOOK, POLL]);
});

test("a delivery whose file finds no room is cancelled", async (t) => {
  const script = [nothingClaimed, job(60_000), refuse(409, "STORAGE_FULL"), reply({}), reply({})];
  const lines = await worked(t, script, () => new Delivery({}, [{ name: "a", content: "1" }]));
  assert.deepEqual(lines, [POLL, "POST /v1/files?name=a", LOOK, CANCEL]);
});

test("the signal ends a waiting poll", async (t) => {
  const stop = new AbortController();
  const { tavern, requests } = await fake(t, [nothingClaimed, () => stop.abort()]);
  await tavern.work(() => 1, { signal: stop.signal });
  assert.equal(requests.length, 2);
});

test("no order is claimed while every job is busy, and none in hand is resumed", async (t) => {
  const due60 = due(60_000);
  const order = (orderId) => reply({ orderId, revision: 0, deliverBy: due60 });
  const inHand = [
    reply({ orders: [{ id: "a" }] }),
    reply({ status: "relayed", revision: 0, deliverBy: due60 }),
  ];
  const script = [nothingClaimed, order("a"), lose, ...inHand, order("b"), reply({})];
  const { tavern, requests } = await fake(t, script, { retries: 0 });
  const stop = new AbortController();
  const started = [];
  const handler = async ({ orderId }) => {
    if (started.push(orderId) === 2) setTimeout(() => stop.abort(), 100);
    await once(stop.signal, "abort");
    return 1;
  };
  await tavern.work(handler, { jobs: 2, signal: stop.signal, onError() {} });
  const lines = requests.map(({ line }) => line);
  assert.deepEqual(lines.slice(0, 6), [START, POLL, POLL, START, LOOK, POLL]);
  assert.deepEqual(lines.slice(6).sort(), [DELIVER, "POST /v1/queue/orders/b/deliver"]);
});
