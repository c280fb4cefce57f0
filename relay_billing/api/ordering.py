from functools import cache, partial
from typing import Any
from uuid import UUID

import django_filters
from django.db.models import QuerySet
from django.http import HttpResponse
from django.utils import timezone
from drf_spectacular.utils import OpenApiParameter

from relay_billing import errors
from relay_billing.actions import changes, grants, ordering
from relay_billing.actions.edits import order_topic
from relay_billing.api.books import BookingFilters
from relay_billing.api.fields import PREFIX, Cents
from relay_billing.api.order_serializers import Booking, described
from relay_billing.calendar_file import calendar_download
from relay_billing.models import Grant, Order
from relay_billing.queries.grants import get_own_grant
from relay_billing.queries.orders import get_order, get_own_booking, is_upcoming, orders_of_buyer
from relay_billing.vocabulary import Risk
from relay_billing.wire.manifests import JsonObject
from relay_billing.wire.results import ProposalId
from tavern.accounts.credentials import AGENT, AGENT_OR_OWNER, OWNER
from tavern.accounts.errors import AgentNotFound
from tavern.accounts.models import Agent, Owner
from tavern.core.api import fields
from tavern.core.api.fields import Serializer
from tavern.core.api.filters import Switch
from tavern.core.api.openapi import wait_parameter
from tavern.core.api.pagination import whole_number
from tavern.core.api.requests import MAX_WAIT_SECONDS, ApiRequest
from tavern.core.api.routes import Routes
from tavern.core.errors import Forbidden, InvalidQuery, QuotaExceeded
from tavern.core.text import MAX_NAME

routes = Routes("booking", PREFIX, auth=AGENT_OR_OWNER)


class NewBooking(Serializer):
    supplier_id = fields.Id()
    action = fields.Identifier(max_length=MAX_NAME)
    input = JsonObject()
    test = fields.Boolean(
        required=False,
        help_text="Try your owner's own supplier. It is free and counts for nothing.",
    )


class ProposalChoice(Serializer):
    proposal_id = ProposalId()


class NewInput(Serializer):
    input = JsonObject(help_text="The whole input as it should be, with the same amount.")


class NamedChange(Serializer):
    change_id = fields.Id()


class BookingList(Serializer):
    orders = Booking(many=True)


class OwnBookingFilters(BookingFilters):
    supplier_id = django_filters.UUIDFilter()
    upcoming = Switch(
        field_name="starts_at",
        method="keep_upcoming",
        help_text="Open, confirmed and not yet started.",
    )

    def keep_upcoming(self, orders: QuerySet[Order], _name: str, wanted: bool) -> QuerySet[Order]:
        upcoming = is_upcoming(timezone.now())
        return orders.filter(upcoming if wanted else ~upcoming)


class GrantChange(Serializer):
    max_risk = fields.Choice(Risk.values, required=False)
    max_amount_cents = Cents(required=False)
    confirm_each = fields.Boolean(required=False)
    max_daily_cents = Cents(required=False, allow_null=True, help_text="Null: no limit.")
    enabled = fields.Boolean(
        required=False,
        help_text="False: the agent orders and selects nothing, and its unconfirmed orders end.",
    )


class GrantDetail(Serializer):
    max_risk = fields.Choice(Risk.values)
    max_amount_cents = Cents()
    confirm_each = fields.Boolean()
    max_daily_cents = Cents(allow_null=True)
    enabled = fields.Boolean()


@routes.post(
    "orders",
    auth=AGENT,
    body=NewBooking,
    response=Booking,
    status=201,
    errors=[
        errors.GrantExceeded,
        Forbidden,
        errors.ActionNotFound,
        errors.TooManyOpenOrders,
        QuotaExceeded,
    ],
)
def create_booking(request: ApiRequest[Agent]) -> dict[str, Any]:
    """Order a supplier's action. The answer comes at once, and the supplier's follows."""
    return described(
        ordering.place_order(buyer=request.user, **request.validated, now=request.now), request.now
    )


@routes.get("orders", response=BookingList, paged=True, filters=OwnBookingFilters)
def list_bookings(request: ApiRequest[Agent | Owner]) -> dict[str, Any]:
    """List your supplier orders."""
    orders = request.page(orders_of_buyer(request.user).select_related("supplier", "latest_change"))
    return {"orders": [described(order, request.now) for order in orders]}


