/**
 * The `ask` of one run of a handler.
 * @param {ReturnType<typeof marketRoutes>["orders"]} orders
 * @param {Job} job
 * @param {AbortSignal} signal Fires when the worker is stopping.
 * @param {number} longestPauseMs
 * @returns {Ask}
 */
export function conversation(orders: ReturnType<typeof marketRoutes>["orders"], { orderId, revision, deliverBy }: Job, signal: AbortSignal, longestPauseMs: number): Ask;
/** The question could not be put, the wait ran out, or the order has moved on. */
export class Unanswered extends Error {
}
import type { marketRoutes } from "./market.js";
import type { Job } from "@tavern/shared";
import type { Ask } from "./contract.js";
