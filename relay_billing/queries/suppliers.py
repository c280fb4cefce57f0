"""Who may see or do what with a supplier."""

from uuid import UUID

from django.db.models import Model

from ledger.models import Entry
from relay_billing.errors import SupplierNotFound, WrongRole
from relay_billing.models import (
    Dispute,
    Invoice,
    Order,
    Supplier,
    TopUp,
)
from relay_billing.rules import roles
from relay_billing.rules.roles import Permission as Permission
from tavern.accounts.models import Owner
from tavern.core import staff

# Staff have these when the admin would show them the model, and never have any other.
_STAFF_READ: dict[Permission, type[Model]] = {
    Permission.READ: Supplier,
    Permission.READ_MONEY: Supplier,
    Permission.READ_SETUP: Supplier,
    Permission.READ_MEMBERS: Supplier,
    Permission.READ_INVOICES: Invoice,
    Permission.READ_LEDGER: Entry,
    Permission.READ_ORDERS: Order,
    Permission.READ_FEES: Order,
    Permission.READ_CALLS: Order,
    Permission.READ_DISPUTES: Dispute,
    Permission.READ_TOPUPS: TopUp,
}


def get_supplier(
    supplier_id: UUID, actor: Owner | Supplier, permission: Permission, *, admit_staff: bool = True
) -> Supplier:
    """Every door's way to a supplier. To a stranger it does not exist, and a member is refused
    what its role lacks."""
    supplier = Supplier.objects.select_related("account").filter(id=supplier_id).first()
    if supplier is None:
        raise SupplierNotFound
    granted = permissions_of(actor, supplier)
    if permission in granted or (admit_staff and _staff_may(actor, permission)):
        return supplier
    raise WrongRole if granted else SupplierNotFound


def permissions_of(actor: Owner | Supplier, supplier: Supplier) -> frozenset[Permission]:
    """What an actor may do as one of the supplier's own. Each route says if it takes a key."""
    if actor.id == (supplier.id if isinstance(actor, Supplier) else supplier.owner_id):
        return roles.EVERYTHING
    member = supplier.members.active().filter(user_id=actor.id).only("supplier", "role").first()
    return roles.granted_to(member.role) if member else frozenset()


def may(actor: Owner | Supplier, supplier: Supplier, permission: Permission) -> bool:
    """For a part of an answer that needs more than the whole does."""
    return permission in permissions_of(actor, supplier) or _staff_may(actor, permission)


def _staff_may(actor: Owner | Supplier, permission: Permission) -> bool:
    model = _STAFF_READ.get(permission)
    return isinstance(actor, Owner) and model is not None and staff.may_read(actor, model)