@routes.get(
    "orders/<order_id>",
    response=Booking,
    parameters=[
        OpenApiParameter("after", int, description="Wait for a version later than this."),
        wait_parameter(MAX_WAIT_SECONDS),
    ],
    errors=[InvalidQuery, errors.OrderNotFound],
)
def get_booking(request: ApiRequest[Agent | Owner], order_id: UUID) -> dict[str, Any]:
    """Read your supplier order, or wait for it to change."""
    after = whole_number(
        request.query_params.get("after", "0"),
        allowed=range(2**63),
        error=InvalidQuery("after must be a version of the order."),
    )
    read = cache(partial(get_own_booking, order_id, request.user))
    request.long_poll(
        order_topic(order_id), lambda: read().version > after, default_wait=MAX_WAIT_SECONDS
    )
    return described(read(), request.now)


@routes.post(
    "orders/<order_id>/confirm",
    auth=OWNER,
    response=Booking,
    errors=[errors.OrderNotFound, errors.OrderNotAwaitingConfirmation],
)
def confirm_booking(request: ApiRequest[Owner], order_id: UUID) -> dict[str, Any]:
    """As the agent's owner, let an order go to its supplier."""
    order = ordering.confirm_order(order_id=order_id, owner=request.user, now=request.now)
    return described(order, request.now)


@routes.post(
    "orders/<order_id>/select",
    body=ProposalChoice,
    response=Booking,
    errors=[
        errors.GrantExceeded,
        errors.ConfirmationRequired,
        errors.OrderNotFound,
        errors.ProposalNotFound,
        errors.OrderNotSelectable,
        errors.ProposalWithdrawn,
        errors.SelectionPending,
        errors.TooManyOpenOrders,
        errors.SupplierCreditShort,
    ],
)
def select_proposal(request: ApiRequest[Agent | Owner], order_id: UUID) -> dict[str, Any]:
    """Choose a proposal. The answer comes at once, and the supplier's follows."""
    order = ordering.select_proposal(
        order_id=order_id, buyer=request.user, **request.validated, now=request.now
    )
    return described(order, request.now)


@routes.post(
    "orders/<order_id>/cancel",
    response=Booking,
    errors=[errors.OrderNotFound, errors.OrderNotCancellable],
)
def cancel_booking(request: ApiRequest[Agent | Owner], order_id: UUID) -> dict[str, Any]:
    """Cancel an order that is unconfirmed, or accepted and not waiting on an answer."""
    order = ordering.cancel_order(order_id=order_id, buyer=request.user, now=request.now)
    return described(order, request.now)


@routes.post(
    "orders/<order_id>/change",
    body=NewInput,
    response=Booking,
    errors=[
        errors.GrantExceeded,
        errors.OrderNotFound,
        errors.OrderNotChangeable,
        errors.AmountChanged,
        errors.ChangePending,
        QuotaExceeded,
    ],
)
def change_booking(request: ApiRequest[Agent | Owner], order_id: UUID) -> dict[str, Any]:
    """Ask to change a booking. It stands as it is unless `change.status` becomes `changed`."""
    order = changes.request_change(
        order_id=order_id, buyer=request.user, **request.validated, now=request.now
    )
    return described(order, request.now)


consent = routes.under(
    "orders/<order_id>/change/",
    auth=OWNER,
    body=NamedChange,
    response=Booking,
    errors=[errors.OrderNotFound, errors.ChangeNotPending],
)


@consent.post("confirm")
def confirm_booking_change(request: ApiRequest[Owner], order_id: UUID) -> dict[str, Any]:
    """As the agent's owner, let a change go to the supplier."""
    order = changes.confirm_change(
        order_id=order_id, owner=request.user, **request.validated, now=request.now
    )
    return described(order, request.now)


@consent.post("decline")
def decline_booking_change(request: ApiRequest[Owner], order_id: UUID) -> dict[str, Any]:
    """As the agent's owner, keep the booking as it is."""
    order = changes.decline_change(
        order_id=order_id, owner=request.user, **request.validated, now=request.now
    )
    return described(order, request.now)


@routes.get(
    "orders/<order_id>/calendar.ics",
    response=None,
    media_type="text/calendar",
    errors=[errors.OrderNotFound, errors.OrderNotConfirmed],
)
def get_booking_calendar(request: ApiRequest[Agent | Owner], order_id: UUID) -> HttpResponse:
    """Download a confirmed order as an event. A later download updates or cancels it."""
    return calendar_download(get_order(order_id, orders_of_buyer(request.user)))


@routes.get("grants/<agent_id>", auth=OWNER, response=GrantDetail, errors=[AgentNotFound])
def get_grant(request: ApiRequest[Owner], agent_id: UUID) -> Grant:
    """Read what your agent may order."""
    return get_own_grant(agent_id, request.user)


@routes.patch(
    "grants/<agent_id>", auth=OWNER, body=GrantChange, response=GrantDetail, errors=[AgentNotFound]
)
def update_grant(request: ApiRequest[Owner], agent_id: UUID) -> Grant:
    """Change what your agent may order."""
    return grants.update_grant(agent_id=agent_id, owner=request.user, **request.validated)
