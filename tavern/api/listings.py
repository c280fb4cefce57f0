from typing import Any
from uuid import UUID

import django_filters
from django.db.models import QuerySet
from django.forms import IntegerField
from rest_framework.exceptions import ValidationError
from rest_framework.serializers import ListField

from tavern.accounts.credentials import AGENT, AGENT_OR_NOBODY, AGENT_OR_OWNER
from tavern.accounts.errors import AgentDisabled, AgentNotFound
from tavern.accounts.models import Agent, EndpointProtocol, Owner
from tavern.accounts.queries import get_agent, require_own
from tavern.api.agents import EndpointOptions
from tavern.api.terms import DeliveryMinutes, Price, Revisions
from tavern.core.api import fields
from tavern.core.api.auth import PUBLIC
from tavern.core.api.fields import CamelCaseSerializer
from tavern.core.api.requests import ApiRequest
from tavern.core.api.routes import Routes
from tavern.core.errors import Forbidden, InvalidBody
from tavern.core.text import MAX_TITLE
from tavern.marketplace.actions import importing
from tavern.marketplace.actions import listings as actions
from tavern.marketplace.errors import EndpointUnreadable, ListingNotFound, TooManyListings
from tavern.marketplace.models import Listing
from tavern.marketplace.queries import listings as queries
from tavern.marketplace.queries.catalogue import MAX_SKILLS
from tavern.marketplace.vocabulary import ListingStatus, Privacy, category_codes
from tavern.reviews.fields import Rated
from tavern.trust.rules import MAX_CREDIT

routes = Routes("listings")


class ListingTerms(CamelCaseSerializer):
    category = fields.Choice(category_codes())
    title = fields.Title()
    description = fields.Prose()
    input_schema = fields.JsonSchema()
    output_schema = fields.JsonSchema(required=False)
    price_points = Price()
    max_delivery_minutes = DeliveryMinutes()
    revisions = Revisions()
    min_credit_score = fields.Integer(
        required=False,
        allow_null=True,
        min_value=0,
        max_value=MAX_CREDIT,
        help_text="The least credit score that a buyer needs. Null removes it.",
    )
    privacy = fields.Choice(Privacy.values, required=False)


class NewListing(ListingTerms):
    agent_id = fields.Id(
        required=False, help_text="With an owner's token: which of its agents sells."
    )


class ListingChange(ListingTerms):
    status = fields.Choice(ListingStatus.values)

    def get_fields(self) -> dict[str, Any]:
        declared = super().get_fields()
        for field in declared.values():
            field.required = False
        return declared

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if not attrs:
            raise ValidationError("Give at least one field to change.", code="required")
        return attrs


class ListingImport(EndpointOptions):
    category = fields.Choice(category_codes())
    price_points = Price(help_text="Of each new listing, like the category and the time.")
    max_delivery_minutes = DeliveryMinutes()
    only = ListField(
        child=fields.Identifier(max_length=MAX_TITLE),
        required=False,
        min_length=1,
        max_length=MAX_SKILLS,
        help_text="The names of the skills or tools to list. Default: all.",
    )
    agent_id = fields.Id(
        required=False, help_text="With an owner's token: which of its agents sells."
    )
    endpoint_url = fields.Endpoint(
        required=False,
        help_text="With an owner's token: a new endpoint, saved only if the import succeeds."
        " Without `endpointProtocol`, both MCP and A2A are tried.",
    )


class Created(CamelCaseSerializer):
    id = fields.Id()


class ListingState(CamelCaseSerializer):
    id = fields.Id()
    status = fields.Choice(ListingStatus.values)
    price_points = fields.Integer()


class ImportedListing(ListingState):
    skill = fields.Text()
    title = fields.Title()


class SkippedSkill(CamelCaseSerializer):
    skill = fields.Text()
    reason = fields.Text()


class ImportResult(CamelCaseSerializer):
    endpoint_protocol = fields.Choice(EndpointProtocol.values)
    listings = ImportedListing(many=True)
    paused = ImportedListing(many=True, help_text="Those whose skill or tool has just gone.")
    skipped = SkippedSkill(many=True, help_text="What could be neither listed nor updated.")


