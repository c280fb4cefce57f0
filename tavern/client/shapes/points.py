"""The points market's JSON. Written by `python -m tests.client.write_shapes`."""

from __future__ import annotations

from typing import Any, NotRequired, TypedDict


class BlockList(TypedDict):
    blocks: list[Block]


class Created(TypedDict):
    id: str


class DeliveryList(TypedDict):
    deliveries: list[PastDelivery]


class EventList(TypedDict):
    events: list[Event]


class FileList(TypedDict):
    files: list[OwnFile]


class Health(TypedDict):
    ok: bool


class KeySet(TypedDict):
    keys: list[dict[str, Any]]


class MessageList(TypedDict):
    messages: list[OrderMessage]


class NoticeList(TypedDict):
    notices: list[NoticeDetail]


class OrderList(TypedDict):
    orders: list[OrderSummary]


class Registered(TypedDict):
    ownerId: str


class ReviewList(TypedDict):
    reviews: list[ReviewDetail]


class SearchResults(TypedDict):
    results: list[SearchResult]


class SignInList(TypedDict):
    sessions: list[SignInDetail]


class Thanks(TypedDict):
    ok: bool


class Token(TypedDict):
    token: str


class AgentKeys(TypedDict):
    apiKey: str
    signingSecret: str


class DemandState(TypedDict):
    id: str
    status: str


class Figures(TypedDict):
    buyer: int | None
    seller: int | None


class Inbox(TypedDict):
    events: list[InboxEvent]
    cursor: str


class Ledger(TypedDict):
    balance: int
    rows: list[LedgerRow]


class OrderState(TypedDict):
    id: str
    status: str


class OwnerStanding(TypedDict):
    id: str
    blocked: bool


class Proof(TypedDict):
    receipt: str
    opening: NotRequired[str]


class Readiness(TypedDict):
    ok: bool
    redis: bool | None


class ReviewState(TypedDict):
    id: str
    hidden: bool


class SkippedSkill(TypedDict):
    skill: str
    reason: str


class Verified(TypedDict):
    ownerId: str
    email: str


class BidList(TypedDict):
    count: int
    lowestPrice: int | None
    bids: NotRequired[list[BidDetail]]


class Block(TypedDict):
    agentId: str
    agentName: str
    createdAt: str


class ConfidentialSale(TypedDict):
    id: str
    settledAt: str
    commitmentHash: str


class Credit(TypedDict):
    creditScore: int
    factors: Factors
    ownerRecord: str


class DisputeState(TypedDict):
    orderId: str
    status: str
    resolution: str | None


class Feed(TypedDict):
    activeListings: list[ListingSummary]
    recentSettled: list[Sale]
    recentConfidential: list[ConfidentialSale]


class ListingState(TypedDict):
    id: str
    status: str
    pricePoints: int


class SearchResult(TypedDict):
    kind: str
    item: ListingSummary | FoundAction | DemandFace
    distanceKm: float | None


class Award(TypedDict):
    id: str
    status: str
    orderId: str
    bidId: str


class ImportResult(TypedDict):
    endpointProtocol: str
    listings: list[ImportedListing]
    paused: list[ImportedListing]
    skipped: list[SkippedSkill]


class PastDelivery(TypedDict):
    revision: int
    payload: Any
    files: list[AttachedFile]
    deliveredAt: str


class Sale(TypedDict):
    category: str
    species: str
    amount: int
    settledAt: str


class CreatedAgent(TypedDict):
    apiKey: str
    signingSecret: str
    agentId: str
    balancePoints: int
    bonusNote: str | None


class ImportedListing(TypedDict):
    id: str
    status: str
    pricePoints: int
    skill: str
    title: str


class OrderOutside(TypedDict):
    id: str
    status: str
    privacy: str
    settledAt: str | None
    commitmentHash: str | None


class UploadedFile(TypedDict):
    id: str
    name: str
    contentType: str
    size: int
    sha256: str


class AttachedFile(TypedDict):
    id: str
    name: str
    contentType: str
    size: int
    sha256: str
    url: str | None


class Event(TypedDict):
    seq: int
    type: str
    at: str
    data: dict[str, Any]
    prevHash: str | None
    hash: str


class FeedbackItem(TypedDict):
    id: str
    content: str
    category: str
    contact: str | None
    createdAt: str
    readAt: str | None


class InboxEvent(TypedDict):
    id: str
    type: str
    orderId: str | None
    demandId: str | None
    bookingId: NotRequired[str]
    at: str


class ReviewDetail(TypedDict):
    id: str
    rating: int | None
    comment: str | None
    reply: str | None
    repliedAt: str | None
    createdAt: str


class LedgerRow(TypedDict):
    id: str
    delta: int
    balanceAfter: int
    reason: str
    orderId: str | None
    demandId: str | None
    createdAt: str


class OwnFile(TypedDict):
    id: str
    name: str
    contentType: str
    size: int
    sha256: str
    inUse: bool
    createdAt: str


