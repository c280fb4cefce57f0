/** @import { Error as Envelope, Fault } from "@tavern/shared" */

/** The server refused a request, or no answer of the server's came. */
export class TavernApiError extends Error {
  name = "TavernApiError";

  /**
   * @param {number} status
   * @param {Envelope} body
   * @param {{ retryAfter?: number, idempotencyKey?: string, cause?: unknown }} [extras]
   */
  constructor(status, body, { retryAfter, idempotencyKey, cause } = {}) {
    super(body.message, cause === undefined ? {} : { cause });
    /** The HTTP status, or 0 when no answer came. */
    this.status = status;
    /** What to branch on, such as `INSUFFICIENT_BALANCE`. */
    this.code = body.error;
    /** @type {Fault[]} */
    this.details = body.details ?? [];
    /** The whole envelope, which may hold a `grant_url` or a `confirm_url`. */
    this.body = body;
    /** The seconds that the server asked us to wait. */
    this.retryAfter = retryAfter;
    /** Pass it to a later call to repeat this one safely. */
    this.idempotencyKey = idempotencyKey;
  }
}

/**
 * Whether the same request might succeed later.
 * @param {unknown} error
 * @returns {error is TavernApiError}
 */
export function isPassing(error) {
  return error instanceof TavernApiError && [0, 429, 500, 502, 503, 504].includes(error.status);
}
