"""Closing an account, which is the one rule that spans both markets."""

from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext_lazy as _

from relay_billing.models import Supplier
from relay_billing.vocabulary import SupplierStatus
from tavern.accounts.actions.owners import deactivate_owner
from tavern.accounts.models import Owner
from tavern.core.errors import Refusal


class SuppliersStillOpen(Refusal):
    status, code = 409, "SUPPLIERS_STILL_OPEN"
    message = _("Close each of your suppliers first.")


def unclosed_suppliers(owner: Owner) -> QuerySet[Supplier]:
    return owner.suppliers.exclude(status=SupplierStatus.CLOSED).order_by("created_at")


@transaction.atomic
def close_account(*, owner: Owner) -> None:
    """End the owner's access and stop its agents. The books and the orders keep every row."""
    if unclosed_suppliers(owner).exists():
        raise SuppliersStillOpen
    deactivate_owner(owner=owner)
