from uuid import UUID

from django.utils.translation import gettext as _

from relay_billing import errors
from relay_billing.models import Supplier
from relay_billing.vocabulary import SupplierStatus
from tavern.core.db.hot_queries import ID, HotQuery
from tavern.core.db.locks import lock_name, locked

_LOCK_SUPPLIER = HotQuery(locked(Supplier.objects.filter(id=ID)))


def lock_in_any_status(supplier_id: UUID) -> Supplier:
    supplier = _LOCK_SUPPLIER.first(id=supplier_id)
    if supplier is None:
        raise errors.SupplierNotFound
    return supplier


def lock_supplier(supplier_id: UUID) -> Supplier:
    """Lock a supplier in order to change it, which a closed one refuses."""
    supplier = lock_in_any_status(supplier_id)
    if supplier.status == SupplierStatus.CLOSED:
        raise errors.WrongStatus(_("This supplier is closed."))
    return supplier


def lock_voucher(digest: str) -> None:
    """After the supplier's lock, since two suppliers can be given the same voucher."""
    lock_name(f"voucher:{digest}")
