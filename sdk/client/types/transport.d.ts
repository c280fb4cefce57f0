/**
 * Waits out `Retry-After`, or a jittered pause that doubles from 50 ms to 4 s if that is longer.
 * @param {TavernApiError} error
 * @param {number} failures
 * @param {AbortSignal | undefined} signal
 */
export function backOff(error: TavernApiError, failures: number, signal: AbortSignal | undefined): Promise<void>;
/** Sends requests to one server, and repeats those that it is safe to repeat. */
export class Transport {
    /** @param {Settings} settings */
    constructor({ agentKey, ownerToken, baseUrl, retries, timeoutMs }: Settings);
    /**
     * @param {{ method: string, target: string, caller: Caller, body?: unknown }} request
     * @param {CallOptions} [options]
     * @returns {Promise<{ body: any, link: string | null }>}
     */
    send({ method, target, caller, body }: {
        method: string;
        target: string;
        caller: Caller;
        body?: unknown;
    }, options?: CallOptions): Promise<{
        body: any;
        link: string | null;
    }>;
    #private;
}
import { TavernApiError } from "./errors.js";
import type { Caller } from "./contract.js";
import type { CallOptions } from "./contract.js";
import type { Settings } from "./contract.js";
