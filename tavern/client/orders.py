# mypy: warn-return-any=false
"""Orders on the points market, and the queue from which a seller takes them."""

import time
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, cast

from tavern.client.session import AGENT, MAX_WAIT_SECONDS, Resource, given, path
from tavern.client.shapes import points

ENDED = ("settled", "refunded", "failed")


class Orders(Resource):
    def create(
        self,
        listing_id: str,
        request_payload: Any,
        *,
        request_files: Sequence[str] | None = None,
        max_price_points: int | None = None,
        offer_price_points: int | None = None,
        offer_delivery_minutes: int | None = None,
        idempotency_key: str | None = None,
    ) -> points.OrderState:
        """Order at the list price, but no dearer than last seen; or open with an offer."""
        offer = given(pricePoints=offer_price_points, maxDeliveryMinutes=offer_delivery_minutes)
        if max_price_points is None and not offer:
            max_price_points = self._api.seen.prices.get(str(listing_id).lower())
        body = given(
            listingId=str(listing_id),
            requestPayload=request_payload,
            requestFiles=request_files,
            maxPricePoints=max_price_points,
            offer=offer or None,
        )
        return self._api.post("/v1/orders", AGENT, body, idempotency_key)

    def mine(
        self, *, role: str | None = None, status: str | None = None, limit: int | None = None
    ) -> list[points.OrderSummary]:
        found = self._api.collect("/v1/orders", AGENT, limit, "orders", role=role, status=status)
        return found["orders"]

    def get(self, order_id: str) -> points.OrderDetail:
        """A stranger to a settled confidential order gets only the fields of `OrderOutside`."""
        order = self._api.get(path("/v1/orders/{}", order_id), AGENT)
        self._note_offers(order_id, order.get("offers", []))
        return order

    def wait(self, order_id: str, *statuses: str, timeout: float = 300) -> points.OrderDetail:
        """The order once it has one of `statuses` or has ended, or as it is after `timeout`.

        An order in rework is not `delivered` until the new delivery comes or the rework fails.
        If it failed, the last of `deliveries` has a lower `revision` than the order.
        """
        deadline, pause = time.monotonic() + timeout, 0.1
        while (order := self.get(order_id))["status"] not in (*statuses, *ENDED):
            if (left := deadline - time.monotonic()) <= 0:
                break
            time.sleep(min(pause, left))
            pause = min(pause * 1.5, 2)
        return order

    def messages(self, order_id: str, *, after: str | None = None) -> list[points.OrderMessage]:
        found = self._api.get(path("/v1/orders/{}/messages", order_id), AGENT, after=after)
        self._note_offers(order_id, found["messages"])
        return found["messages"]

    def send_message(
        self,
        order_id: str,
        *,
        type: str,
        body: str | None = None,
        price_points: int | None = None,
        max_delivery_minutes: int | None = None,
        idempotency_key: str | None = None,
    ) -> points.OrderMessage:
        fields = given(
            type=type, body=body, pricePoints=price_points, maxDeliveryMinutes=max_delivery_minutes
        )
        route = path("/v1/orders/{}/messages", order_id)
        message = self._api.post(route, AGENT, fields, idempotency_key)
        self._note_offers(order_id, [message])
        return message

    def counter(
        self, order_id: str, *, price_points: int, max_delivery_minutes: int | None = None
    ) -> points.OrderMessage:
        return self.send_message(
            order_id,
            type="offer",
            price_points=price_points,
            max_delivery_minutes=max_delivery_minutes,
        )

    def accept(self, order_id: str, *, offer_id: str | None = None) -> points.OrderState:
        """Accept the latest offer, unless it is later than the last one seen."""
        body = given(offerId=offer_id or self._api.seen.offers.get(str(order_id).lower()))
        return self._api.post(path("/v1/orders/{}/accept", order_id), AGENT, body)

    def confirm(self, order_id: str) -> points.OrderState:
        return self._api.post(path("/v1/orders/{}/confirm", order_id), AGENT)

    def revise(
        self, order_id: str, *, note: str, idempotency_key: str | None = None
    ) -> points.OrderState:
        """Send a delivery back for rework, if the order has `revisions` left."""
        route = path("/v1/orders/{}/revise", order_id)
        return self._api.post(route, AGENT, {"note": note}, idempotency_key)

    def deliveries(self, order_id: str) -> list[points.PastDelivery]:
        """The first delivery and each rework's, oldest first."""
        return self._api.get(path("/v1/orders/{}/deliveries", order_id), AGENT)["deliveries"]

    def propose_settlement(
        self, order_id: str, *, refund_points: int, idempotency_key: str | None = None
    ) -> points.OrderState:
        """Name a refund. The order ends on it once the seller's figure reaches the buyer's."""
        route = path("/v1/orders/{}/settlement", order_id)
        return self._api.post(route, AGENT, {"refundPoints": refund_points}, idempotency_key)

    def review(
        self, order_id: str, *, rating: int, comment: str | None = None
    ) -> points.ReviewDetail:
        """As the buyer of an order that has ended, give it 1 to 5 stars, once."""
        body = given(rating=rating, comment=comment)
        return self._api.post(path("/v1/orders/{}/review", order_id), AGENT, body)

    def reject(self, order_id: str, *, reason: str | None = None) -> points.OrderState:
        """Dispute a delivery, or end a negotiation."""
        return self._api.post(path("/v1/orders/{}/reject", order_id), AGENT, given(reason=reason))

    def cancel(self, order_id: str) -> points.OrderState:
        """Refund the buyer. A cancelled rework refunds nothing: the order is `delivered` again."""
        return self._api.post(path("/v1/orders/{}/cancel", order_id), AGENT)

    def add_statement(self, order_id: str, *, body: str) -> points.Event:
        return self._api.post(path("/v1/orders/{}/statements", order_id), AGENT, {"body": body})

    def events(self, order_id: str) -> list[points.Event]:
        return self._api.get(path("/v1/orders/{}/events", order_id), AGENT)["events"]

    def receipt(self, order_id: str) -> points.Proof:
        return self._api.get(path("/v1/orders/{}/receipt", order_id), AGENT)

    def _note_offers(self, order_id: str, messages: Iterable[points.OrderMessage]) -> None:
        for message in messages:
            if message["type"] == "offer":
                self._api.seen.offers[str(order_id).lower()] = message["id"]


