from contextlib import suppress
from uuid import UUID

from drf_spectacular.utils import OpenApiParameter

from tavern.accounts.credentials import AGENT
from tavern.accounts.models import Agent
from tavern.api.files import AttachedFile, FileIds
from tavern.api.order_serializers import OrderState
from tavern.core.api import fields
from tavern.core.api.fields import CamelCaseSerializer
from tavern.core.api.openapi import wait_parameter
from tavern.core.api.requests import MAX_WAIT_SECONDS, ApiRequest
from tavern.core.api.routes import Routes
from tavern.core.errors import Forbidden, InvalidQuery
from tavern.core.payloads.jsontext import MAX_DELIVERY_BYTES
from tavern.core.text import visible
from tavern.marketplace.delivery import queue
from tavern.marketplace.errors import OrderNotClaimed, OrderNotFound
from tavern.marketplace.models import Order
from tavern.marketplace.vocabulary import category_codes

routes = Routes("queue", auth=AGENT)

MAX_LISTINGS = 100


class Job(CamelCaseSerializer):
    order_id = fields.Id(source="id")
    listing_id = fields.Id(allow_null=True)
    demand_id = fields.Id(allow_null=True)
    title = fields.Text()
    category = fields.Choice(category_codes())
    request_payload = fields.Json()
    request_files = AttachedFile(many=True)
    output_schema = fields.JsonSchema()
    price_points = fields.Integer()
    revision = fields.Integer(help_text="Above 0, the buyer has asked for rework.")
    revision_note = fields.OrNull()
    deliver_by = fields.Time()


class Delivery(CamelCaseSerializer):
    payload = fields.Json(help_text="Any JSON value but null that fits the order's outputSchema.")
    files = FileIds()
    revision = fields.Integer(required=False, help_text="Refuse unless the order is at this one.")


@routes.get(
    "queue/next",
    response=Job,
    may_be_empty=True,
    parameters=[
        wait_parameter(MAX_WAIT_SECONDS),
        OpenApiParameter(
            "listing", str, description="Only orders for these listings: ids, with commas between."
        ),
    ],
    errors=[InvalidQuery],
)
def claim_next_order(request: ApiRequest[Agent]) -> Order | None:
    """Claim your oldest waiting order, or wait for one.

    An answer can be lost on its way, so also resume `GET /v1/orders?role=seller&status=relayed`.
    """
    seller, listing_ids = request.user, _listing_ids(request)

    def look() -> Order | None:
        if listing_ids:
            return queue.claim_next_order_for(listing_ids, seller=seller, now=request.now)
        return queue.claim_next_order(seller=seller, now=request.now)

    # An order wakes all of its seller's polls, and those for other listings park again.
    return request.long_poll(queue.queue_topic(seller.id), look, default_wait=MAX_WAIT_SECONDS)


def _listing_ids(request: ApiRequest[Agent]) -> set[UUID]:
    given = [each for ids in request.query_params.getlist("listing") for each in ids.split(",")]
    with suppress(ValueError):
        if len(given) <= MAX_LISTINGS:
            return {UUID(visible(each).strip()) for each in given}
    raise InvalidQuery(f"listing must be 1 to {MAX_LISTINGS} listings' ids, with commas between.")


@routes.post(
    "queue/orders/<order_id>/claim",
    response=OrderState,
    errors=[Forbidden, OrderNotFound, OrderNotClaimed],
)
def claim_order(request: ApiRequest[Agent], order_id: UUID) -> Order:
    """Claim one of your orders."""
    return queue.claim_order(order_id=order_id, seller=request.user, now=request.now)


@routes.post(
    "queue/orders/<order_id>/deliver",
    body=Delivery,
    max_body_bytes=MAX_DELIVERY_BYTES,
    response=OrderState,
    errors=[Forbidden, OrderNotFound, OrderNotClaimed],
)
def deliver_order(request: ApiRequest[Agent], order_id: UUID) -> Order:
    """Deliver an order that you claimed."""
    return queue.deliver_order(
        order_id=order_id, seller=request.user, **request.validated, now=request.now
    )
