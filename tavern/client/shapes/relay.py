"""The relay market's JSON. Written by `python -m tests.client.write_shapes`."""

from __future__ import annotations

from typing import Any, NotRequired, TypedDict


class ActionList(TypedDict):
    actions: list[FoundAction]


class BilledBookingList(TypedDict):
    orders: list[BilledBooking]


class BookingList(TypedDict):
    orders: list[Booking]


class DeskBookingList(TypedDict):
    orders: list[DeskBooking]


class FeeDisputeList(TypedDict):
    disputes: list[FeeDispute]


class ShopReviewList(TypedDict):
    reviews: list[ShopReview]


class SupplierCallList(TypedDict):
    calls: list[SupplierCall]


class SupplierLedger(TypedDict):
    rows: list[SupplierLedgerRow]


class SupplierList(TypedDict):
    suppliers: list[ListedSupplier]


class SupplierMemberList(TypedDict):
    members: list[SupplierMember]


class UserBlockList(TypedDict):
    blocked_users: list[UserBlock]


class BookingActor(TypedDict):
    name: str | None
    email: str


class BookingError(TypedDict):
    code: str
    message: str


class PendingManifest(TypedDict):
    version: int
    actions: list[ManifestAction]


class ShopLocation(TypedDict):
    lat: float
    lng: float


class SupplierInvoiceList(TypedDict):
    invoiceable_cents: int
    invoices: list[SupplierInvoice]


class SupplierKeys(TypedDict):
    api_key: str
    signing_secret: str


class UserBlock(TypedDict):
    user_ref: str
    created_at: str


class AcceptanceState(TypedDict):
    status: str
    checks: list[CheckFinding]
    created_at: str


class CallbackOutcome(TypedDict):
    applied: bool
    status: str
    dispute_id: NotRequired[str]


class ManifestState(TypedDict):
    version: int | None
    actions: list[ActionInForce]
    pending: PendingManifest | None


class NewGroupBot(TypedDict):
    kind: str
    url: str
    secret: NotRequired[str]


class OpeningPeriod(TypedDict):
    days: list[int]
    opens: str
    closes: str


class BookingChange(TypedDict):
    id: str
    input: Any
    status: str
    error: BookingError | None


class BookingEvent(TypedDict):
    type: str
    at: str
    data: dict[str, Any]
    by: BookingActor | None


class CheckFinding(TypedDict):
    name: str
    passed: bool
    detail: str
    warning: str | None


class SupplierPricing(TypedDict):
    rate_bp: int
    query_price_cents: int
    order_fee_waived: bool
    onboarding_fee_waived: bool


class GrantChange(TypedDict):
    max_risk: NotRequired[str]
    max_amount_cents: NotRequired[int]
    confirm_each: NotRequired[bool]
    max_daily_cents: NotRequired[int | None]
    enabled: NotRequired[bool]


class GrantDetail(TypedDict):
    max_risk: str
    max_amount_cents: int
    confirm_each: bool
    max_daily_cents: int | None
    enabled: bool


class ProposalDetail(TypedDict):
    proposal_id: str
    title: str
    price_cents: int | None
    detail: Any
    status: str


class GroupBot(TypedDict):
    kind: str
    signed: bool
    last_sent_at: str | None
    last_fault: str | None
    last_fault_detail: str | None
    last_fault_at: str | None


class PlatformPricing(TypedDict):
    rate_bp: int
    query_price_cents: int
    overdraft_cents: int
    order_fee_waived: bool
    onboarding_fee_waived: bool
    online_topup: bool


class PricingChange(TypedDict):
    reason: NotRequired[str]
    rate_bp: NotRequired[int]
    query_price_cents: NotRequired[int]
    overdraft_cents: NotRequired[int]
    order_fee_waived: NotRequired[bool]
    onboarding_fee_waived: NotRequired[bool]
    online_topup: NotRequired[bool]


class SupplierBalance(TypedDict):
    balance_cents: int
    held_cents: int
    overdraft_cents: int
    available_cents: int
    alert_line_cents: int
    alert: str
    pricing: SupplierPricing


class SupplierLedgerRow(TypedDict):
    id: str
    kind: str
    delta_cents: int
    balance_after_cents: int
    order_id: str | None
    note: str
    created_at: str


class FeeDispute(TypedDict):
    order_id: str
    reason: str
    id: str
    status: str
    refund_cents: int
    ruling: str | None
    created_at: str
    ruled_at: str | None


class OnlineTopUp(TypedDict):
    amount_cents: int
    channel: str
    id: str
    status: str
    code_url: str | None
    expires_at: str
    created_at: str
    paid_at: str | None


class ShopReview(TypedDict):
    id: str
    rating: int | None
    comment: str | None
    reply: str | None
    replied_at: str | None
    created_at: str
    action: str
    title: str


