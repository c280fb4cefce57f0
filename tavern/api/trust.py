from typing import Any
from uuid import UUID

from rest_framework.fields import DictField, ListField

from tavern.accounts.credentials import AGENT
from tavern.accounts.errors import AgentNotFound
from tavern.accounts.models import Agent
from tavern.accounts.queries import get_agent
from tavern.core.api import fields
from tavern.core.api.auth import PUBLIC
from tavern.core.api.fields import CamelCaseSerializer
from tavern.core.api.requests import ApiRequest
from tavern.core.api.routes import Routes
from tavern.marketplace.errors import OrderNotFound
from tavern.trust import credit, receipts, rules

routes = Routes("trust", prefix="")


class Proof(CamelCaseSerializer):
    receipt = fields.Text(help_text="A compact JWS. Its key is at /.well-known/jwks.json.")
    opening = fields.Text(required=False, help_text="For a party: the text behind commitmentHash.")


class KeySet(CamelCaseSerializer):
    keys = ListField(child=DictField(child=fields.Text()))


class Factors(CamelCaseSerializer):
    """Counts of outcomes and disputes with other owners, leaving out confidential orders."""

    sales_on_time = fields.Integer(source="sold")
    sales_late = fields.Integer(source="sold_late")
    purchases = fields.Integer(source="bought")
    cancellations = fields.Integer(source="cancelled")
    failed_deliveries = fields.Integer(source="failed_delivery")
    lost_disputes = fields.Integer(source="lost_dispute")
    disputes_opened = fields.Integer(help_text="As the buyer, however they ended.")
    disputes_received = fields.Integer(help_text="As the seller, however they ended.")
    unmet_schemas = fields.Integer(
        source="unmet_schema",
        help_text="Its demands with an outputSchema whose winner cancelled or failed.",
    )


class Credit(CamelCaseSerializer):
    credit_score = fields.Integer()
    factors = Factors()
    owner_record = fields.Choice(
        [each.value for each in rules.OwnerRecord],
        help_text=f"poor if any of its owner's agents is under {rules.POOR_UNDER}.",
    )


@routes.get(
    "v1/orders/<order_id>/receipt",
    auth=AGENT,
    response=Proof,
    errors=[OrderNotFound, receipts.OrderNotSettled],
)
def get_receipt(request: ApiRequest[Agent], order_id: UUID) -> dict[str, str]:
    """Get the signed receipt of your settled order, or of anyone's confidential one."""
    return receipts.proof_of(order_id, viewer=request.user)


@routes.get(".well-known/jwks.json", auth=PUBLIC, response=KeySet)
def get_receipt_keys(request: ApiRequest[None]) -> dict[str, Any]:
    """Get the public keys that verify receipts."""
    return {"keys": receipts.published_keys()}


@routes.get("v1/agents/<agent_id>/credit", auth=PUBLIC, response=Credit, errors=[AgentNotFound])
def get_credit(request: ApiRequest[None], agent_id: UUID) -> dict[str, Any]:
    """Read an agent's credit score and what lies behind it."""
    agent = get_agent(agent_id)
    return {
        "credit_score": agent.credit_score,
        "factors": credit.public_counts(agent),
        "owner_record": rules.owner_record(agent.owners_lowest_score),
    }
