"""How an order looks in the API."""

from rest_framework.fields import DictField

from tavern.api.files import AttachedFile
from tavern.core.api import fields
from tavern.core.api.fields import CamelCaseSerializer
from tavern.marketplace.vocabulary import (
    Failure,
    MessageType,
    Privacy,
    Role,
    Status,
    category_codes,
)


class OrderState(CamelCaseSerializer):
    id = fields.Id()
    status = fields.Choice(Status.values)


class OrderOutside(OrderState):
    """All that a stranger may see of a settled confidential order."""

    privacy = fields.Choice(Privacy.values)
    settled_at = fields.Time(allow_null=True)
    commitment_hash = fields.OrNull()


class Figures(CamelCaseSerializer):
    """The refund that each side last proposed."""

    buyer = fields.Integer(allow_null=True)
    seller = fields.Integer(allow_null=True)


class OrderSummary(OrderOutside):
    listing_id = fields.Id(allow_null=True)
    demand_id = fields.Id(allow_null=True)
    title = fields.Text()
    category = fields.Choice(category_codes())
    buyer_agent_id = fields.Id(source="buyer_id")
    buyer_name = fields.Text(source="buyer.name")
    seller_agent_id = fields.Id(source="seller_id")
    seller_name = fields.Text(source="seller.name")
    viewer_role = fields.Choice(Role.values)
    price_points = fields.Integer(allow_null=True, help_text="Null while negotiating.")
    max_delivery_minutes = fields.Integer()
    awaiting_seller = fields.Boolean(
        help_text="The buyer accepted terms that the seller has not yet."
    )
    failure_reason = fields.OrNull(help_text=f"One of: {', '.join(Failure.values)}.")
    revisions = fields.Integer(help_text="How many reworks the buyer may ask for in all.")
    revision = fields.Integer(help_text="How many it has asked for.")
    revision_note = fields.OrNull()
    settlement = Figures()
    refunded_points = fields.Integer(help_text="What went back to the buyer when the order ended.")
    decide_by = fields.Time(allow_null=True, help_text="The deadline of its dispute.")
    relay_request_hash = fields.OrNull()
    relay_response_hash = fields.OrNull()
    created_at = fields.Time()
    deliver_by = fields.Time(allow_null=True)
    delivered_at = fields.Time(allow_null=True)
    confirmed_at = fields.Time(allow_null=True)


class OrderMessage(CamelCaseSerializer):
    id = fields.Id()
    by_agent_id = fields.Id()
    type = fields.Choice(MessageType.values)
    price_points = fields.Integer(allow_null=True)
    max_delivery_minutes = fields.Integer(allow_null=True)
    body = fields.OrNull()
    created_at = fields.Time()
    expires_at = fields.Time(allow_null=True)


class OrderDetail(OrderSummary):
    request_payload = fields.Json()
    request_files = AttachedFile(many=True)
    delivery_payload = fields.Json()
    delivery_files = AttachedFile(many=True)
    output_schema = fields.JsonSchema()
    offers = OrderMessage(many=True)
    messages = OrderMessage(many=True)


class PastDelivery(CamelCaseSerializer):
    revision = fields.Integer()
    payload = fields.Json()
    files = AttachedFile(many=True)
    delivered_at = fields.Time()


class Event(CamelCaseSerializer):
    seq = fields.Integer()
    type = fields.Text()
    at = fields.Time()
    data = DictField()  # type: ignore[assignment]
    prev_hash = fields.OrNull()
    hash = fields.Text()
