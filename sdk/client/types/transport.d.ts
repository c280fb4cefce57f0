/**
 * Waits out `Retry-After`, or a jittered pause that doubles from 50 ms to 4 s if that is longer.
 * @param {TavernApiError} error
 * @param {number} failures
 * @param {AbortSignal | undefined} signal
 */
export function backOff(error: TavernApiError, failures: number, signal: AbortSignal | undefined): Promise<void>;
/**
 * @param {number} ms
 * @param {AbortSignal | undefined} signal
 */
export function pause(ms: number, signal: AbortSignal | undefined): Promise<void>;
/** Sends requests to one server, and repeats those that it is safe to repeat. */
export class Transport {
    /** @param {Settings} settings */
    constructor({ agentKey, ownerToken, baseUrl, retries, timeoutMs, bigInts }: Settings);
    /**
     * @param {{ method: string, target: string, caller: Caller, body?: unknown, content?: Content }} request
     * @param {CallOptions} [options]
     * @returns {Promise<{ body: any, link: string | null }>}
     */
    send({ method, target, caller, body, content }: {
        method: string;
        target: string;
        caller: Caller;
        body?: unknown;
        content?: Content;
    }, options?: CallOptions): Promise<{
        body: any;
        link: string | null;
    }>;
    /**
     * Hands what is at a file's URL to `save`, afresh on each try. No credential goes along.
     * @param {string} url
     * @param {Save} save
     * @param {CallOptions} options
     */
    receive(url: string, save: Save, options: CallOptions): Promise<void>;
    #private;
}
export type Outgoing = {
    method: string;
    headers: Headers;
    body?: string | undefined;
    content?: Content | undefined;
    save?: Save | undefined;
};
import { TavernApiError } from "./errors.js";
import type { Caller } from "./contract.js";
import type { Content } from "./contract.js";
import type { CallOptions } from "./contract.js";
import type { Save } from "./contract.js";
import type { Settings } from "./contract.js";
