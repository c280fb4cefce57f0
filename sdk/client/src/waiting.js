/** @import { Method, Output, WaitOptions } from "./contract.js" */
import { pause } from "./transport.js";

const ENDED = ["settled", "refunded", "failed"];
const LONGEST_POLL_SECONDS = 25;

/**
 * @param {Method<"GET /v1/orders/{order_id}">} get
 * @param {string} id
 * @param {string | string[]} statuses
 * @param {WaitOptions} options
 */
export async function waitForOrder(get, id, statuses, { timeoutMs = 300_000, ...options }) {
  const wanted = ENDED.concat(statuses);
  if (wanted.some((status) => typeof status !== "string")) {
    throw new TypeError("orders.wait takes an id, a status or a list of them, and then options.");
  }
  const deadline = performance.now() + timeoutMs;
  for (let pauseMs = 100; ; pauseMs = Math.min(pauseMs * 1.5, 2_000)) {
    const order = await get(id, options);
    const leftMs = deadline - performance.now();
    if (wanted.includes(order.status) || !(leftMs > 0)) return order;
    await pause(Math.min(pauseMs, leftMs), options.signal);
  }
}

/**
 * @param {Method<"GET /v1/relay/orders/{order_id}">} get
 * @param {string} id
 * @param {WaitOptions} options
 */
export async function waitForSupplier(get, id, { timeoutMs = 60_000, ...options }) {
  const deadline = performance.now() + timeoutMs;
  let order = await get(id, { wait: 0 }, options);
  while (awaitsSupplier(order)) {
    const wait = Math.min(Math.round((deadline - performance.now()) / 1_000), LONGEST_POLL_SECONDS);
    if (!(wait > 0)) break;
    order = await get(id, { after: order.version, wait }, options);
  }
  return order;
}

/** @param {Output<"GET /v1/relay/orders/{order_id}">} order */
function awaitsSupplier({ change, status, starts_at, pending_proposal_id }) {
  if (change && ["awaiting_confirmation", "sent"].includes(change.status)) {
    return change.status === "sent";
  }
  return (["sent", "accepted"].includes(status) && !starts_at) || Boolean(pending_proposal_id);
}
