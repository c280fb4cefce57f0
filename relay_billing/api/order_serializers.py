"""How a supplier order looks to its buyer and to its supplier."""

from datetime import datetime
from functools import partial
from typing import Any

from rest_framework.fields import DictField

from relay_billing import links
from relay_billing.api.shop_fields import PHONE
from relay_billing.models import Change, Order
from relay_billing.queries.orders import events_for_supplier
from relay_billing.vocabulary import ChangeStatus, Status
from tavern.core.api import fields
from tavern.core.api.fields import Serializer


class ProposalDetail(Serializer):
    proposal_id = fields.Text(source="id")
    title = fields.Text()
    price_cents = fields.Integer(allow_null=True)
    detail = fields.Json()
    status = fields.Choice(["open", "selected", "withdrawn"])


class BookingError(Serializer):
    code = fields.Text()
    message = fields.Text()


class BookingChange(Serializer):
    id = fields.Id()
    input = fields.Json()
    status = fields.Choice(ChangeStatus.values)
    error = BookingError(allow_null=True)


class BookingFacts(Serializer):
    id = fields.Id()
    version = fields.Integer(help_text="Rises with every change.")
    supplier_id = fields.Id()
    action = fields.Text()
    title = fields.Text()
    test = fields.Boolean(help_text="A test order, which books nothing and has no fee.")
    status = fields.Choice(Status.values)
    input = fields.Json()
    amount_cents = fields.Integer(allow_null=True)
    proposals = ProposalDetail(many=True)
    pending_proposal_id = fields.Text(allow_null=True)
    selected_proposal_id = fields.Text(allow_null=True)
    output = fields.Json()
    error = BookingError(allow_null=True)
    starts_at = fields.Time(allow_null=True, help_text="Once the supplier has confirmed a time.")
    changeable = fields.Boolean(help_text="Whether its action takes changes.")
    change = BookingChange(allow_null=True, help_text="The latest.")
    created_at = fields.Time()
    expires_at = fields.Time()


class Booking(BookingFacts):
    """A buyer never sees the fee."""

    agent_id = fields.Id()
    supplier_name = fields.Text()
    supplier_address = fields.OrNull()
    supplier_phone = fields.OrNull(help_text=PHONE)
    confirm_url = fields.Text(
        allow_null=True, help_text="While the owner must confirm the order or a change."
    )


class DeskBooking(BookingFacts):
    input = fields.Json(source="sent_input", help_text="Null for an order that was not sent.")
    change = BookingChange(
        source="sent_change", allow_null=True, help_text="The latest, if it was sent."
    )
    user_ref = fields.Text(
        source="order.user_ref", help_text="Stands for the user, at this supplier only."
    )
    deal_cents = fields.Integer(allow_null=True)


class BilledBooking(DeskBooking):
    fee_cents = fields.Integer()
    rate_bp = fields.Integer()
    charged_cents = fields.Integer()
    refunded_cents = fields.Integer()
    note = fields.OrNull()


class BookingActor(Serializer):
    name = fields.OrNull(source="display_name")
    email = fields.Text()


class BookingEvent(Serializer):
    type = fields.Text()
    at = fields.Time()
    data = DictField()  # type: ignore[assignment]
    by = BookingActor(allow_null=True, help_text="Which of your people did it, if one did.")


class DeskBookingDetail(DeskBooking):
    events = BookingEvent(many=True, source="feeless_events")


class BilledBookingDetail(BilledBooking):
    events = BookingEvent(many=True)


def described(order: Order, now: datetime) -> dict[str, Any]:
    """Everything that the serializers above choose from."""
    state = order.proposal_state
    pending = state.pending(now) if order.is_open else None
    is_waiting = order.status == Status.AWAITING_CONFIRMATION or order.has_change_to_confirm
    latest = order.latest_change
    change = latest and vars(latest) | {"error": _error_of(latest)}
    return vars(order) | {
        "order": order,
        "supplier_name": order.supplier.name,
        "supplier_address": order.supplier.address,
        "supplier_phone": order.supplier.phone,
        "input": order.input,
        "sent_input": order.input if order.sent_at else "",
        "output": order.output,
        "note": order.note,
        "events": partial(events_for_supplier, order),
        "feeless_events": partial(events_for_supplier, order, with_fees=False),
        "error": _error_of(order),
        "change": change,
        "sent_change": change if latest and latest.sent_at else None,
        "confirm_url": links.confirm_url(order.id) if is_waiting else None,
        "pending_proposal_id": pending and pending.proposal_id,
        "selected_proposal_id": state.chosen and state.chosen.proposal_id,
        "proposals": [
            vars(proposal) | {"status": state.status_of(proposal.id)}
            for proposal in state.proposals.values()
        ],
    }


def _error_of(row: Order | Change) -> dict[str, str] | None:
    return {"code": row.error_code, "message": row.error_message} if row.error_code else None
