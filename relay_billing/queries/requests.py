"""Suppliers' requests to the staff, and what is known of a voucher."""

import re
from uuid import UUID

from django.db.models import Q, QuerySet

from relay_billing.models import Adjustment, Supplier, SupplierRequest, TopUp
from relay_billing.models.requests import RequestStatus
from relay_billing.models.topups import TopUpStatus
from relay_billing.rules.vouchers import plain_voucher
from relay_billing.vocabulary import RowKind


def requests_of(supplier: Supplier) -> QuerySet[SupplierRequest]:
    rows = supplier.requests.select_related("action", "credit__entry")
    return rows.order_by("-created_at", "id")


def waiting_requests(supplier_id: UUID | None) -> QuerySet[SupplierRequest]:
    return SupplierRequest.objects.filter(supplier=supplier_id, status=RequestStatus.WAITING)


def standing_credits(voucher_hash: str) -> QuerySet[Adjustment]:
    """The top-up that staff made with a voucher, unless they reversed it."""
    return Adjustment.objects.filter(
        voucher_hash=voucher_hash, reversal=None, entry__reason=RowKind.TOPUP
    )


def credited_online(voucher: str) -> QuerySet[TopUp]:
    """The paid online top-up whose receipt has this number, be it the provider's or ours."""
    number = plain_voucher(voucher)
    numbered = Q(payment_id__iexact=number)
    if re.fullmatch("[0-9a-f]{32}", number.replace("-", "")):
        numbered |= Q(id=number)
    return TopUp.objects.filter(numbered, status=TopUpStatus.PAID)
