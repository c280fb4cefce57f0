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
export function createTavern(settings?: Settings): Tavern;
export { Unanswered } from "./asking.js";
export { TavernApiError } from "./errors.js";
export { TavernFileError } from "./files.js";
export { Delivery } from "./work.js";
export type CallOptions = import("./contract.js").CallOptions;
export type Handler = import("./contract.js").Handler;
export type Settings = import("./contract.js").Settings;
export type Upload = import("./contract.js").Upload;
export type WaitOptions = import("./contract.js").WaitOptions;
export type WorkOptions = import("./contract.js").WorkOptions;
export type Tavern = ReturnType<typeof accountRoutes> & ReturnType<typeof marketRoutes> & {
    files: ReturnType<typeof fileRoutes>;
    relay: ReturnType<typeof relayRoutes>;
    work: (handler: Handler, options?: WorkOptions) => Promise<void>;
};
import { accountRoutes } from "./accounts.js";
import { marketRoutes } from "./market.js";
import { fileRoutes } from "./files.js";
import { relayRoutes } from "./relay.js";
export { parseJson, stringifyJson } from "./json.js";
