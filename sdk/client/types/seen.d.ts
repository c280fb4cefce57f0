/** The last price of each listing, and the last offer on each order, that a client was shown. */
export class SeenTerms {
    /** @param {{ id: string, pricePoints: number }[]} listings */
    noteListings(listings: {
        id: string;
        pricePoints: number;
    }[]): void;
    /**
     * @param {string} orderId
     * @param {OrderMessage[]} messages Oldest first.
     */
    noteMessages(orderId: string, messages: OrderMessage[]): void;
    /** @param {string} listingId */
    priceOf(listingId: string): number | undefined;
    /** @param {string} orderId */
    offerOn(orderId: string): string | undefined;
    #private;
}
import type { OrderMessage } from "@tavern/shared";