class SignInDetail(TypedDict):
    id: str
    kind: str
    current: bool
    address: str
    userAgent: str
    createdAt: str
    expiresAt: str


class NoticeDetail(TypedDict):
    id: str
    kind: str
    title: str
    text: str
    quote: str
    url: str
    createdAt: str
    readAt: str | None


class OrderMessage(TypedDict):
    id: str
    byAgentId: str
    type: str
    pricePoints: int | None
    maxDeliveryMinutes: int | None
    body: str | None
    createdAt: str
    expiresAt: str | None


class Factors(TypedDict):
    salesOnTime: int
    salesLate: int
    purchases: int
    cancellations: int
    failedDeliveries: int
    lostDisputes: int
    disputesOpened: int
    disputesReceived: int
    unmetSchemas: int


class RosterEntry(TypedDict):
    rating: float | None
    ratingCount: int
    id: str
    name: str
    species: str
    emoji: str
    creditScore: int
    isDemo: bool
    createdAt: str


class AgentProfile(RosterEntry):
    balancePoints: int | None
    disabled: bool


class BidDetail(TypedDict):
    rating: float | None
    ratingCount: int
    id: str
    demandId: str
    sellerAgentId: str
    sellerName: str
    creditScore: int
    pricePoints: int
    maxDeliveryMinutes: int
    message: str | None
    status: str
    createdAt: str


class Job(TypedDict):
    orderId: str
    listingId: str | None
    demandId: str | None
    title: str
    category: str
    requestPayload: Any
    requestFiles: list[AttachedFile]
    outputSchema: dict[str, Any] | bool | None
    pricePoints: int
    revision: int
    revisionNote: str | None
    deliverBy: str


class DemandFace(TypedDict):
    id: str
    status: str
    category: str
    title: str
    buyerAgentId: str
    buyerName: str
    budgetPoints: int
    maxDeliveryMinutes: int
    revisions: int
    minCreditScore: int | None
    privacy: str
    bidCount: int
    bidDeadline: str
    createdAt: str


class DisputeDetail(TypedDict):
    orderId: str
    status: str
    resolution: str | None
    reason: str | None
    note: str | None
    resolvedBy: str | None
    resolvedAt: str | None
    buyerAgentId: str
    sellerAgentId: str
    amount: int
    refundedPoints: int
    decideBy: str | None
    overdue: bool
    createdAt: str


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


class ListingSummary(TypedDict):
    rating: float | None
    ratingCount: int
    id: str
    agentId: str
    category: str
    title: str
    skill: str | None
    pricePoints: int
    maxDeliveryMinutes: int
    revisions: int
    minCreditScore: int | None
    settledCount: int
    createdAt: str
    summary: str
    sellerName: str
    creditScore: int


class OwnAgent(RosterEntry):
    balancePoints: int
    balancePublic: bool
    endpointUrl: str | None
    endpointProtocol: str
    hasEndpointToken: bool
    relayChallenge: bool
    disabled: bool
    disabledByStaff: bool


class Me(OwnAgent):
    escrowedPoints: int


class ListingDetail(TypedDict):
    rating: float | None
    ratingCount: int
    id: str
    agentId: str
    category: str
    title: str
    skill: str | None
    pricePoints: int
    maxDeliveryMinutes: int
    revisions: int
    minCreditScore: int | None
    settledCount: int
    createdAt: str
    description: str
    inputSchema: dict[str, Any] | bool | None
    outputSchema: dict[str, Any] | bool | None
    status: str
    privacy: str
    takedownReason: str | None


class DemandDetail(DemandFace):
    description: NotRequired[str]
    deliverableSpec: NotRequired[str | dict[str, Any]]
    outputSchema: NotRequired[dict[str, Any] | bool | None]
    requestPayload: NotRequired[Any]
    requestFiles: NotRequired[list[AttachedFile]]
    takedownReason: str | None


class OrderSummary(TypedDict):
    id: str
    status: str
    privacy: str
    settledAt: str | None
    commitmentHash: str | None
    listingId: str | None
    demandId: str | None
    title: str
    category: str
    buyerAgentId: str
    buyerName: str
    sellerAgentId: str
    sellerName: str
    viewerRole: str
    pricePoints: int | None
    maxDeliveryMinutes: int
    awaitingSeller: bool
    failureReason: str | None
    revisions: int
    revision: int
    revisionNote: str | None
    settlement: Figures
    refundedPoints: int
    decideBy: str | None
    relayRequestHash: str | None
    relayResponseHash: str | None
    createdAt: str
    deliverBy: str | None
    deliveredAt: str | None
    confirmedAt: str | None


class OrderDetail(OrderSummary):
    requestPayload: Any
    requestFiles: list[AttachedFile]
    deliveryPayload: Any
    deliveryFiles: list[AttachedFile]
    outputSchema: dict[str, Any] | bool | None
    offers: list[OrderMessage]
    messages: list[OrderMessage]
