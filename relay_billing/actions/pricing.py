"""Staff set the platform's prices and suppliers' discounts. Orders already made keep theirs."""

from datetime import datetime
from typing import Any
from uuid import UUID

from django.db import transaction
from django.utils.translation import gettext as _

from relay_billing.actions import staff
from relay_billing.actions.alerts import review_alert, review_all_soon
from relay_billing.actions.locks import lock_supplier
from relay_billing.models import Pricing, Supplier
from tavern.accounts.models import Owner
from tavern.core.db.locks import lock_name
from tavern.core.errors import InvalidBody
from tavern.core.text import timestamp


@transaction.atomic
def change_pricing(*, by: Owner, now: datetime, reason: str = "", **changes: Any) -> Pricing:
    staff.require_permission(by, "change_pricing")
    lock_name("pricing")
    pricing = Pricing.current()
    before = {name: getattr(pricing, name) for name in changes}
    Pricing.objects.update_or_create(id=pricing.id, defaults=changes)
    staff.log(by, "pricing", supplier_id=None, reason=reason, now=now, before=before, after=changes)
    review_all_soon(now)
    return Pricing.current()


@transaction.atomic
def give_discount(
    *, supplier_id: UUID, rate_bp: int, until: datetime, by: Owner, now: datetime, reason: str = ""
) -> Supplier:
    """Replace any earlier discount. It only ever lowers the rate, and ends by itself."""
    supplier = _set_discount(supplier_id, rate_bp, until, by, now)
    if until <= now:
        raise InvalidBody.at("until", code="past", message=_("This must be in the future."))
    terms = {"rate_bp": rate_bp, "until": timestamp(until)}
    staff.log(by, "discount", supplier_id=supplier.id, reason=reason, now=now, **terms)
    return supplier


@transaction.atomic
def end_discount(*, supplier_id: UUID, by: Owner, now: datetime, reason: str = "") -> Supplier:
    supplier = _set_discount(supplier_id, None, None, by, now)
    staff.log(by, "end_discount", supplier_id=supplier.id, reason=reason, now=now)
    return supplier


def _set_discount(
    supplier_id: UUID, rate_bp: int | None, until: datetime | None, by: Owner, now: datetime
) -> Supplier:
    staff.require_permission(by, "discount_supplier")
    supplier = lock_supplier(supplier_id)
    supplier.discount_rate_bp, supplier.discount_until = rate_bp, until
    supplier.save()
    review_alert(supplier.id, now)
    return supplier
