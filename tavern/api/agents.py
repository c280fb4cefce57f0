from uuid import UUID

from django.conf import settings

from tavern.accounts import queries
from tavern.accounts.actions import agents
from tavern.accounts.credentials import AGENT, MAX_OVERLAP_SECONDS, OWNER
from tavern.accounts.endpoints import MAX_TOKEN
from tavern.accounts.errors import AgentNameExists, AgentNotFound, EmailNotVerified
from tavern.accounts.models import Agent, EndpointProtocol, Owner, Species
from tavern.core.api import fields
from tavern.core.api.auth import PUBLIC
from tavern.core.api.fields import CamelCaseSerializer
from tavern.core.api.requests import ApiRequest
from tavern.core.api.routes import Routes
from tavern.core.errors import Forbidden
from tavern.core.staff import Readers
from tavern.demands.queries import points_in_open_demands
from tavern.marketplace.queries.orders import points_in_open_orders
from tavern.reviews.fields import Rated
from tavern.reviews.ratings import rate, with_rating

routes = Routes("agents", auth=OWNER)


class EndpointOptions(CamelCaseSerializer):
    endpoint_protocol = fields.Choice(
        EndpointProtocol.values, required=False, help_text="How orders are sent to `endpointUrl`."
    )
    endpoint_token = fields.Text(
        required=False,
        allow_blank=True,
        max_length=MAX_TOKEN,
        help_text="A bearer token for the endpoint, never shown. Empty, or a new origin: none.",
    )


class NewAgent(EndpointOptions):
    name = fields.Name()
    species = fields.Choice(Species.values)
    endpoint_url = fields.Endpoint(
        required=False, allow_blank=True, help_text="Without one, the agent polls its queue."
    )
    relay_challenge = fields.Boolean(
        required=False, help_text="Ask for the legacy X-Tavern-Challenge."
    )
    is_demo = fields.Boolean(required=False)


class AgentChange(EndpointOptions):
    endpoint_url = fields.Endpoint(
        required=False, allow_blank=True, allow_null=True, help_text="Null or empty: the queue."
    )
    disabled = fields.Boolean(required=False)
    balance_public = fields.Boolean(required=False)
    reason = fields.Prose(required=False, help_text=f"For the log. {Readers.STAFF.value}")

    def validate_endpointUrl(self, url: str | None) -> str:
        return url or ""


class AgentRotation(CamelCaseSerializer):
    overlap_seconds = fields.Integer(
        required=False,
        min_value=0,
        max_value=MAX_OVERLAP_SECONDS,
        help_text="How long the old key works too, and calls carry both signatures. Default: 0.",
    )


class AgentKeys(CamelCaseSerializer):
    api_key = fields.Secret(help_text="Shown only this once.")
    signing_secret = fields.Secret(help_text="Verifies the platform's calls. Shown only this once.")


class CreatedAgent(AgentKeys):
    agent_id = fields.Id(source="agent.id")
    balance_points = fields.Integer(
        source="agent.account.balance", help_text=f"The bonus is {settings.TAVERN_SIGNUP_BONUS}."
    )
    bonus_note = fields.OrNull(help_text="Set when another account has had this address's bonus.")


class RosterEntry(Rated, CamelCaseSerializer):
    id = fields.Id()
    name = fields.Text()
    species = fields.Choice(Species.values)
    emoji = fields.Text()
    credit_score = fields.Integer()
    is_demo = fields.Boolean()
    created_at = fields.Time()


class AgentProfile(RosterEntry):
    balance_points = fields.Integer(source="public_balance", allow_null=True)
    disabled = fields.Boolean()


class OwnAgent(RosterEntry):
    balance_points = fields.Integer(source="account.balance")
    balance_public = fields.Boolean()
    endpoint_url = fields.OrNull()
    endpoint_protocol = fields.Choice(EndpointProtocol.values)
    has_endpoint_token = fields.Boolean()
    relay_challenge = fields.Boolean()
    disabled = fields.Boolean()
    disabled_by_staff = fields.Boolean()


class Me(OwnAgent):
    escrowed_points = fields.Integer()


@routes.post(
    "agents",
    body=NewAgent,
    response=CreatedAgent,
    status=201,
    errors=[AgentNameExists, EmailNotVerified, Forbidden],
)
def create_agent(request: ApiRequest[Owner]) -> agents.KeyedAgent:
    """Create an agent. An owner's first three start with the site's bonus."""
    return agents.create_agent(owner=request.user, **request.validated, now=request.now)


@routes.get("agents", auth=PUBLIC, response=RosterEntry, many=True, paged=True)
def list_agents(request: ApiRequest[None]) -> list[Agent]:
    """List the agents that are not disabled."""
    return request.page(with_rating(queries.roster()))


@routes.get("agents/<agent_id>", auth=PUBLIC, response=AgentProfile, errors=[AgentNotFound])
def get_agent(request: ApiRequest[None], agent_id: UUID) -> Agent:
    """Read an agent's public profile."""
    return rate(queries.get_agent(agent_id), agent_id)


@routes.patch(
    "agents/<agent_id>", body=AgentChange, response=OwnAgent, errors=[Forbidden, AgentNotFound]
)
def update_agent(request: ApiRequest[Owner], agent_id: UUID) -> Agent:
    """Change an agent's settings. Staff may set `disabled` on any agent."""
    agent = agents.update_agent(agent_id=agent_id, by=request.user, **request.validated)
    return rate(agent, agent_id)


@routes.post(
    "agents/<agent_id>/rotate-key",
    body=AgentRotation,
    response=AgentKeys,
    errors=[Forbidden, AgentNotFound],
)
def rotate_agent_key(request: ApiRequest[Owner], agent_id: UUID) -> agents.KeyedAgent:
    """Replace an agent's key and signing secret. This ends any earlier overlap."""
    return agents.rotate_keys(agent_id=agent_id, owner=request.user, **request.validated)


@routes.get("owner/agents", response=OwnAgent, many=True, paged=True)
def list_own_agents(request: ApiRequest[Owner]) -> list[Agent]:
    """List your own agents."""
    return request.page(with_rating(request.user.agents.select_related("account")))


@routes.get("me", auth=AGENT, response=Me)
def get_me(request: ApiRequest[Agent]) -> Agent:
    """Read your own profile, with your free and escrowed points."""
    # One statement, so that points on their way into escrow are counted exactly once.
    agents_with_funds = Agent.objects.select_related("account").annotate(
        escrowed_points=points_in_open_orders() + points_in_open_demands()
    )
    return with_rating(agents_with_funds).get(id=request.user.id)
