from typing import Any
from uuid import UUID

from relay_billing import errors
from relay_billing.actions import user_limits
from relay_billing.api.fields import PREFIX
from relay_billing.api.suppliers import CHANGE_ERRORS
from relay_billing.credentials import OWNER_OR_SUPPLIER
from relay_billing.models import BlockedUser, Supplier
from relay_billing.queries import suppliers as queries
from relay_billing.rules.roles import Permission
from tavern.accounts.credentials import OWNER
from tavern.accounts.models import Owner
from tavern.core.api import fields
from tavern.core.api.fields import Serializer
from tavern.core.api.requests import ApiRequest
from tavern.core.api.routes import Routes
from tavern.core.errors import InvalidBody, QuotaExceeded

routes = Routes("suppliers", PREFIX, auth=OWNER)


class UserBlock(Serializer):
    user_ref = fields.Text()
    created_at = fields.Time()


class UserBlockList(Serializer):
    blocked_users = UserBlock(many=True)


@routes.get(
    "suppliers/<supplier_id>/blocked-users",
    auth=OWNER_OR_SUPPLIER,
    response=UserBlockList,
    paged=True,
    errors=[errors.SupplierNotFound, errors.WrongRole],
)
def list_blocked_users(request: ApiRequest[Owner | Supplier], supplier_id: UUID) -> dict[str, Any]:
    """List the users whose orders the supplier does not take."""
    supplier = queries.get_supplier(supplier_id, request.user, Permission.READ_SETUP)
    return {"blocked_users": request.page(supplier.blocked_users.all())}


@routes.put(
    "suppliers/<supplier_id>/blocked-users/<user_ref>",
    response=UserBlock,
    errors=[*CHANGE_ERRORS, InvalidBody, QuotaExceeded],
)
def block_user(request: ApiRequest[Owner], supplier_id: UUID, user_ref: str) -> BlockedUser:
    """Take no more orders from a user. Those that were sent run on."""
    supplier = queries.get_supplier(supplier_id, request.user, Permission.MANAGE)
    return user_limits.block_user(
        supplier_id=supplier.id, user_ref=user_ref, by=request.user, now=request.now
    )


@routes.delete(
    "suppliers/<supplier_id>/blocked-users/<user_ref>",
    response=None,
    status=204,
    errors=[*CHANGE_ERRORS, InvalidBody],
)
def unblock_user(request: ApiRequest[Owner], supplier_id: UUID, user_ref: str) -> None:
    """Take a user's orders again."""
    supplier = queries.get_supplier(supplier_id, request.user, Permission.MANAGE)
    user_limits.unblock_user(
        supplier_id=supplier.id, user_ref=user_ref, by=request.user, now=request.now
    )