class SupplierCall(TypedDict):
    type: str
    order_id: str | None
    at: str
    duration_ms: int
    request: str
    status_code: int | None
    answer: str
    verdict: str


class SupplierMember(TypedDict):
    email: str
    role: str
    id: str
    supplier_id: str
    status: str
    created_at: str
    expires_at: str
    joined_at: str | None


class BookingReview(ShopReview):
    happened: bool | None


class SupplierInvoice(TypedDict):
    id: str
    status: str
    amount_cents: int
    title: str
    tax_id: str | None
    email: str
    number: str | None
    reason: str | None
    created_at: str
    issued_at: str | None


class Shop(TypedDict):
    description: str | None
    city: str | None
    address: str | None
    phone: str | None
    location: ShopLocation | None
    hours: list[OpeningPeriod] | None
    rating: float | None
    rating_count: int
    id: str
    name: str
    paused: bool
    actions: list[FoundAction]


class SupplierQuality(TypedDict):
    orders_24h: int
    success_rate: float | None
    timeout_rate: float | None
    first_answer_p95_ms: int | None
    dispute_rate_7d: float | None
    happened_owners_30d: int
    fee_orders_30d: int
    paid_rate_30d: float | None
    bookings_30d: int
    unreported_rate_30d: float | None
    under_review: bool
    updated_at: str | None


class ManifestAction(TypedDict):
    id: str
    title: str
    description: str
    input_schema: dict[str, Any]
    example_input: dict[str, Any]
    mode: str
    read_only: NotRequired[bool]
    changeable: NotRequired[bool]
    risk: str
    amount: Any
    billing: str
    fee: NotRequired[int]
    expires_in_seconds: NotRequired[int]


class ActionInForce(ManifestAction):
    listed: bool
    unlisted_reason: str | None


class SupplierChange(TypedDict):
    description: NotRequired[str | None]
    city: NotRequired[str | None]
    address: NotRequired[str | None]
    phone: NotRequired[str | None]
    location: NotRequired[ShopLocation | None]
    hours: NotRequired[list[OpeningPeriod] | None]
    name: NotRequired[str]
    channel: NotRequired[str]
    tier: NotRequired[str]
    contact_email: NotRequired[str]
    endpoint_url: NotRequired[str]
    max_held_per_user_cents: NotRequired[int | None]
    min_alert_line_cents: NotRequired[int | None]
    paused: NotRequired[bool]
    bot: NotRequired[NewGroupBot | None]


class FoundAction(TypedDict):
    rating: float | None
    rating_count: int
    supplier_id: str
    supplier_name: str
    id: str
    title: str
    description: str
    input_schema: dict[str, Any]
    mode: str
    read_only: bool
    changeable: bool
    risk: str
    amount: Any
    city: str | None
    address: str | None
    success_rate: float | None


class DeskBooking(TypedDict):
    id: str
    version: int
    supplier_id: str
    action: str
    title: str
    test: bool
    status: str
    input: Any
    amount_cents: int | None
    proposals: list[ProposalDetail]
    pending_proposal_id: str | None
    selected_proposal_id: str | None
    output: Any
    error: BookingError | None
    starts_at: str | None
    changeable: bool
    change: BookingChange | None
    created_at: str
    expires_at: str
    user_ref: str
    deal_cents: int | None


class DeskBookingDetail(DeskBooking):
    events: list[BookingEvent]


class SupplierDetail(TypedDict):
    name: str
    kind: str
    contact_email: str
    max_held_per_user_cents: int | None
    description: str | None
    city: str | None
    address: str | None
    phone: str | None
    location: ShopLocation | None
    hours: list[OpeningPeriod] | None
    id: str
    channel: str
    tier: str
    endpoint_url: str
    status: str
    status_reason: str | None
    min_alert_line_cents: int | None
    paused: bool
    discount_rate_bp: int | None
    discount_until: str | None
    bot: GroupBot | None
    revision: str
    created_at: str


class Booking(TypedDict):
    id: str
    version: int
    supplier_id: str
    action: str
    title: str
    test: bool
    status: str
    input: Any
    amount_cents: int | None
    proposals: list[ProposalDetail]
    pending_proposal_id: str | None
    selected_proposal_id: str | None
    output: Any
    error: BookingError | None
    starts_at: str | None
    changeable: bool
    change: BookingChange | None
    created_at: str
    expires_at: str
    agent_id: str
    supplier_name: str
    supplier_address: str | None
    supplier_phone: str | None
    confirm_url: str | None


class ListedSupplier(SupplierDetail):
    role: str


class CreatedSupplier(SupplierDetail):
    api_key: str
    signing_secret: str


class BilledBooking(DeskBooking):
    fee_cents: int
    rate_bp: int
    charged_cents: int
    refunded_cents: int
    note: str | None


class BilledBookingDetail(BilledBooking):
    events: list[BookingEvent]
