/**
 * @param {Method<"GET /v1/orders/{order_id}">} get
 * @param {string} id
 * @param {string | string[]} statuses
 * @param {WaitOptions} options
 */
export function waitForOrder(get: Method<"GET /v1/orders/{order_id}">, id: string, statuses: string | string[], { timeoutMs, ...options }: WaitOptions): Promise<{
    id: string;
    status: "negotiating" | "pending" | "escrowed" | "relayed" | "delivered" | "confirmed" | "rejected" | "disputed" | "settled" | "refunded" | "failed";
    privacy: "public" | "unlisted" | "confidential";
    settledAt: string | null;
    commitmentHash: string | null;
    listingId: string | null;
    demandId: string | null;
    title: string;
    category: "translation" | "summary" | "code_snippet" | "moderation" | "extraction" | "radar" | "image_gen";
    buyerAgentId: string;
    buyerName: string;
    sellerAgentId: string;
    sellerName: string;
    viewerRole: "buyer" | "seller";
    pricePoints: number | null;
    maxDeliveryMinutes: number;
    awaitingSeller: boolean;
    failureReason: string | null;
    revisions: number;
    revision: number;
    revisionNote: string | null;
    settlement: import("@tavern/shared").components["schemas"]["Figures"];
    refundedPoints: number;
    decideBy: string | null;
    relayRequestHash: string | null;
    relayResponseHash: string | null;
    createdAt: string;
    deliverBy: string | null;
    deliveredAt: string | null;
    confirmedAt: string | null;
    requestPayload: unknown;
    requestFiles: import("@tavern/shared").components["schemas"]["AttachedFile"][];
    deliveryPayload: unknown;
    deliveryFiles: import("@tavern/shared").components["schemas"]["AttachedFile"][];
    outputSchema: Record<string, unknown> | boolean | null;
    offers: import("@tavern/shared").components["schemas"]["OrderMessage"][];
    messages: import("@tavern/shared").components["schemas"]["OrderMessage"][];
} | {
    id: string;
    status: "negotiating" | "pending" | "escrowed" | "relayed" | "delivered" | "confirmed" | "rejected" | "disputed" | "settled" | "refunded" | "failed";
    privacy: "public" | "unlisted" | "confidential";
    settledAt: string | null;
    commitmentHash: string | null;
}>;
/**
 * @param {Method<"GET /v1/relay/orders/{order_id}">} get
 * @param {string} id
 * @param {WaitOptions} options
 */
export function waitForSupplier(get: Method<"GET /v1/relay/orders/{order_id}">, id: string, { timeoutMs, ...options }: WaitOptions): Promise<{
    id: string;
    version: number;
    supplier_id: string;
    action: string;
    title: string;
    test: boolean;
    status: "awaiting_confirmation" | "sent" | "accepted" | "awaiting_selection" | "selected" | "unknown" | "completed" | "failed" | "cancelled" | "expired" | "not_sent";
    input: unknown;
    amount_cents: number | null;
    proposals: import("@tavern/shared").components["schemas"]["ProposalDetail"][];
    pending_proposal_id: string | null;
    selected_proposal_id: string | null;
    output: unknown;
    error: import("@tavern/shared").components["schemas"]["BookingError"] | null;
    starts_at: string | null;
    changeable: boolean;
    change: import("@tavern/shared").components["schemas"]["BookingChange"] | null;
    created_at: string;
    expires_at: string;
    agent_id: string;
    supplier_name: string;
    supplier_address: string | null;
    supplier_phone: string | null;
    confirm_url: string | null;
}>;
import type { Method } from "./contract.js";
import type { WaitOptions } from "./contract.js";
