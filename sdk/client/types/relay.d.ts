/**
 * The supplier market, whose fields are in snake_case.
 * @param {ReturnType<typeof methodMakers>} makers
 */
export function relayRoutes({ call, bare, optioned, list }: ReturnType<typeof methodMakers>): {
    search: import("./contract.js").ListMethod<"GET /v1/relay/actions">;
    shop: Method<"GET /v1/relay/shops/{supplier_id}">;
    reviews: import("./contract.js").ListMethod<"GET /v1/relay/shops/{supplier_id}/reviews">;
    orders: {
        create: Method<"POST /v1/relay/orders">;
        list: import("./contract.js").ListMethod<"GET /v1/relay/orders">;
        get: Method<"GET /v1/relay/orders/{order_id}">;
        /**
         * The order once its supplier owes no answer, or as it is after a minute.
         * @param {string} id
         * @param {WaitOptions} [options]
         * @returns {ReturnType<Method<"GET /v1/relay/orders/{order_id}">>}
         */
        wait: (id: string, options?: WaitOptions) => ReturnType<Method<"GET /v1/relay/orders/{order_id}">>;
        select: Method<"POST /v1/relay/orders/{order_id}/select">;
        cancel: Method<"POST /v1/relay/orders/{order_id}/cancel">;
        confirm: Method<"POST /v1/relay/orders/{order_id}/confirm">;
        change: Method<"POST /v1/relay/orders/{order_id}/change">;
        confirmChange: Method<"POST /v1/relay/orders/{order_id}/change/confirm">;
        declineChange: Method<"POST /v1/relay/orders/{order_id}/change/decline">;
        review: Method<"POST /v1/relay/orders/{order_id}/review">;
        calendar: Method<"GET /v1/relay/orders/{order_id}/calendar.ics">;
    };
    grants: {
        get: Method<"GET /v1/relay/grants/{agent_id}">;
        update: Method<"PATCH /v1/relay/grants/{agent_id}">;
    };
    suppliers: {
        create: Method<"POST /v1/relay/suppliers">;
        list: import("./contract.js").ListMethod<"GET /v1/relay/suppliers">;
        get: Method<"GET /v1/relay/suppliers/{supplier_id}">;
        update: Method<"PATCH /v1/relay/suppliers/{supplier_id}">;
        rotateKeys: import("./contract.js").OptionsMethod<"POST /v1/relay/suppliers/{supplier_id}/rotate-keys">;
        testBot: Method<"POST /v1/relay/suppliers/{supplier_id}/bot/test">;
        manifest: Method<"GET /v1/relay/suppliers/{supplier_id}/manifest">;
        publishManifest: Method<"PUT /v1/relay/suppliers/{supplier_id}/manifest">;
        acceptance: Method<"GET /v1/relay/suppliers/{supplier_id}/acceptance">;
        startAcceptance: Method<"POST /v1/relay/suppliers/{supplier_id}/acceptance">;
        submit: Method<"POST /v1/relay/suppliers/{supplier_id}/submit">;
        close: Method<"POST /v1/relay/suppliers/{supplier_id}/close">;
        balance: Method<"GET /v1/relay/suppliers/{supplier_id}/balance">;
        ledger: import("./contract.js").ListMethod<"GET /v1/relay/suppliers/{supplier_id}/ledger">;
        ledgerCsv: Method<"GET /v1/relay/suppliers/{supplier_id}/ledger.csv">;
        startTopUp: Method<"POST /v1/relay/suppliers/{supplier_id}/topups">;
        topUp: Method<"GET /v1/relay/suppliers/{supplier_id}/topups/{topup_id}">;
        invite: Method<"POST /v1/relay/suppliers/{supplier_id}/members">;
        members: import("./contract.js").ListMethod<"GET /v1/relay/suppliers/{supplier_id}/members">;
        removeMember: Method<"DELETE /v1/relay/suppliers/{supplier_id}/members/{member_id}">;
        acceptInvitation: Method<"POST /v1/relay/invitations/{token}/accept">;
        leave: Method<"POST /v1/relay/suppliers/{supplier_id}/leave">;
        requestInvoice: Method<"POST /v1/relay/suppliers/{supplier_id}/invoices">;
        invoices: import("./contract.js").ListMethod<"GET /v1/relay/suppliers/{supplier_id}/invoices">;
        invoiceFile: Method<"GET /v1/relay/suppliers/{supplier_id}/invoices/{invoice_id}/file">;
        orders: import("./contract.js").ListMethod<"GET /v1/relay/suppliers/{supplier_id}/orders">;
        order: Method<"GET /v1/relay/suppliers/{supplier_id}/orders/{order_id}">;
        calls: import("./contract.js").ListMethod<"GET /v1/relay/suppliers/{supplier_id}/calls">;
        disputes: import("./contract.js").ListMethod<"GET /v1/relay/suppliers/{supplier_id}/disputes">;
        openDispute: Method<"POST /v1/relay/suppliers/{supplier_id}/disputes">;
        quality: Method<"GET /v1/relay/suppliers/{supplier_id}/quality">;
        blockedUsers: import("./contract.js").ListMethod<"GET /v1/relay/suppliers/{supplier_id}/blocked-users">;
        blockUser: Method<"PUT /v1/relay/suppliers/{supplier_id}/blocked-users/{user_ref}">;
        unblockUser: Method<"DELETE /v1/relay/suppliers/{supplier_id}/blocked-users/{user_ref}">;
    };
    admin: {
        approve: Method<"POST /v1/relay/admin/suppliers/{supplier_id}/approve">;
        reject: Method<"POST /v1/relay/admin/suppliers/{supplier_id}/reject">;
        suspend: Method<"POST /v1/relay/admin/suppliers/{supplier_id}/suspend">;
        resume: Method<"POST /v1/relay/admin/suppliers/{supplier_id}/resume">;
        approveManifest: Method<"POST /v1/relay/admin/suppliers/{supplier_id}/manifest/approve">;
        rejectManifest: Method<"POST /v1/relay/admin/suppliers/{supplier_id}/manifest/reject">;
        delist: Method<"POST /v1/relay/admin/suppliers/{supplier_id}/actions/{key}/delist">;
        relist: Method<"POST /v1/relay/admin/suppliers/{supplier_id}/actions/{key}/relist">;
        topUp: Method<"POST /v1/relay/admin/suppliers/{supplier_id}/topups">;
        clawBack: Method<"POST /v1/relay/admin/suppliers/{supplier_id}/clawbacks">;
        payOut: Method<"POST /v1/relay/admin/suppliers/{supplier_id}/payouts">;
        reverse: Method<"POST /v1/relay/admin/suppliers/{supplier_id}/reversals">;
        giveDiscount: Method<"PUT /v1/relay/admin/suppliers/{supplier_id}/discount">;
        endDiscount: Method<"DELETE /v1/relay/admin/suppliers/{supplier_id}/discount">;
        pricing: Method<"GET /v1/relay/admin/pricing">;
        changePricing: Method<"PATCH /v1/relay/admin/pricing">;
        reconcile: Method<"POST /v1/relay/admin/orders/{order_id}/reconcile">;
        rule: Method<"POST /v1/relay/admin/disputes/{dispute_id}/rule">;
    };
};
import type { methodMakers } from "./methods.js";
import type { Method } from "./contract.js";
import type { WaitOptions } from "./contract.js";
