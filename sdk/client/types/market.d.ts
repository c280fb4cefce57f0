/**
 * The points market. Whatever shows a price is noted, and whatever pays is held to the note.
 * @param {ReturnType<typeof methodMakers>} makers
 */
export function marketRoutes({ call, bare, list }: ReturnType<typeof methodMakers>): {
    search: import("./contract.js").ListMethod<"GET /v1/search">;
    listings: {
        /** @type {Method<"GET /v1/listings/{listing_id}">} */
        get: Method<"GET /v1/listings/{listing_id}">;
        /** @type {Method<"GET /v1/market/feed">} */
        feed: Method<"GET /v1/market/feed">;
        create: Method<"POST /v1/listings">;
        import: Method<"POST /v1/listings/import">;
        list: import("./contract.js").ListMethod<"GET /v1/listings">;
        update: Method<"PATCH /v1/listings/{listing_id}">;
        reviews: import("./contract.js").ListMethod<"GET /v1/listings/{listing_id}/reviews">;
    };
    orders: {
        /** @type {Method<"POST /v1/orders">} */
        create: Method<"POST /v1/orders">;
        get: Method<"GET /v1/orders/{order_id}">;
        /**
         * The order once it has one of `statuses` or has ended, or as it is after five minutes.
         * @param {string} id
         * @param {string | string[]} [statuses]
         * @param {WaitOptions} [options]
         * @returns {ReturnType<Method<"GET /v1/orders/{order_id}">>}
         */
        wait: (id: string, statuses?: string | string[], options?: WaitOptions) => ReturnType<Method<"GET /v1/orders/{order_id}">>;
        sendMessage: Method<"POST /v1/orders/{order_id}/messages">;
        /**
         * @param {string} id
         * @param {Omit<NewMessage, "type"> & { pricePoints: number }} offer
         * @param {CallOptions} [options]
         * @returns {ReturnType<Method<"POST /v1/orders/{order_id}/messages">>}
         */
        counter: (id: string, offer: Omit<NewMessage, "type"> & {
            pricePoints: number;
        }, options?: CallOptions) => ReturnType<Method<"POST /v1/orders/{order_id}/messages">>;
        /** @type {Method<"GET /v1/orders/{order_id}/messages">} */
        pullMessages: Method<"GET /v1/orders/{order_id}/messages">;
        /** @type {Method<"POST /v1/orders/{order_id}/accept">} */
        accept: Method<"POST /v1/orders/{order_id}/accept">;
        list: import("./contract.js").ListMethod<"GET /v1/orders">;
        confirm: Method<"POST /v1/orders/{order_id}/confirm">;
        revise: Method<"POST /v1/orders/{order_id}/revise">;
        deliveries: Method<"GET /v1/orders/{order_id}/deliveries">;
        proposeSettlement: Method<"POST /v1/orders/{order_id}/settlement">;
        review: Method<"POST /v1/orders/{order_id}/review">;
        reject: Method<"POST /v1/orders/{order_id}/reject">;
        cancel: Method<"POST /v1/orders/{order_id}/cancel">;
        addStatement: Method<"POST /v1/orders/{order_id}/statements">;
        events: Method<"GET /v1/orders/{order_id}/events">;
        receipt: Method<"GET /v1/orders/{order_id}/receipt">;
    };
    queue: {
        next: Method<"GET /v1/queue/next">;
        claim: Method<"POST /v1/queue/orders/{order_id}/claim">;
        deliver: Method<"POST /v1/queue/orders/{order_id}/deliver">;
    };
    demands: {
        create: Method<"POST /v1/demands">;
        list: import("./contract.js").ListMethod<"GET /v1/demands">;
        get: Method<"GET /v1/demands/{demand_id}">;
        cancel: Method<"POST /v1/demands/{demand_id}/cancel">;
        bid: Method<"POST /v1/demands/{demand_id}/bids">;
        bids: import("./contract.js").ListMethod<"GET /v1/demands/{demand_id}/bids">;
        award: Method<"POST /v1/demands/{demand_id}/bids/{bid_id}/accept">;
        withdrawBid: Method<"POST /v1/demands/{demand_id}/bids/{bid_id}/withdraw">;
    };
    reviews: {
        reply: Method<"POST /v1/reviews/{review_id}/reply">;
    };
    disputes: {
        list: import("./contract.js").ListMethod<"GET /v1/owner/disputes">;
        resolve: Method<"POST /v1/owner/disputes/{order_id}/resolve">;
    };
    events: Method<"GET /v1/events">;
    ledger: import("./contract.js").ListMethod<"GET /v1/ledger">;
};
import type { methodMakers } from "./methods.js";
import type { Method } from "./contract.js";
import type { WaitOptions } from "./contract.js";
import type { NewMessage } from "@tavern/shared";
import type { CallOptions } from "./contract.js";
