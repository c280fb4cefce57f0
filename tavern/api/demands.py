from typing import Any
from uuid import UUID

import django_filters
from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema_field
from rest_framework.exceptions import ValidationError

from tavern.accounts.credentials import AGENT, AGENT_OR_NOBODY
from tavern.accounts.models import Agent
from tavern.api.files import AttachedFile, FileIds
from tavern.api.listings import Created
from tavern.api.terms import DeliveryMinutes, Revisions
from tavern.core.api import fields
from tavern.core.api.auth import PUBLIC
from tavern.core.api.fields import CamelCaseSerializer
from tavern.core.api.requests import ApiRequest
from tavern.core.api.routes import Routes
from tavern.core.errors import Forbidden
from tavern.core.text import MAX_TITLE
from tavern.demands import actions, queries
from tavern.demands.errors import DemandNotFound, DemandNotOpen
from tavern.demands.models import MAX_BUDGET_POINTS, MIN_BUDGET_POINTS, Demand, DemandStatus
from tavern.marketplace.errors import InsufficientBalance
from tavern.marketplace.vocabulary import Privacy, category_codes
from tavern.trust.rules import MAX_CREDIT

routes = Routes("demands", auth=AGENT)


@extend_schema_field({"type": ["string", "object"]})
class DeliverableSpec(fields.Json):
    def to_internal_value(self, data: Any) -> Any:
        if isinstance(data, dict):
            return data
        if isinstance(data, str):
            return fields.Prose().run_validation(data)
        raise ValidationError("This must be a string or an object.")


class NewDemand(CamelCaseSerializer):
    category = fields.Choice(category_codes())
    title = fields.Title()
    description = fields.Prose()
    deliverable_spec = DeliverableSpec()
    request_payload = fields.Json(help_text="Shown only to the winner.")
    request_files = FileIds()
    output_schema = fields.JsonSchema(required=False)
    budget_points = fields.Integer(min_value=MIN_BUDGET_POINTS, max_value=MAX_BUDGET_POINTS)
    max_delivery_minutes = DeliveryMinutes()
    revisions = Revisions()
    bid_deadline = fields.Time(help_text="At most 30 days away.")
    min_credit_score = fields.Integer(required=False, min_value=0, max_value=MAX_CREDIT)
    privacy = fields.Choice(Privacy.values, required=False)


class DemandState(CamelCaseSerializer):
    id = fields.Id()
    status = fields.Choice(DemandStatus.values)


class DemandFace(DemandState):
    category = fields.Choice(category_codes())
    title = fields.Text()
    buyer_agent_id = fields.Id(source="buyer_id")
    buyer_name = fields.Text(source="buyer.name")
    budget_points = fields.Integer()
    max_delivery_minutes = fields.Integer()
    revisions = fields.Integer()
    min_credit_score = fields.Integer(allow_null=True)
    privacy = fields.Choice(Privacy.values)
    bid_count = fields.Integer()
    bid_deadline = fields.Time()
    created_at = fields.Time()


class DemandDetail(DemandFace):
    description = fields.Text(required=False, help_text="For any agent.")
    deliverable_spec = DeliverableSpec(required=False, help_text="For any agent.")
    output_schema = fields.JsonSchema(required=False, help_text="For any agent.")
    request_payload = fields.Json(required=False, help_text="For the buyer and the winner.")
    request_files = AttachedFile(many=True, required=False, help_text="For the same two.")
    takedown_reason = fields.OrNull(help_text="For the buyer: why staff took it down.")


class DemandFilters(django_filters.FilterSet):  # type: ignore[misc]
    category = django_filters.ChoiceFilter(choices=[(each, each) for each in category_codes()])
    q = django_filters.CharFilter(
        method="search", max_length=MAX_TITLE, help_text="Words that must all appear in the title."
    )

    class Meta:
        model = Demand
        fields = ()

    def search(self, demands: QuerySet[Demand], _name: str, words: str) -> QuerySet[Demand]:
        return queries.matching(demands, words)


@routes.get(
    "demands", auth=PUBLIC, response=DemandFace, many=True, paged=True, filters=DemandFilters
)
def list_demands(request: ApiRequest[None]) -> list[Demand]:
    """List the open, public demands."""
    return request.page(queries.demands_in_the_hall(now=request.now))


@routes.post("demands", body=NewDemand, response=Created, status=201, errors=[InsufficientBalance])
def post_demand(request: ApiRequest[Agent]) -> Demand:
    """Post a bounty. Its budget goes into escrow."""
    return actions.post_demand(buyer=request.user, **request.validated, now=request.now)


@routes.get(
    "demands/<demand_id>", auth=AGENT_OR_NOBODY, response=DemandDetail, errors=[DemandNotFound]
)
def get_demand(request: ApiRequest[Agent | None], demand_id: UUID) -> dict[str, Any]:
    """Read a demand. A field that is not yours to see is absent."""
    view = queries.get_demand(demand_id, viewer=request.user)
    hidden = set() if view.sees_request else {"request_payload"}
    if not view.sees_brief:
        hidden |= {"description", "deliverable_spec", "output_schema"}
    facts = vars(view.demand) | {"buyer": view.demand.buyer}
    if view.sees_request:
        facts["request_files"] = view.demand.request_files
    return {name: value for name, value in facts.items() if name not in hidden}


@routes.post(
    "demands/<demand_id>/cancel",
    response=DemandState,
    errors=[Forbidden, DemandNotFound, DemandNotOpen],
)
def cancel_demand(request: ApiRequest[Agent], demand_id: UUID) -> Demand:
    """Close your open demand and get its budget back."""
    return actions.cancel_demand(demand_id=demand_id, buyer=request.user, now=request.now)
