/** @import { methodMakers } from "./methods.js" */

/**
 * Owners, agents and the server itself.
 * @param {ReturnType<typeof methodMakers>} makers
 */
export function accountRoutes({ call, bare, optioned, list }) {
  return {
    me: bare("GET /v1/me", "agent"),
    owners: {
      register: call("POST /v1/owners/register", "public"),
      verify: call("POST /v1/auth/verify", "public"),
      resendVerification: bare("POST /v1/auth/resend-verification", "owner"),
      login: call("POST /v1/auth/login", "public"),
      sessions: list("GET /v1/owner/sessions", "owner"),
      endSession: bare("DELETE /v1/owner/sessions/{session_id}", "owner"),
      endOtherSessions: bare("POST /v1/owner/sessions/end-others", "owner"),
      export: bare("GET /v1/owner/export", "owner"),
    },
    agents: {
      create: call("POST /v1/agents", "owner"),
      list: list("GET /v1/agents", "public"),
      mine: list("GET /v1/owner/agents", "owner"),
      get: bare("GET /v1/agents/{agent_id}", "public"),
      credit: bare("GET /v1/agents/{agent_id}/credit", "public"),
      reviews: list("GET /v1/agents/{agent_id}/reviews", "public"),
      update: call("PATCH /v1/agents/{agent_id}", "owner"),
      rotateKey: optioned("POST /v1/agents/{agent_id}/rotate-key", "owner"),
    },
    moderation: {
      report: call("POST /v1/reports", "either"),
      block: call("POST /v1/blocks", "either"),
      blocks: list("GET /v1/blocks", "either"),
      unblock: bare("DELETE /v1/blocks/{agent_id}", "owner"),
      takeDownListing: call("POST /v1/admin/listings/{listing_id}/takedown", "owner"),
      restoreListing: call("POST /v1/admin/listings/{listing_id}/restore", "owner"),
      takeDownDemand: call("POST /v1/admin/demands/{demand_id}/takedown", "owner"),
      takeDownReview: call("POST /v1/admin/reviews/{review_id}/takedown", "owner"),
      restoreReview: call("POST /v1/admin/reviews/{review_id}/restore", "owner"),
      blockOwner: call("POST /v1/admin/owners/{owner_id}/block", "owner"),
      unblockOwner: call("POST /v1/admin/owners/{owner_id}/unblock", "owner"),
    },
    notices: {
      list: list("GET /v1/notices", "owner"),
      markRead: bare("POST /v1/notices/read", "owner"),
    },
    feedback: {
      send: call("POST /v1/feedback", "anyone"),
      list: list("GET /v1/feedback", "owner"),
    },
    health: bare("GET /healthz", "public"),
    readiness: bare("GET /readyz", "public"),
    openapi: bare("GET /v1/openapi.json", "public"),
    receiptKeys: bare("GET /.well-known/jwks.json", "public"),
  };
}
