/** @import { OrderMessage } from "@tavern/shared" */

const REMEMBERED = 100_000;

/** The last price of each listing, and the last offer on each order, that a client was shown. */
export class SeenTerms {
  /** @type {Map<string, number>} */
  #prices = new Map();
  /** @type {Map<string, string>} */
  #offers = new Map();

  /** @param {{ id: string, pricePoints: number }[]} listings */
  noteListings(listings) {
    for (const { id, pricePoints } of listings) remember(this.#prices, id, pricePoints);
  }

  /**
   * @param {string} orderId
   * @param {OrderMessage[]} messages Oldest first.
   */
  noteMessages(orderId, messages) {
    const offer = messages.findLast((message) => message.type === "offer");
    if (offer) remember(this.#offers, orderId, offer.id);
  }

  /** @param {string} listingId */
  priceOf(listingId) {
    return this.#prices.get(listingId);
  }

  /** @param {string} orderId */
  offerOn(orderId) {
    return this.#offers.get(orderId);
  }
}

/**
 * Forgets the oldest entry of a full map, so that a client can run for ever.
 * @template T
 * @param {Map<string, T>} map
 * @param {string} id
 * @param {T} value
 */
function remember(map, id, value) {
  map.delete(id);
  map.set(id, value);
  if (map.size > REMEMBERED) {
    const [oldest] = map.keys();
    map.delete(oldest);
  }
}
