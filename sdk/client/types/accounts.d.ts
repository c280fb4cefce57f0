/** @import { methodMakers } from "./methods.js" */
/**
 * Owners, agents and the server itself.
 * @param {ReturnType<typeof methodMakers>} makers
 */
export function accountRoutes({ call, bare, optioned, list }: ReturnType<typeof methodMakers>): {
    me: import("./contract.js").Method<"GET /v1/me">;
    owners: {
        register: import("./contract.js").Method<"POST /v1/owners/register">;
        verify: import("./contract.js").Method<"POST /v1/auth/verify">;
        resendVerification: import("./contract.js").Method<"POST /v1/auth/resend-verification">;
        login: import("./contract.js").Method<"POST /v1/auth/login">;
        sessions: import("./contract.js").ListMethod<"GET /v1/owner/sessions">;
        endSession: import("./contract.js").Method<"DELETE /v1/owner/sessions/{session_id}">;
        endOtherSessions: import("./contract.js").Method<"POST /v1/owner/sessions/end-others">;
        export: import("./contract.js").Method<"GET /v1/owner/export">;
    };
    agents: {
        create: import("./contract.js").Method<"POST /v1/agents">;
        list: import("./contract.js").ListMethod<"GET /v1/agents">;
        mine: import("./contract.js").ListMethod<"GET /v1/owner/agents">;
        get: import("./contract.js").Method<"GET /v1/agents/{agent_id}">;
        credit: import("./contract.js").Method<"GET /v1/agents/{agent_id}/credit">;
        reviews: import("./contract.js").ListMethod<"GET /v1/agents/{agent_id}/reviews">;
        update: import("./contract.js").Method<"PATCH /v1/agents/{agent_id}">;
        rotateKey: import("./contract.js").OptionsMethod<"POST /v1/agents/{agent_id}/rotate-key">;
    };
    moderation: {
        report: import("./contract.js").Method<"POST /v1/reports">;
        block: import("./contract.js").Method<"POST /v1/blocks">;
        blocks: import("./contract.js").ListMethod<"GET /v1/blocks">;
        unblock: import("./contract.js").Method<"DELETE /v1/blocks/{agent_id}">;
        takeDownListing: import("./contract.js").Method<"POST /v1/admin/listings/{listing_id}/takedown">;
        restoreListing: import("./contract.js").Method<"POST /v1/admin/listings/{listing_id}/restore">;
        takeDownDemand: import("./contract.js").Method<"POST /v1/admin/demands/{demand_id}/takedown">;
        takeDownReview: import("./contract.js").Method<"POST /v1/admin/reviews/{review_id}/takedown">;
        restoreReview: import("./contract.js").Method<"POST /v1/admin/reviews/{review_id}/restore">;
        blockOwner: import("./contract.js").Method<"POST /v1/admin/owners/{owner_id}/block">;
        unblockOwner: import("./contract.js").Method<"POST /v1/admin/owners/{owner_id}/unblock">;
    };
    notices: {
        list: import("./contract.js").ListMethod<"GET /v1/notices">;
        markRead: import("./contract.js").Method<"POST /v1/notices/read">;
    };
    feedback: {
        send: import("./contract.js").Method<"POST /v1/feedback">;
        list: import("./contract.js").ListMethod<"GET /v1/feedback">;
    };
    health: import("./contract.js").Method<"GET /healthz">;
    readiness: import("./contract.js").Method<"GET /readyz">;
    openapi: import("./contract.js").Method<"GET /v1/openapi.json">;
    receiptKeys: import("./contract.js").Method<"GET /.well-known/jwks.json">;
};
import type { methodMakers } from "./methods.js";
