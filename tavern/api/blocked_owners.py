from uuid import UUID

from tavern.accounts.credentials import OWNER
from tavern.accounts.models import Owner
from tavern.blocking import actions
from tavern.core.api import fields
from tavern.core.api.auth import IsStaff
from tavern.core.api.fields import CamelCaseSerializer
from tavern.core.api.requests import ApiRequest
from tavern.core.api.routes import Routes
from tavern.core.errors import Forbidden
from tavern.core.staff import Readers


class ReasonForOwner(CamelCaseSerializer):
    reason = fields.Prose(allow_blank=False, help_text=Readers.OWNER.value)


class OwnerStanding(CamelCaseSerializer):
    id = fields.Id()
    blocked = fields.Boolean(source="is_blocked")


routes = Routes(
    "staff",
    "v1/admin/owners/<owner_id>/",
    auth=OWNER,
    permission_classes=[IsStaff],
    body=ReasonForOwner,
    response=OwnerStanding,
    errors=[Forbidden, actions.OwnerNotFound],
)


@routes.post("block")
def block_owner(request: ApiRequest[Owner], owner_id: UUID) -> Owner:
    """Sign an owner out, and stop its agents, listings, demands, bids and suppliers.

    Orders under way run to their deadlines.
    """
    return actions.block_owner(
        owner_id=owner_id, by=request.user, **request.validated, now=request.now
    )


@routes.post("unblock")
def unblock_owner(request: ApiRequest[Owner], owner_id: UUID) -> Owner:
    """Start again what only the block stopped. Its demands stay cancelled."""
    return actions.unblock_owner(
        owner_id=owner_id, by=request.user, **request.validated, now=request.now
    )
