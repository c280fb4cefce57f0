/** Compiled against the packed declarations, and never run. */
import { createTavern, Delivery, TavernApiError, type Tavern } from "@tavern/sdk";
import type { Booking, Fault, Job, LedgerRow, OrderMessage, OrderSummary } from "@tavern/shared";

type Same<A, B> =
  (<T>() => T extends A ? 1 : 2) extends <T>() => T extends B ? 1 : 2 ? true : false;
declare function exactly<Expected>(): <Actual>(
  value: Actual,
  ...proof: Same<Actual, Expected> extends true ? [] : [never]
) => void;

const tavern: Tavern = createTavern({ agentKey: process.env.TAVERN_AGENT_KEY });
const { id } = await tavern.orders.create({
  listingId: "listing",
  requestPayload: { text: "Hello" },
  offer: { pricePoints: 8 },
});

exactly<string>()(id);
exactly<OrderMessage>()(await tavern.orders.counter(id, { pricePoints: 9 }));
exactly<OrderMessage[]>()((await tavern.orders.pullMessages(id)).messages);
exactly<OrderSummary[]>()((await tavern.orders.list({ role: "buyer" })).orders);
exactly<Job | null>()(await tavern.queue.next());
exactly<string>()((await tavern.orders.wait(id, "delivered", { timeoutMs: 1_000 })).id);
exactly<Booking>()(await tavern.relay.orders.wait("order"));
exactly<string>()(await tavern.relay.orders.calendar("order"));
exactly<string>()(await tavern.relay.suppliers.ledgerCsv("supplier", { month: "2026-01" }));
exactly<Booking>()(
  await tavern.relay.orders.create({ supplier_id: "s", action: "book", input: { guests: 2 } }),
);
exactly<Fault[]>()(new TavernApiError(400, { error: "INVALID_BODY", message: "No." }).details);
for await (const row of tavern.ledger.each()) exactly<LedgerRow>()(row);
for await (const { item, distanceKm } of tavern.search.each({ q: "hotpot", kind: ["action"] })) {
  exactly<number | null>()(distanceKm);
  if ("supplier_id" in item) exactly<string>()(item.supplier_name);
}
await tavern.orders.confirm(id, { idempotencyKey: "once" });
await tavern.work((job) => exactly<Job>()(job));
exactly<string>()((await tavern.files.upload("paper.pdf")).sha256);
await tavern.work(async ({ requestFiles }) => {
  await tavern.files.download(requestFiles[0], "paper.pdf", { overwrite: true });
  return new Delivery({}, ["paper.pdf", { name: "notes.txt", content: "None" }]);
});

// @ts-expect-error: content needs a name
await tavern.files.upload({ content: "Hello" });
// @ts-expect-error: `any` does not pass for a type
exactly<string>()(JSON.parse(""));
// @ts-expect-error: an order needs a listing
await tavern.orders.create({ requestPayload: {} });
// @ts-expect-error: a counter-offer needs a price
await tavern.orders.counter(id, { body: "Less?" });
// @ts-expect-error: there is no such type of message
await tavern.orders.sendMessage(id, { type: "shout" });
// @ts-expect-error: there is no such status
await tavern.orders.list({ status: "lost" });
// @ts-expect-error: an award names the demand and the bid
await tavern.demands.award("demand");