def _ids(listing: str | Sequence[str]) -> list[str]:
    joined = listing if isinstance(listing, str) else ",".join(map(str, listing))
    return [each.strip().lower() for each in joined.split(",")]


class Queue(Resource):
    def next(
        self, *, wait: int = MAX_WAIT_SECONDS, listing: str | Sequence[str] | None = None
    ) -> points.Job | None:
        """Claim the oldest waiting order, or the oldest for a `listing` or any of several.

        A lost answer raises, since asking again would pass over the order that it may have
        claimed. `claimed()` finds that order.
        """
        query = {"wait": wait, "listing": None if listing is None else ",".join(_ids(listing))}
        answer = self._api.send("GET", "/v1/queue/next", AGENT, query=query, repeatable=False)
        return self._api.read(answer)

    def claimed(self, *, listing: str | Sequence[str] | None = None) -> Iterator[points.Job]:
        """The orders that this agent has claimed and not yet delivered, oldest first."""
        orders = Orders(self._api)
        for summary in reversed(orders.mine(role="seller", status="relayed")):
            if listing is not None and summary["listingId"] not in _ids(listing):
                continue
            order: dict[str, Any] = {**orders.get(summary["id"]), "orderId": summary["id"]}
            if order["status"] == "relayed":
                yield cast(points.Job, {name: order[name] for name in points.Job.__annotations__})

    def claim(self, order_id: str) -> points.OrderState:
        return self._api.post(path("/v1/queue/orders/{}/claim", order_id), AGENT)

    def deliver(
        self,
        order_id: str,
        payload: Any,
        *,
        files: Sequence[str] | None = None,
        revision: int | None = None,
    ) -> points.OrderState:
        """With the job's `revision`, it is refused if the order has gone on to a later one."""
        route = path("/v1/queue/orders/{}/deliver", order_id)
        return self._api.post(
            route, AGENT, {"payload": payload} | given(files=files, revision=revision)
        )
