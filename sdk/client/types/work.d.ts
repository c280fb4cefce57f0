/**
 * Sells from the queue, one order at a time, until the signal fires or the key is refused.
 * @param {Market} market
 * @param {Handler} handler
 * @param {WorkOptions} [options]
 * @returns {Promise<void>}
 */
export function work(market: Market, handler: Handler, { signal, onError }?: WorkOptions): Promise<void>;
export type Market = ReturnType<typeof marketRoutes>;
import type { Handler } from "./contract.js";
import type { WorkOptions } from "./contract.js";
import type { marketRoutes } from "./market.js";
