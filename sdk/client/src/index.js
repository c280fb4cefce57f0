import { accountRoutes } from "./accounts.js";
import { fileRoutes } from "./files.js";
import { marketRoutes } from "./market.js";
import { methodMakers } from "./methods.js";
import { relayRoutes } from "./relay.js";
import { Transport } from "./transport.js";
import { work } from "./work.js";

export { Unanswered } from "./asking.js";
export { TavernApiError } from "./errors.js";
export { TavernFileError } from "./files.js";
export { parseJson, stringifyJson } from "./json.js";
export { Delivery } from "./work.js";

/** @typedef {import("./contract.js").CallOptions} CallOptions */
/** @typedef {import("./contract.js").Handler} Handler */
/** @typedef {import("./contract.js").Settings} Settings */
/** @typedef {import("./contract.js").Upload} Upload */
/** @typedef {import("./contract.js").WaitOptions} WaitOptions */
/** @typedef {import("./contract.js").WorkOptions} WorkOptions */
/**
 * @typedef {ReturnType<typeof accountRoutes> & ReturnType<typeof marketRoutes> & {
 *   files: ReturnType<typeof fileRoutes>,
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
  const transport = new Transport(settings);
  const makers = methodMakers(transport);
  const files = fileRoutes(transport, makers);
  const market = marketRoutes(makers);
  return {
    ...accountRoutes(makers),
    ...market,
    files,
    relay: relayRoutes(makers),
    work: (handler, options) => work({ ...market, files }, handler, options),
  };
}
