import { accountRoutes } from "./accounts.js";
import { marketRoutes } from "./market.js";
import { methodMakers } from "./methods.js";
import { relayRoutes } from "./relay.js";
import { Transport } from "./transport.js";
import { work } from "./work.js";

export { TavernApiError } from "./errors.js";

/** @typedef {import("./contract.js").CallOptions} CallOptions */
/** @typedef {import("./contract.js").Handler} Handler */
/** @typedef {import("./contract.js").Settings} Settings */
/** @typedef {import("./contract.js").WorkOptions} WorkOptions */
/**
 * @typedef {ReturnType<typeof accountRoutes> & ReturnType<typeof marketRoutes> & {
 *   relay: ReturnType<typeof relayRoutes>,
 *   work: (handler: Handler, options?: WorkOptions) => Promise<void>,
 * }} Tavern
 */

/**
 * A client for one server. Each call sends the one credential that its route takes.
 * @param {Settings} [settings]
 * @returns {Tavern}
 */
export function createTavern(settings = {}) {
  const makers = methodMakers(new Transport(settings));
  const market = marketRoutes(makers);
  return {
    ...accountRoutes(makers),
    ...market,
    relay: relayRoutes(makers),
    work: (handler, options) => work(market, handler, options),
  };
}
