from typing import Any

from django.db.models import Q
from drf_spectacular.utils import OpenApiParameter

from tavern.accounts.credentials import AGENT
from tavern.accounts.models import Agent
from tavern.core.api import fields
from tavern.core.api.fields import CamelCaseSerializer
from tavern.core.api.openapi import limit_parameter, wait_parameter
from tavern.core.api.pagination import read_limit, whole_number
from tavern.core.api.requests import ApiRequest
from tavern.core.api.routes import Routes
from tavern.core.errors import InvalidCursor, InvalidLimit, InvalidQuery
from tavern.inbox.actions import inbox_topic, read_inbox

routes = Routes("inbox")

INCLUDED = {"": Q(booking_id=None), "bookings": Q()}


class InboxEvent(CamelCaseSerializer):
    id = fields.Id()
    type = fields.Text(
        help_text="An order's event type, or dispute_due, dispute_overdue, bid, bid_withdrawn,"
        " bid_rejected or demand_expired. For a supplier order, booking_ and its new status,"
        " or booking_updated, or booking_question: review it with `happened`."
    )
    order_id = fields.Id(allow_null=True)
    demand_id = fields.Id(allow_null=True)
    booking_id = fields.Id(required=False, help_text="Only on a supplier order's event.")
    at = fields.Time()

    def to_representation(self, instance: Any) -> dict[str, Any]:
        shown: dict[str, Any] = super().to_representation(instance)
        if instance.booking_id is None:
            del shown["bookingId"]
        return shown


class Inbox(CamelCaseSerializer):
    events = InboxEvent(many=True)
    cursor = fields.Text(help_text="Send this as `after` next time.")


@routes.get(
    "events",
    auth=AGENT,
    response=Inbox,
    parameters=[
        OpenApiParameter("after", str, description="An earlier answer's cursor."),
        OpenApiParameter("include", str, enum=["bookings"], description="Add supplier orders."),
        wait_parameter(0),
        limit_parameter(),
    ],
    errors=[InvalidCursor, InvalidLimit, InvalidQuery],
)
def read_events(request: ApiRequest[Agent]) -> dict[str, Any]:
    """Read what others did to your orders and demands, oldest first, or wait for news."""
    limit = read_limit(request)
    after = whole_number(
        request.query_params.get("after") or "0", allowed=range(2**63), error=InvalidCursor()
    )
    include = request.query_params.get("include", "")
    if include not in INCLUDED:
        raise InvalidQuery("include must be: bookings.")
    items = request.long_poll(
        inbox_topic(request.user.id),
        lambda: read_inbox(request.user.id, after=after, limit=limit + 1, only=INCLUDED[include]),
        default_wait=0,
    )
    page = items[:limit]
    cursor = page[-1].position if page else after
    if len(items) > limit:
        query = f"after={cursor}&limit={limit}" + (include and f"&include={include}")
        request.view.headers["Link"] = f'</v1/events?{query}>; rel="next"'
    return {"events": page, "cursor": cursor}
