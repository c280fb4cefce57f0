"""Staff admit, suspend and resume suppliers."""

from datetime import datetime
from uuid import UUID

from django.db import transaction
from django.utils.translation import gettext as _

from relay_billing import notes
from relay_billing.actions import funding, staff
from relay_billing.actions.alerts import review_alert
from relay_billing.actions.locks import lock_supplier
from relay_billing.actions.suppliers import take_step
from relay_billing.errors import WrongStatus
from relay_billing.models import Supplier
from relay_billing.vocabulary import SupplierStatus
from tavern.accounts.models import Owner
from tavern.moderation.actions import uphold_reports
from tavern.moderation.models import SubjectKind

PERMISSIONS = {
    "approve": "review_supplier",
    "reject": "review_supplier",
    "suspend": "suspend_supplier",
    "resume": "suspend_supplier",
}
# The supplier is shown the reason for these, so they need one.
ADVERSE_STEPS = ("reject", "suspend")


@transaction.atomic
def decide_supplier(
    *,
    supplier_id: UUID,
    step: str,
    by: Owner,
    now: datetime,
    reason: str = "",
    revision: str | None = None,
) -> Supplier:
    """Take one of the steps in PERMISSIONS, unless the supplier has changed since `revision`."""
    staff.require_permission(by, PERMISSIONS[step])
    if step in ADVERSE_STEPS:
        staff.require_reason(reason)
    supplier = lock_supplier(supplier_id)
    if revision not in (None, supplier.revision):
        raise WrongStatus(_("The supplier has changed since you looked at it. Read it again."))
    if step == "resume":
        supplier.resumed_at = now
    take_step(supplier, step, now, reason if step in ADVERSE_STEPS else "")
    if step == "approve":
        funding.settle_first_approval(supplier, now)
    staff.log(by, step, supplier_id=supplier.id, reason=reason, now=now)
    review_alert(supplier.id, now)
    if step == "suspend":
        uphold_reports(SubjectKind.SUPPLIER, [supplier.id], now=now)
    return supplier


def suspend_for_block(supplier: Supplier, *, by: Owner, now: datetime) -> None:
    """It is locked. Its key and its members go on working, as orders under way need them."""
    if supplier.status == SupplierStatus.LIVE:
        take_step(supplier, "suspend", now, notes.OWNER_BLOCKED)
        supplier.suspended_by_block = True
        supplier.save(update_fields=["suspended_by_block"])
        staff.log(by, "suspend", supplier_id=supplier.id, reason=notes.OWNER_BLOCKED, now=now)
        review_alert(supplier.id, now)


def resume_after_block(supplier: Supplier, *, by: Owner, now: datetime) -> None:
    """It is locked. Its quality is not measured afresh, as that was never in question."""
    if supplier.suspended_by_block:
        take_step(supplier, "resume", now)
        staff.log(by, "resume", supplier_id=supplier.id, reason="", now=now)
        review_alert(supplier.id, now)
