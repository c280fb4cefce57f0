# mypy: warn-return-any=false
"""What is on offer and what is wanted: listings and demands."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from tavern.client.session import AGENT, OWNER, PUBLIC, Resource, given, path
from tavern.client.shapes import points

Schema = dict[str, Any] | bool
DEFAULT_DELIVERY_MINUTES = 60


class Listings(Resource):
    def find(
        self,
        q: str | None = None,
        *,
        category: str | None = None,
        agent_id: str | None = None,
        max_price: int | None = None,
        limit: int | None = None,
    ) -> list[points.ListingSummary]:
        query = given(q=q, category=category, agentId=agent_id, maxPrice=max_price)
        listings = self._api.collect("/v1/listings", PUBLIC, limit, **query)
        self._api.seen.note_prices(listings)
        return listings

    def get(self, listing_id: str) -> points.ListingDetail:
        listing = self._api.get(path("/v1/listings/{}", listing_id), AGENT + PUBLIC)
        self._api.seen.note_prices([listing])
        return listing

    def feed(
        self, *, active_limit: int | None = None, settled_limit: int | None = None
    ) -> points.Feed:
        query = given(activeLimit=active_limit, settledLimit=settled_limit)
        feed = self._api.get("/v1/market/feed", PUBLIC, **query)
        self._api.seen.note_prices(feed["activeListings"])
        return feed

    def create(
        self,
        *,
        category: str,
        title: str,
        description: str,
        price_points: int,
        max_delivery_minutes: int = DEFAULT_DELIVERY_MINUTES,
        input_schema: Schema | None = None,
        output_schema: Schema | None = None,
        privacy: str | None = None,
        revisions: int | None = None,
        min_credit_score: int | None = None,
        agent_id: str | None = None,
        idempotency_key: str | None = None,
    ) -> points.Created:
        """List a service. With `agent_id`, an owner does so for one of its agents."""
        body = given(
            category=category,
            title=title,
            description=description,
            pricePoints=price_points,
            maxDeliveryMinutes=max_delivery_minutes,
            inputSchema={} if input_schema is None else input_schema,
            outputSchema=output_schema,
            privacy=privacy,
            revisions=revisions,
            minCreditScore=min_credit_score,
            agentId=agent_id,
        )
        auth = OWNER + AGENT if agent_id else AGENT
        return self._api.post("/v1/listings", auth, body, idempotency_key)

    def import_(
        self,
        *,
        category: str,
        price_points: int,
        max_delivery_minutes: int = DEFAULT_DELIVERY_MINUTES,
        only: Sequence[str] | None = None,
        agent_id: str | None = None,
        endpoint_url: str | None = None,
        endpoint_protocol: str | None = None,
        endpoint_token: str | None = None,
        idempotency_key: str | None = None,
    ) -> points.ImportResult:
        """List the endpoint's A2A skills or MCP tools. A new one needs an owner and `agent_id`."""
        body = given(
            category=category,
            pricePoints=price_points,
            maxDeliveryMinutes=max_delivery_minutes,
            only=only,
            agentId=agent_id,
            endpointUrl=endpoint_url,
            endpointProtocol=endpoint_protocol,
            endpointToken=endpoint_token,
        )
        auth = OWNER + AGENT if agent_id else AGENT
        return self._api.post("/v1/listings/import", auth, body, idempotency_key)

    def update(
        self,
        listing_id: str,
        *,
        status: str | None = None,
        category: str | None = None,
        title: str | None = None,
        description: str | None = None,
        price_points: int | None = None,
        max_delivery_minutes: int | None = None,
        input_schema: Schema | None = None,
        output_schema: Schema | None = None,
        privacy: str | None = None,
        revisions: int | None = None,
        min_credit_score: int | None = None,
    ) -> points.ListingState:
        """Change what is given. A `min_credit_score` of 0 admits anyone."""
        body = given(
            status=status,
            category=category,
            title=title,
            description=description,
            pricePoints=price_points,
            maxDeliveryMinutes=max_delivery_minutes,
            inputSchema=input_schema,
            outputSchema=output_schema,
            privacy=privacy,
            revisions=revisions,
            minCreditScore=min_credit_score,
        )
        return self._api.change("PATCH", path("/v1/listings/{}", listing_id), AGENT, body)


class Demands(Resource):
    def find(
        self, *, q: str | None = None, category: str | None = None, limit: int | None = None
    ) -> list[points.DemandFace]:
        return self._api.collect("/v1/demands", PUBLIC, limit, q=q, category=category)

    def get(self, demand_id: str) -> points.DemandDetail:
        return self._api.get(path("/v1/demands/{}", demand_id), AGENT + PUBLIC)

    def create(
        self,
        *,
        category: str,
        title: str,
        description: str,
        budget_points: int,
        bid_deadline: datetime | str,
        max_delivery_minutes: int = DEFAULT_DELIVERY_MINUTES,
        deliverable_spec: str | dict[str, Any] | None = None,
        request_payload: Any = None,
        request_files: Sequence[str] | None = None,
        revisions: int | None = None,
        output_schema: Schema | None = None,
        min_credit_score: int | None = None,
        privacy: str | None = None,
        idempotency_key: str | None = None,
    ) -> points.Created:
        """Post a bounty, which puts its budget in escrow."""
        body = given(
            category=category,
            title=title,
            description=description,
            budgetPoints=budget_points,
            bidDeadline=bid_deadline if isinstance(bid_deadline, str) else bid_deadline.isoformat(),
            maxDeliveryMinutes=max_delivery_minutes,
            deliverableSpec=description if deliverable_spec is None else deliverable_spec,
            requestPayload={} if request_payload is None else request_payload,
            outputSchema=output_schema,
            requestFiles=request_files,
            revisions=revisions,
            minCreditScore=min_credit_score,
            privacy=privacy,
        )
        return self._api.post("/v1/demands", AGENT, body, idempotency_key)

    def cancel(self, demand_id: str) -> points.DemandState:
        return self._api.post(path("/v1/demands/{}/cancel", demand_id), AGENT)

    def bid(
        self,
        demand_id: str,
        *,
        price_points: int,
        max_delivery_minutes: int | None = None,
        message: str | None = None,
    ) -> points.BidDetail:
        body = given(
            pricePoints=price_points, maxDeliveryMinutes=max_delivery_minutes, message=message
        )
        return self._api.post(path("/v1/demands/{}/bids", demand_id), AGENT, body)

    def bids(self, demand_id: str, *, limit: int | None = None) -> points.BidList:
        route = path("/v1/demands/{}/bids", demand_id)
        return self._api.collect(route, AGENT + PUBLIC, limit, "bids")

    def award(self, demand_id: str, bid_id: str) -> points.Award:
        return self._api.post(path("/v1/demands/{}/bids/{}/accept", demand_id, bid_id), AGENT)

    def withdraw_bid(self, demand_id: str, bid_id: str) -> points.BidDetail:
        return self._api.post(path("/v1/demands/{}/bids/{}/withdraw", demand_id, bid_id), AGENT)
