/** @import { Method, WaitOptions } from "./contract.js" */
/** @import { methodMakers } from "./methods.js" */
import { waitForSupplier } from "./waiting.js";

/**
 * The supplier market, whose fields are in snake_case.
 * @param {ReturnType<typeof methodMakers>} makers
 */
export function relayRoutes({ call, bare, optioned, list }) {
  const getOrder = call("GET /v1/relay/orders/{order_id}", "either");
  return {
    search: list("GET /v1/relay/actions", "public"),
    shop: bare("GET /v1/relay/shops/{supplier_id}", "public"),
    reviews: list("GET /v1/relay/shops/{supplier_id}/reviews", "public"),
    orders: {
      create: call("POST /v1/relay/orders", "agent"),
      list: list("GET /v1/relay/orders", "either"),
      get: getOrder,
      /**
       * The order once its supplier owes no answer, or as it is after a minute.
       * @param {string} id
       * @param {WaitOptions} [options]
       * @returns {ReturnType<Method<"GET /v1/relay/orders/{order_id}">>}
       */
      wait: (id, options = {}) => waitForSupplier(getOrder, id, options),
      select: call("POST /v1/relay/orders/{order_id}/select", "either"),
      cancel: bare("POST /v1/relay/orders/{order_id}/cancel", "either"),
      confirm: bare("POST /v1/relay/orders/{order_id}/confirm", "owner"),
      change: call("POST /v1/relay/orders/{order_id}/change", "either"),
      confirmChange: call("POST /v1/relay/orders/{order_id}/change/confirm", "owner"),
      declineChange: call("POST /v1/relay/orders/{order_id}/change/decline", "owner"),
      review: call("POST /v1/relay/orders/{order_id}/review", "either"),
      calendar: bare("GET /v1/relay/orders/{order_id}/calendar.ics", "either"),
    },
    grants: {
      get: bare("GET /v1/relay/grants/{agent_id}", "owner"),
      update: call("PATCH /v1/relay/grants/{agent_id}", "owner"),
    },
    suppliers: {
      create: call("POST /v1/relay/suppliers", "owner"),
      list: list("GET /v1/relay/suppliers", "owner"),
      get: bare("GET /v1/relay/suppliers/{supplier_id}", "owner"),
      update: call("PATCH /v1/relay/suppliers/{supplier_id}", "owner"),
      rotateKeys: optioned("POST /v1/relay/suppliers/{supplier_id}/rotate-keys", "owner"),
      testBot: bare("POST /v1/relay/suppliers/{supplier_id}/bot/test", "owner"),
      manifest: bare("GET /v1/relay/suppliers/{supplier_id}/manifest", "owner"),
      publishManifest: call("PUT /v1/relay/suppliers/{supplier_id}/manifest", "owner"),
      acceptance: bare("GET /v1/relay/suppliers/{supplier_id}/acceptance", "owner"),
      startAcceptance: bare("POST /v1/relay/suppliers/{supplier_id}/acceptance", "owner"),
      submit: bare("POST /v1/relay/suppliers/{supplier_id}/submit", "owner"),
      close: bare("POST /v1/relay/suppliers/{supplier_id}/close", "owner"),
      balance: bare("GET /v1/relay/suppliers/{supplier_id}/balance", "owner"),
      ledger: list("GET /v1/relay/suppliers/{supplier_id}/ledger", "owner"),
      ledgerCsv: call("GET /v1/relay/suppliers/{supplier_id}/ledger.csv", "owner"),
      startTopUp: call("POST /v1/relay/suppliers/{supplier_id}/topups", "owner"),
      topUp: bare("GET /v1/relay/suppliers/{supplier_id}/topups/{topup_id}", "owner"),
      invite: call("POST /v1/relay/suppliers/{supplier_id}/members", "owner"),
      members: list("GET /v1/relay/suppliers/{supplier_id}/members", "owner"),
      removeMember: bare("DELETE /v1/relay/suppliers/{supplier_id}/members/{member_id}", "owner"),
      acceptInvitation: bare("POST /v1/relay/invitations/{token}/accept", "owner"),
      leave: bare("POST /v1/relay/suppliers/{supplier_id}/leave", "owner"),
      requestInvoice: call("POST /v1/relay/suppliers/{supplier_id}/invoices", "owner"),
      invoices: list("GET /v1/relay/suppliers/{supplier_id}/invoices", "owner"),
      invoiceFile: bare(
        "GET /v1/relay/suppliers/{supplier_id}/invoices/{invoice_id}/file",
        "owner",
      ),
      orders: list("GET /v1/relay/suppliers/{supplier_id}/orders", "owner"),
      order: bare("GET /v1/relay/suppliers/{supplier_id}/orders/{order_id}", "owner"),
      calls: list("GET /v1/relay/suppliers/{supplier_id}/calls", "owner"),
      disputes: list("GET /v1/relay/suppliers/{supplier_id}/disputes", "owner"),
      openDispute: call("POST /v1/relay/suppliers/{supplier_id}/disputes", "owner"),
      quality: bare("GET /v1/relay/suppliers/{supplier_id}/quality", "owner"),
      blockedUsers: list("GET /v1/relay/suppliers/{supplier_id}/blocked-users", "owner"),
      blockUser: bare("PUT /v1/relay/suppliers/{supplier_id}/blocked-users/{user_ref}", "owner"),
      unblockUser: bare(
        "DELETE /v1/relay/suppliers/{supplier_id}/blocked-users/{user_ref}",
        "owner",
      ),
    },
    admin: {
      approve: call("POST /v1/relay/admin/suppliers/{supplier_id}/approve", "owner"),
      reject: call("POST /v1/relay/admin/suppliers/{supplier_id}/reject", "owner"),
      suspend: call("POST /v1/relay/admin/suppliers/{supplier_id}/suspend", "owner"),
      resume: call("POST /v1/relay/admin/suppliers/{supplier_id}/resume", "owner"),
      approveManifest: call(
        "POST /v1/relay/admin/suppliers/{supplier_id}/manifest/approve",
        "owner",
      ),
      rejectManifest: call("POST /v1/relay/admin/suppliers/{supplier_id}/manifest/reject", "owner"),
      delist: call("POST /v1/relay/admin/suppliers/{supplier_id}/actions/{key}/delist", "owner"),
      relist: call("POST /v1/relay/admin/suppliers/{supplier_id}/actions/{key}/relist", "owner"),
      topUp: call("POST /v1/relay/admin/suppliers/{supplier_id}/topups", "owner"),
      clawBack: call("POST /v1/relay/admin/suppliers/{supplier_id}/clawbacks", "owner"),
      payOut: call("POST /v1/relay/admin/suppliers/{supplier_id}/payouts", "owner"),
      reverse: call("POST /v1/relay/admin/suppliers/{supplier_id}/reversals", "owner"),
      giveDiscount: call("PUT /v1/relay/admin/suppliers/{supplier_id}/discount", "owner"),
      endDiscount: bare("DELETE /v1/relay/admin/suppliers/{supplier_id}/discount", "owner"),
      pricing: bare("GET /v1/relay/admin/pricing", "owner"),
      changePricing: call("PATCH /v1/relay/admin/pricing", "owner"),
      reconcile: call("POST /v1/relay/admin/orders/{order_id}/reconcile", "owner"),
      rule: call("POST /v1/relay/admin/disputes/{dispute_id}/rule", "owner"),
    },
  };
}
