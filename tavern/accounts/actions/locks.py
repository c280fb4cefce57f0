from uuid import UUID

from tavern.accounts.models import Owner
from tavern.core.db.locks import locked
from tavern.core.errors import Unauthorized


def lock_active_owner(owner_id: UUID) -> Owner:
    """Refuse an account that was closed or blocked while its request was on its way."""
    owner = locked(Owner.objects.all()).get(id=owner_id)
    if not owner.is_active:
        raise Unauthorized
    return owner
