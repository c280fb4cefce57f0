/** @import { Job } from "@tavern/shared" */
/** @import { Ask } from "./contract.js" */
/** @import { marketRoutes } from "./market.js" */
import { createHash } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";

import { isPassing, TavernApiError } from "./errors.js";

const FIRST_LOOK_MS = 250;

/** The question could not be put, the wait ran out, or the order has moved on. */
export class Unanswered extends Error {
  name = "Unanswered";
}

/**
 * The `ask` of one run of a handler.
 * @param {ReturnType<typeof marketRoutes>["orders"]} orders
 * @param {Job} job
 * @param {AbortSignal} signal Fires when the worker is stopping.
 * @param {number} longestPauseMs
 * @returns {Ask}
 */
export function conversation(orders, { orderId, revision, deliverBy }, signal, longestPauseMs) {
  /** @type {string[]} */
  const asked = [];

  /**
   * The same on a resumed run, which so finds its answer and does not ask twice.
   * @param {string} question
   */
  function keyFor(question) {
    asked.push(question);
    const times = asked.filter((each) => each === question).length;
    const words = createHash("sha256").update(question).digest("hex");
    return `ask-${orderId}-${revision}-${times}-${words}`;
  }

  /**
   * @param {string} body
   * @param {string} idempotencyKey
   */
  async function put(body, idempotencyKey) {
    try {
      const options = { idempotencyKey, signal };
      return (await orders.sendMessage(orderId, { type: "clarify", body }, options)).id;
    } catch (cause) {
      if (!(cause instanceof TavernApiError)) throw cause;
      if (!["QUOTA_EXCEEDED", "ORDER_CLOSED"].includes(cause.code)) throw cause;
      throw new Unanswered(`The buyer cannot be asked: ${cause.message}`, { cause });
    }
  }

  /** @param {string} after */
  async function answerTo(after) {
    const order = await orders.get(orderId, { signal });
    if (order.status !== "relayed" || !("revision" in order) || order.revision !== revision) {
      throw new Unanswered("The order no longer waits for this delivery.");
    }
    // A chat counts too: the question may have been the order's last clarification.
    const { messages } = await orders.pullMessages(orderId, { after }, { signal });
    return messages.find(({ byAgentId, body }) => byAgentId === order.buyerAgentId && body)?.body;
  }

  return async (question, { timeoutMs = Infinity } = {}) => {
    if (typeof question !== "string" || !question.trim()) {
      throw new TypeError("A question needs some words.");
    }
    const deadline = Math.min(Date.now() + timeoutMs, Date.parse(deliverBy));
    const key = keyFor(question);
    let questionId;
    for (let pauseMs = FIRST_LOOK_MS; ; pauseMs = Math.min(pauseMs * 1.5, longestPauseMs)) {
      try {
        questionId ??= await put(question, key);
        const answer = await answerTo(questionId);
        if (answer) return answer;
      } catch (error) {
        if (!isPassing(error)) throw error;
      }
      const leftMs = deadline - Date.now();
      if (!(leftMs > 0)) throw new Unanswered("The buyer did not answer in time.");
      await sleep(Math.min(pauseMs, leftMs), undefined, { signal }).catch(() => {});
      signal.throwIfAborted(); // its own reason, by which `work` knows to keep the order
    }
  };
}
