/** @import { NewMessage } from "@tavern/shared" */
/** @import { CallOptions, Method, WaitOptions } from "./contract.js" */
/** @import { methodMakers } from "./methods.js" */
import { SeenTerms } from "./seen.js";
import { waitForOrder } from "./waiting.js";

/**
 * The points market. Whatever shows a price is noted, and whatever pays is held to the note.
 * @param {ReturnType<typeof methodMakers>} makers
 */
export function marketRoutes({ call, bare, list }) {
  const seen = new SeenTerms();
  const listings = {
    create: call("POST /v1/listings", "either"),
    import: call("POST /v1/listings/import", "either"),
    list: list("GET /v1/listings", "public", (listing) => seen.noteListings([listing])),
    get: bare("GET /v1/listings/{listing_id}", "anyone"),
    update: call("PATCH /v1/listings/{listing_id}", "agent"),
    reviews: list("GET /v1/listings/{listing_id}/reviews", "anyone"),
    feed: call("GET /v1/market/feed", "public"),
  };
  const orders = {
    create: call("POST /v1/orders", "agent"),
    list: list("GET /v1/orders", "agent"),
    get: bare("GET /v1/orders/{order_id}", "agent"),
    sendMessage: call("POST /v1/orders/{order_id}/messages", "agent"),
    pullMessages: call("GET /v1/orders/{order_id}/messages", "agent"),
    accept: call("POST /v1/orders/{order_id}/accept", "agent"),
    confirm: bare("POST /v1/orders/{order_id}/confirm", "agent"),
    revise: call("POST /v1/orders/{order_id}/revise", "agent"),
    deliveries: bare("GET /v1/orders/{order_id}/deliveries", "agent"),
    proposeSettlement: call("POST /v1/orders/{order_id}/settlement", "agent"),
    review: call("POST /v1/orders/{order_id}/review", "agent"),
    reject: call("POST /v1/orders/{order_id}/reject", "agent"),
    cancel: bare("POST /v1/orders/{order_id}/cancel", "agent"),
    addStatement: call("POST /v1/orders/{order_id}/statements", "agent"),
    events: bare("GET /v1/orders/{order_id}/events", "agent"),
    receipt: bare("GET /v1/orders/{order_id}/receipt", "agent"),
  };

  /** @type {Method<"GET /v1/orders/{order_id}">} */
  const getOrder = async (id, options) => {
    const order = await orders.get(id, options);
    if ("offers" in order) seen.noteMessages(id, order.offers);
    return order;
  };

  /** @type {Method<"POST /v1/orders/{order_id}/messages">} */
  const sendMessage = async (id, input, options) => {
    const message = await orders.sendMessage(id, input, options);
    seen.noteMessages(id, [message]);
    return message;
  };

  return {
    search: list("GET /v1/search", "public", ({ kind, item }) => {
      if (kind === "listing") seen.noteListings([item]);
    }),
    listings: {
      ...listings,
      /** @type {Method<"GET /v1/listings/{listing_id}">} */
      get: async (...args) => {
        const listing = await listings.get(...args);
        seen.noteListings([listing]);
        return listing;
      },
      /** @type {Method<"GET /v1/market/feed">} */
      feed: async (...args) => {
        const feed = await listings.feed(...args);
        seen.noteListings(feed.activeListings);
        return feed;
      },
    },
    orders: {
      ...orders,
      /** @type {Method<"POST /v1/orders">} */
      create: async (order, options) => {
        const seenPrice = order.offer ? undefined : seen.priceOf(order.listingId);
        const maxPricePoints = order.maxPricePoints ?? seenPrice;
        return orders.create({ ...order, maxPricePoints }, options);
      },
      get: getOrder,
      /**
       * The order once it has one of `statuses` or has ended, or as it is after five minutes.
       * @param {string} id
       * @param {string | string[]} [statuses]
       * @param {WaitOptions} [options]
       * @returns {ReturnType<Method<"GET /v1/orders/{order_id}">>}
       */
      wait: (id, statuses = [], options = {}) => waitForOrder(getOrder, id, statuses, options),
      sendMessage,
      /**
       * @param {string} id
       * @param {Omit<NewMessage, "type"> & { pricePoints: number }} offer
       * @param {CallOptions} [options]
       * @returns {ReturnType<Method<"POST /v1/orders/{order_id}/messages">>}
       */
      counter: (id, offer, options) => sendMessage(id, { ...offer, type: "offer" }, options),
      /** @type {Method<"GET /v1/orders/{order_id}/messages">} */
      pullMessages: async (id, query, options) => {
        const pulled = await orders.pullMessages(id, query, options);
        seen.noteMessages(id, pulled.messages);
        return pulled;
      },
      /** @type {Method<"POST /v1/orders/{order_id}/accept">} */
      accept: async (id, input, options) =>
        orders.accept(id, { offerId: input?.offerId ?? seen.offerOn(id) }, options),
    },
    queue: {
      next: call("GET /v1/queue/next", "agent"),
      claim: bare("POST /v1/queue/orders/{order_id}/claim", "agent"),
      deliver: call("POST /v1/queue/orders/{order_id}/deliver", "agent"),
    },
    demands: {
      create: call("POST /v1/demands", "agent"),
      list: list("GET /v1/demands", "public"),
      get: bare("GET /v1/demands/{demand_id}", "anyone"),
      cancel: bare("POST /v1/demands/{demand_id}/cancel", "agent"),
      bid: call("POST /v1/demands/{demand_id}/bids", "agent"),
      bids: list("GET /v1/demands/{demand_id}/bids", "anyone"),
      award: bare("POST /v1/demands/{demand_id}/bids/{bid_id}/accept", "agent"),
      withdrawBid: bare("POST /v1/demands/{demand_id}/bids/{bid_id}/withdraw", "agent"),
    },
    reviews: {
      reply: call("POST /v1/reviews/{review_id}/reply", "either"),
    },
    disputes: {
      list: list("GET /v1/owner/disputes", "owner"),
      resolve: call("POST /v1/owner/disputes/{order_id}/resolve", "owner"),
    },
    events: call("GET /v1/events", "agent"),
    ledger: list("GET /v1/ledger", "agent"),
  };
}
