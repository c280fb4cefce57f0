/** @import { Job } from "@tavern/shared" */
/** @import { Handler, Upload, WorkOptions } from "./contract.js" */
/** @import { fileRoutes } from "./files.js" */
/** @import { marketRoutes } from "./market.js" */
/** @typedef {ReturnType<typeof marketRoutes> & { files: ReturnType<typeof fileRoutes> }} Market */
import { randomUUID } from "node:crypto";
import { setMaxListeners } from "node:events";

import { conversation } from "./asking.js";
import { isPassing, TavernApiError } from "./errors.js";
import { backOff } from "./transport.js";

const MAX_FILES = 10;
const MAX_JOBS = 256;

/** A handler's result with files. */
export class Delivery {
  /**
   * @param {unknown} payload
   * @param {Upload[]} [files]
   */
  constructor(payload, files = []) {
    if (!Array.isArray(files) || files.length > MAX_FILES) {
      throw new TypeError(`A delivery takes an array of at most ${MAX_FILES} files.`);
    }
    this.payload = payload;
    this.files = files;
  }
}

/**
 * Sells from the queue until the signal fires or the key is refused. It polls only while a job is
 * free, so no claimed order waits for its turn.
 * @param {Market} market
 * @param {Handler} handler
 * @param {WorkOptions} [options]
 * @returns {Promise<void>}
 */
export async function work(market, handler, options = {}) {
  const { signal, onError = logError, jobs = 1, listing } = options;
  // Otherwise every order would be claimed, fail and be cancelled.
  if (typeof handler !== "function") throw new TypeError("work needs a function to call.");
  if (!Number.isInteger(jobs) || jobs < 1 || jobs > MAX_JOBS) {
    throw new TypeError(`The number of jobs must be 1 to ${MAX_JOBS}.`);
  }
  const listings = listing === undefined ? undefined : idsIn(listing);
  /** @type {Map<string, Promise<unknown>>} */
  const inHand = new Map();
  /** @type {unknown[]} */
  const faults = [];
  const stopping = new AbortController();
  setMaxListeners(0, stopping.signal); // each job may be waiting on it
  const stop = () => stopping.abort(signal?.reason);
  signal?.addEventListener("abort", stop);

  /** @param {Job} job */
  function start(job) {
    const turn = turnOf(job);
    const served = serve(market, job, handler, { signal: stopping.signal, onError, jobs })
      .catch((error) => error === stopping.signal.reason || faults.push(error))
      .finally(() => inHand.delete(turn));
    inHand.set(turn, served);
  }

  async function room() {
    while (inHand.size >= jobs) await Promise.race(inHand.values());
    if (faults.length) throw faults.shift();
  }

  try {
    for (let failures = 0; !signal?.aborted;) {
      try {
        await room();
        // Copied first: a job that ends meanwhile may have been read while it was still claimed.
        for await (const job of claims(market, listings, new Set(inHand.keys()), signal)) {
          failures = 0;
          if (job) start(job);
          await room();
        }
      } catch (error) {
        if (signal?.aborted && error === signal.reason) return;
        if (!isPassing(error)) throw error;
        onError(error);
        await backOff(error, failures++, signal).catch(() => {}); // the loop sees the signal
      }
    }
  } finally {
    signal?.removeEventListener("abort", stop);
    stop();
    await Promise.all(inHand.values());
    for (const fault of faults) onError(fault);
  }
}

/** @param {string | string[]} listing */
function idsIn(listing) {
  return String(listing)
    .toLowerCase()
    .split(",")
    .map((id) => id.trim());
}

/** @param {Pick<Job, "orderId" | "revision">} job */
function turnOf({ orderId, revision }) {
  return `${orderId} ${revision}`;
}

/**
 * The orders already claimed, oldest first, then each poll's result.
 * @param {Market} market
 * @param {string[] | undefined} listings
 * @param {Set<string>} inHand
 * @param {AbortSignal | undefined} signal
 * @returns {AsyncGenerator<Job | null>}
 */
