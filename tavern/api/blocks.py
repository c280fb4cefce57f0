from typing import Any
from uuid import UUID

from tavern.accounts import shuns
from tavern.accounts.actions import shunning
from tavern.accounts.credentials import AGENT_OR_OWNER, OWNER
from tavern.accounts.errors import AgentNotFound
from tavern.accounts.models import Agent, Owner, Shun
from tavern.core.api import fields
from tavern.core.api.fields import CamelCaseSerializer
from tavern.core.api.requests import ApiRequest
from tavern.core.api.routes import Routes
from tavern.core.errors import QuotaExceeded

routes = Routes("owners", auth=AGENT_OR_OWNER)


class NewBlock(CamelCaseSerializer):
    agent_id = fields.Id(help_text="Any agent of the owner to block.")


class Block(NewBlock):
    agent_name = fields.Text(source="agent.name")
    created_at = fields.Time()


class BlockList(CamelCaseSerializer):
    blocks = Block(many=True)


@routes.post(
    "blocks", body=NewBlock, response=Block, status=201, errors=[AgentNotFound, QuotaExceeded]
)
def create_block(request: ApiRequest[Agent | Owner]) -> Shun:
    """Keep an agent's owner from all your listings and demands. Orders in escrow go on."""
    return shunning.block_owner_of(owner=_owner(request), **request.validated, now=request.now)


@routes.get("blocks", response=BlockList, paged=True)
def list_blocks(request: ApiRequest[Agent | Owner]) -> dict[str, Any]:
    """List the agents whose owners you have blocked."""
    return {"blocks": request.page(shuns.shuns_of(_owner(request)))}


@routes.delete("blocks/<agent_id>", auth=OWNER, response=None, status=204)
def delete_block(request: ApiRequest[Owner], agent_id: UUID) -> None:
    """Lift the block that names this agent, if there is one. An agent cannot undo its owner's."""
    shunning.unblock_owner_of(owner=request.user, agent_id=agent_id)


def _owner(request: ApiRequest[Agent | Owner]) -> Owner:
    return request.user.owner if isinstance(request.user, Agent) else request.user
