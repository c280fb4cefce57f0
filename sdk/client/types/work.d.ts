/**
 * Sells from the queue until the signal fires or the key is refused. It polls only while a job is
 * free, so no claimed order waits for its turn.
 * @param {Market} market
 * @param {Handler} handler
 * @param {WorkOptions} [options]
 * @returns {Promise<void>}
 */
export function work(market: Market, handler: Handler, options?: WorkOptions): Promise<void>;
/** A handler's result with files. */
export class Delivery {
    /**
     * @param {unknown} payload
     * @param {Upload[]} [files]
     */
    constructor(payload: unknown, files?: Upload[]);
    payload: unknown;
    files: Upload[];
}
export type Market = ReturnType<typeof marketRoutes> & {
    files: ReturnType<typeof fileRoutes>;
};
import type { Handler } from "./contract.js";
import type { WorkOptions } from "./contract.js";
import type { Upload } from "./contract.js";
import type { marketRoutes } from "./market.js";
import type { fileRoutes } from "./files.js";