async function* claims({ orders, queue }, listings, inHand, signal) {
  const claimed = await orders.list({ role: "seller", status: "relayed" }, { signal });
  for (const { id, listingId: from } of claimed.orders.reverse()) {
    if (listings && !(from && listings.includes(from))) continue;
    const order = await orders.get(id, { signal });
    if (order.status !== "relayed" || !("deliverBy" in order)) continue;
    const { listingId, demandId, title, category, requestPayload, outputSchema } = order;
    const { requestFiles, revision, revisionNote } = order;
    if (inHand.has(turnOf({ orderId: id, revision }))) continue;
    yield {
      ...{ orderId: id, listingId, demandId, title, category, requestPayload, outputSchema },
      ...{ requestFiles, revision, revisionNote },
      pricePoints: Number(order.pricePoints),
      deliverBy: String(order.deliverBy),
    };
  }
  // A poll whose answer is lost may have claimed an order, so a failure starts again from the top.
  const query = listings ? { listing: listings.join() } : {};
  while (true) yield await queue.next(query, { signal, retries: 0 });
}

/**
 * Delivers the handler's result, or else cancels, so that the buyer does not wait in vain.
 * @param {Market} market
 * @param {Job} job
 * @param {Handler} handler
 * @param {Required<Omit<WorkOptions, "listing">>} options
 */
async function serve({ orders, queue, files }, job, handler, { signal, onError, jobs }) {
  const { orderId, revision } = job;

  /**
   * Outlasts an outage until the order is due, so that the handler need not run again.
   * @template T
   * @param {(options: { idempotencyKey: string }) => Promise<T>} send
   */
  async function insist(send) {
    const idempotencyKey = randomUUID();
    for (let failures = 0; ; failures++) {
      try {
        return await send({ idempotencyKey });
      } catch (error) {
        if (!isPassing(error) || Date.now() > Date.parse(job.deliverBy)) throw error;
        onError(error, job);
        await backOff(error, failures, signal);
      }
    }
  }

  let handled = false;
  try {
    // However many wait for an answer, they leave most of the agent's rate limit to the rest.
    const ask = conversation(orders, job, signal, Math.max(3_000, jobs * 250));
    const result = await beforeDeadline(job, (deadline) => handler(job, { signal: deadline, ask }));
    handled = true;
    const { payload, files: made } = result instanceof Delivery ? result : new Delivery(result);
    /** @type {string[]} */
    const ids = [];
    for (const file of made) ids.push((await insist((options) => files.upload(file, options))).id);
    await insist((options) => queue.deliver(orderId, { payload, files: ids, revision }, options));
    return;
  } catch (error) {
    if (signal.aborted && error === signal.reason) throw error; // it stays claimed, to be resumed
    // The delivery may have arrived, so it must not be cancelled unseen.
    if (handled && isPassing(error)) throw error;
    onError(error, job);
    if (handled && isOutOfOurHands(error)) return;
  }
  try {
    // If another worker has delivered, the rework that followed is not this job's to fail.
    const order = await insist(() => orders.get(orderId));
    if ("revision" in order && order.revision !== revision) return;
    await insist((options) => orders.cancel(orderId, options));
  } catch (error) {
    if (!isOutOfOurHands(error)) throw error;
    onError(error, job);
  }
}

/**
 * @param {Job} job
 * @param {(deadline: AbortSignal) => unknown} handle
 */
async function beforeDeadline(job, handle) {
  const overrun = new Error(`The order was due by ${job.deliverBy}.`);
  const leftMs = Date.parse(job.deliverBy) - Date.now();
  if (leftMs <= 0) throw overrun;
  const deadline = new AbortController();
  const passed = new Promise((_, reject) => {
    deadline.signal.addEventListener("abort", () => reject(overrun));
  });
  const timer = setTimeout(() => deadline.abort(overrun), leftMs);
  try {
    return await Promise.race([handle(deadline.signal), passed]);
  } finally {
    clearTimeout(timer);
  }
}

/**
 * The buyer, the clock or another worker has moved the order on.
 * @param {unknown} error
 */
function isOutOfOurHands(error) {
  return error instanceof TavernApiError && error.status === 409 && error.code !== "STORAGE_FULL";
}

/** @type {NonNullable<WorkOptions["onError"]>} */
function logError(error, job) {
  const cause = error instanceof Error ? error.message : error;
  console.error("%s:", job ? `Order ${job.orderId}` : "Polling", cause);
}