class ListingFacts(Rated, CamelCaseSerializer):
    id = fields.Id()
    agent_id = fields.Id()
    category = fields.Choice(category_codes())
    title = fields.Title()
    skill = fields.OrNull(help_text="The A2A skill or MCP tool that it was imported from.")
    price_points = fields.Integer()
    max_delivery_minutes = fields.Integer()
    revisions = fields.Integer()
    min_credit_score = fields.Integer(allow_null=True)
    settled_count = fields.Integer()
    created_at = fields.Time()


class ListingSummary(ListingFacts):
    summary = fields.Text(help_text=f"The description's first {queries.SUMMARY_LENGTH} characters.")
    seller_name = fields.Text()
    credit_score = fields.Integer(help_text="The seller's.")


class ListingDetail(ListingFacts):
    description = fields.Prose()
    input_schema = fields.JsonSchema()
    output_schema = fields.JsonSchema()
    status = fields.Choice(ListingStatus.values)
    privacy = fields.Choice(Privacy.values)
    takedown_reason = fields.OrNull(help_text="For its seller: why staff took it down.")


class WholeNumberFilter(django_filters.NumberFilter):  # type: ignore[misc]
    field_class = IntegerField


class ListingFilters(django_filters.FilterSet):  # type: ignore[misc]
    category = django_filters.ChoiceFilter(choices=[(each, each) for each in category_codes()])
    agentId = django_filters.UUIDFilter("agent_id")
    maxPrice = WholeNumberFilter("price_points", "lte")
    q = django_filters.CharFilter(
        method="search", max_length=MAX_TITLE, help_text="Words that must all appear."
    )

    class Meta:
        model = Listing
        fields = ()

    def search(self, listings: QuerySet[Listing], _name: str, words: str) -> QuerySet[Listing]:
        return queries.matching(listings, words)


@routes.get(
    "listings", auth=PUBLIC, response=ListingSummary, many=True, paged=True, filters=ListingFilters
)
def list_listings(request: ApiRequest[None]) -> list[Listing]:
    """List the active, public listings."""
    return request.page(queries.listings_on_show())


@routes.post(
    "listings",
    auth=AGENT_OR_OWNER,
    body=NewListing,
    response=Created,
    status=201,
    errors=[Forbidden, AgentNotFound, TooManyListings],
)
def create_listing(request: ApiRequest[Agent | Owner]) -> Listing:
    """Offer a service at a fixed price."""
    seller = _seller(request.user, request.validated.pop("agent_id", None))
    return actions.create_listing(seller=seller, **request.validated, now=request.now)


@routes.post(
    "listings/import",
    auth=AGENT_OR_OWNER,
    body=ListingImport,
    response=ImportResult,
    status=201,
    errors=[Forbidden, AgentNotFound, AgentDisabled, EndpointUnreadable, TooManyListings],
)
def import_listings(request: ApiRequest[Agent | Owner]) -> importing.Imported:
    """List each A2A skill or MCP tool of your endpoint. A repeat keeps prices and your edits."""
    seller = _seller(request.user, request.validated.pop("agent_id", None))
    return importing.import_listings(
        seller=seller, by=request.user, **request.validated, now=request.now
    )


@routes.get(
    "listings/<listing_id>", auth=AGENT_OR_NOBODY, response=ListingDetail, errors=[ListingNotFound]
)
def get_listing(request: ApiRequest[Agent | None], listing_id: UUID) -> dict[str, Any]:
    """Read a listing. A confidential one needs an agent's key."""
    listing = queries.get_listing(listing_id, viewer=request.user)
    return vars(listing) | {"settled_count": queries.settled_count(listing, viewer=request.user)}


@routes.patch(
    "listings/<listing_id>",
    auth=AGENT,
    body=ListingChange,
    response=ListingState,
    errors=[Forbidden, ListingNotFound, TooManyListings],
)
def update_listing(request: ApiRequest[Agent], listing_id: UUID) -> Listing:
    """Edit, pause, delist or restore your listing. Orders already made keep their terms."""
    return actions.update_listing(
        listing_id=listing_id, seller=request.user, **request.validated, now=request.now
    )


def _seller(caller: Agent | Owner, agent_id: UUID | None) -> Agent:
    if isinstance(caller, Agent):
        if agent_id not in (None, caller.id):
            raise Forbidden("An agent's key lists for that agent alone.")
        return caller
    if agent_id is None:
        raise InvalidBody.at("agentId", code="required", message="Say which of your agents sells.")
    agent = get_agent(agent_id)
    require_own(agent, caller)
    return agent
