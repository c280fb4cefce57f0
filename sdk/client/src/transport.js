/** @import { Caller, CallOptions, Content, Save, Settings } from "./contract.js" */
import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";

import { isPassing, TavernApiError } from "./errors.js";
import { parseJson, stringifyJson } from "./json.js";

/**
 * @typedef {object} Outgoing
 * @property {string} method
 * @property {Headers} headers
 * @property {string} [body]
 * @property {Content} [content]
 * @property {Save} [save]
 */

const LONGEST_RETRY_AFTER_SECONDS = 60;

/** Sends requests to one server, and repeats those that it is safe to repeat. */
export class Transport {
  #baseUrl;
  #credentials;
  #parse;
  #retries;
  #timeoutMs;

  /** @param {Settings} settings */
  constructor({ agentKey, ownerToken, baseUrl, retries = 10, timeoutMs = 60_000, bigInts = true }) {
    this.#baseUrl = checkedUrl(baseUrl || process.env.TAVERN_API_URL || "http://127.0.0.1:8100");
    this.#credentials = { agent: agentKey?.trim(), owner: ownerToken?.trim() };
    this.#parse = bigInts ? parseJson : JSON.parse;
    this.#retries = retries;
    this.#timeoutMs = timeoutMs;
  }

  /**
   * @param {{ method: string, target: string, caller: Caller, body?: unknown, content?: Content }} request
   * @param {CallOptions} [options]
   * @returns {Promise<{ body: any, link: string | null }>}
   */
  async send({ method, target, caller, body, content }, options = {}) {
    const sender = this.#sender(caller, options.as);
    const headers = new Headers(sender && { Authorization: this.#bearer(sender) });
    if (method !== "GET" && sender) {
      headers.set("Idempotency-Key", options.idempotencyKey ?? randomUUID());
    } else if (options.idempotencyKey !== undefined) {
      throw new TypeError("An idempotencyKey is only for a write that has a credential.");
    }
    if (body !== undefined) headers.set("Content-Type", "application/json");
    if (content) {
      headers.set("Content-Type", "application/octet-stream");
      headers.set("Content-Length", String(content.size));
    }
    const request = { method, headers, body: stringifyJson(body), content };
    return this.#persist(this.#baseUrl + target, request, options);
  }

  /**
   * Hands what is at a file's URL to `save`, afresh on each try. No credential goes along.
   * @param {string} url
   * @param {Save} save
   * @param {CallOptions} options
   */
  async receive(url, save, options) {
    await this.#persist(url, { method: "GET", headers: new Headers(), save }, options);
  }

  /**
   * @param {string} url
   * @param {Outgoing} request
   * @param {CallOptions} options
   */
  async #persist(url, request, { signal, retries = this.#retries }) {
    const repeatable = request.method === "GET" || request.headers.has("Idempotency-Key");
    for (let failures = 0; ; failures++) {
      try {
        return await this.#try(url, request, signal);
      } catch (error) {
        const worthRetrying =
          isPassing(error) &&
          failures < retries &&
          (repeatable || didNothing(error)) &&
          (error.retryAfter ?? 0) <= LONGEST_RETRY_AFTER_SECONDS;
        if (!worthRetrying) throw error;
        await backOff(error, failures, signal);
      }
    }
  }

  /**
   * @param {Caller} caller
   * @param {CallOptions["as"]} wanted
   */
  #sender(caller, wanted) {
    if (caller === "public") return undefined;
    if (caller === "agent" || caller === "owner") return caller;
    if (wanted) return wanted;
    if (this.#credentials.agent) return "agent";
    if (caller === "anyone") return undefined;
    return this.#credentials.owner ? "owner" : "agent";
  }

  /** @param {"agent" | "owner"} sender */
  #bearer(sender) {
    const credential = this.#credentials[sender];
    const setting = sender === "agent" ? "agentKey" : "ownerToken";
    if (!credential) throw new TypeError(`This call needs an ${setting}. Give it to createTavern.`);
    // Left to Headers, the complaint would quote the secret.
    if (/[^!-~]/.test(credential)) throw new TypeError(`The ${setting} holds a stray character.`);
    return `Bearer ${credential}`;
  }

