import assert from "node:assert/strict";
import { test } from "node:test";

import { fake, lose, reply } from "./fake.js";

test("a wait outlasts a lost answer", async (t) => {
  const script = [reply({ status: "relayed" }), lose, reply({ status: "delivered" })];
  const { tavern } = await fake(t, script);
  assert.equal((await tavern.orders.wait("a", "delivered")).status, "delivered");
});

test("a wait ends with its signal, and refuses options in place of a status", async (t) => {
  const { tavern } = await fake(t, [reply({ status: "relayed" })]);
  const signal = AbortSignal.timeout(50);
  await assert.rejects(tavern.orders.wait("a", "delivered", { signal }), { name: "TimeoutError" });
  await assert.rejects(tavern.orders.wait("a", { timeoutMs: 1 }), TypeError);
});

test("a booking is polled from its version until the supplier owes nothing", async (t) => {
  const booked = { status: "accepted", starts_at: "2030-01-01T00:00:00Z" };
  const { tavern, requests } = await fake(t, [
    reply({ ...booked, version: 3, change: { status: "sent" } }),
    reply({ ...booked, version: 4, change: { status: "changed" } }),
  ]);
  assert.equal((await tavern.relay.orders.wait("a")).version, 4);
  assert.equal(requests[1].line, "GET /v1/relay/orders/a?after=3&wait=25");
});