  /**
   * @param {string} url
   * @param {Outgoing} request
   * @param {AbortSignal | undefined} signal
   */
  async #try(url, { content, save, ...request }, signal) {
    signal?.throwIfAborted();
    const idempotencyKey = request.headers.get("Idempotency-Key") ?? undefined;
    // AbortSignal.any is missing before Node 20.3.
    const attempt = new AbortController();
    const giveUp = () => attempt.abort(new Error(`timed out after ${this.#timeoutMs} ms`));
    const timer = setTimeout(giveUp, this.#timeoutMs);
    signal?.addEventListener("abort", giveUp);

    /**
     * @param {unknown} error
     * @returns {never}
     */
    const lost = (error) => {
      signal?.throwIfAborted();
      const cause = /** @type {NodeJS.ErrnoException} */ (Object(error).cause ?? error);
      const message = `No answer from ${new URL(url).origin}: ${cause.message || cause.code}`;
      throw new TavernApiError(0, { error: "NO_ANSWER", message }, { idempotencyKey, cause });
    };

    /**
     * A file may take any time, so long as it keeps moving.
     * @param {AsyncIterable<Uint8Array> | Uint8Array[]} pieces
     */
    async function* moving(pieces) {
      try {
        for await (const piece of pieces) {
          timer.refresh();
          yield piece;
        }
      } catch (error) {
        lost(error);
      }
    }

    try {
      const response = await fetch(url, {
        ...request,
        redirect: "manual",
        signal: attempt.signal,
        // With any other `redirect` or `window`, fetch keeps a copy of the whole body.
        ...(content && {
          body: moving(content.pieces()),
          duplex: "half",
          redirect: "error",
          window: null,
        }),
      }).catch(lost);
      if (!(save && response.ok)) {
        const bytes = new Uint8Array(await response.arrayBuffer().catch(lost));
        return readAnswer(response, bytes, idempotencyKey, this.#parse);
      }
      await save(moving(response.body ?? []));
      return { body: null, link: null };
    } finally {
      clearTimeout(timer);
      signal?.removeEventListener("abort", giveUp);
      if (content || save) attempt.abort(); // what is still on its way is not wanted
    }
  }
}

/**
 * Waits out `Retry-After`, or a jittered pause that doubles from 50 ms to 4 s if that is longer.
 * @param {TavernApiError} error
 * @param {number} failures
 * @param {AbortSignal | undefined} signal
 */
export async function backOff(error, failures, signal) {
  const pauseMs = Math.min(50 * 2 ** failures, 4_000) * (0.5 + Math.random() / 2);
  await pause(Math.max(pauseMs, (error.retryAfter ?? 0) * 1_000), signal);
}

/**
 * @param {number} ms
 * @param {AbortSignal | undefined} signal
 */
export async function pause(ms, signal) {
  try {
    await sleep(ms, undefined, { signal });
  } finally {
    signal?.throwIfAborted(); // the caller's own reason, as from fetch
  }
}

/**
 * @param {Response} response
 * @param {Uint8Array} bytes
 * @param {string | undefined} idempotencyKey
 * @param {(text: string) => any} parse
 */
function readAnswer({ ok, status, headers }, bytes, idempotencyKey, parse) {
  const link = headers.get("Link");
  if (status === 204) return { body: null, link };
  const type = headers.get("Content-Type") ?? "";
  if (ok && /^application\/(octet-stream|zip)/.test(type)) return { body: bytes, link };
  const text = new TextDecoder().decode(bytes);
  if (ok && /^text\/(csv|calendar)/.test(type)) return { body: text, link };
  const body = jsonIn(text, parse);
  if (ok && body !== undefined) return { body, link };

  const location = headers.get("Location");
  const message = location
    ? `The server redirects to ${location}, which is not followed. Correct the base URL.`
    : `An answer with status ${status} came, but not from the API. Check the base URL.`;
  const envelope = typeof body?.error === "string" ? body : { error: "UNEXPECTED_ANSWER", message };
  const retryAfter = secondsToWait(headers.get("Retry-After"));
  throw new TavernApiError(status, envelope, { retryAfter, idempotencyKey });
}

/**
 * Whether the request was turned away, or never left, so that even a POST may be sent again.
 * @param {TavernApiError} error
 */
function didNothing(error) {
  return error.status === 429 || Object(error.cause).code === "ECONNREFUSED";
}

/** @param {string | null} header Seconds, or a date. */
function secondsToWait(header) {
  if (!header) return undefined;
  const seconds = /^[\d.]+$/.test(header) ? +header : (Date.parse(header) - Date.now()) / 1_000;
  return Number.isNaN(seconds) ? undefined : Math.max(seconds, 0);
}

/**
 * @param {string} text
 * @param {(text: string) => any} parse
 */
function jsonIn(text, parse) {
  try {
    return parse(text);
  } catch {
    return undefined;
  }
}

/** @param {string} address */
function checkedUrl(address) {
  const url = URL.canParse(address) ? new URL(address) : undefined;
  if (!url || !/^https?:$/.test(url.protocol) || url.href !== url.origin + url.pathname) {
    throw new TypeError("The base URL must be http(s)://host[:port][/path], and no more.");
  }
  return url.href.replace(/\/+$/, "");
}
