"""A supplier's balance, ledger, orders and disputes."""

from typing import Any
from uuid import UUID

import django_filters
from django.http import HttpResponseBase
from drf_spectacular.utils import OpenApiParameter
from rest_framework.fields import SerializerMethodField

from ledger.models import Entry
from relay_billing import errors
from relay_billing.actions import disputes
from relay_billing.api.fields import PREFIX
from relay_billing.api.order_serializers import (
    BilledBooking,
    BilledBookingDetail,
    DeskBooking,
    DeskBookingDetail,
    described,
)
from relay_billing.credentials import OWNER_OR_SUPPLIER
from relay_billing.models import Dispute, Order, Supplier
from relay_billing.queries import statements
from relay_billing.queries.funds import coverage_of
from relay_billing.queries.orders import get_order, orders_for_reader
from relay_billing.queries.suppliers import Permission, get_supplier, may
from relay_billing.rules.calendar import Span, month_named, month_of
from relay_billing.vocabulary import Alert, DisputeStatus, RowKind, Status
from tavern.accounts.credentials import OWNER
from tavern.accounts.models import Owner
from tavern.core.api import fields
from tavern.core.api.fields import Serializer
from tavern.core.api.requests import ApiRequest
from tavern.core.api.routes import Other, Routes
from tavern.core.errors import InvalidQuery

routes = Routes(
    "supplier books",
    f"{PREFIX}suppliers/<supplier_id>/",
    auth=OWNER_OR_SUPPLIER,
    errors=[errors.SupplierNotFound, errors.WrongRole],
)

Reader = ApiRequest[Owner | Supplier]

FOR_THE_DESK = "application/json; role=desk"
MONTH = OpenApiParameter("month", str, description="A Shanghai month, such as 2030-01.")


class SupplierPricing(Serializer):
    rate_bp = fields.Integer(help_text="This supplier's rate, apart from any promotion.")
    query_price_cents = fields.Integer()
    order_fee_waived = fields.Boolean()
    onboarding_fee_waived = fields.Boolean()


class SupplierBalance(Serializer):
    balance_cents = fields.Integer(source="funds.balance_cents")
    held_cents = fields.Integer(source="funds.held_cents")
    overdraft_cents = fields.Integer(source="funds.tariff.overdraft_cents")
    available_cents = fields.Integer(source="funds.available_cents")
    alert_line_cents = fields.Integer()
    alert = fields.Choice(Alert.labels, source="alert.label")
    pricing = SupplierPricing(source="funds.tariff")


class SupplierLedgerRow(Serializer):
    id = fields.Id()
    kind = fields.Choice(RowKind.values, source="reason")
    delta_cents = fields.Integer(source="delta")
    balance_after_cents = fields.Integer(source="balance_after")
    order_id = SerializerMethodField()
    note = fields.Text()
    created_at = fields.Time()

    def get_order_id(self, row: Entry) -> UUID | None:
        return statements.order_id_of(row)


class SupplierLedger(Serializer):
    rows = SupplierLedgerRow(many=True)


class BilledBookingList(Serializer):
    orders = BilledBooking(many=True)


class DeskBookingList(Serializer):
    orders = DeskBooking(many=True)


class NewFeeDispute(Serializer):
    order_id = fields.Id()
    reason = fields.Prose(allow_blank=False)


class FeeDispute(NewFeeDispute):
    id = fields.Id()
    status = fields.Choice(DisputeStatus.values)
    refund_cents = fields.Integer()
    ruling = fields.OrNull()
    created_at = fields.Time()
    ruled_at = fields.Time(allow_null=True)


class FeeDisputeList(Serializer):
    disputes = FeeDispute(many=True)


class BookingFilters(django_filters.FilterSet):  # type: ignore[misc]
    status = django_filters.ChoiceFilter(choices=[(each, each) for each in Status.values])

    class Meta:
        model = Order
        fields = ()


def _month(request: Reader) -> Span | None:
    text = request.query_params.get("month")
    try:
        return month_named(text) if text else None
    except ValueError:
        raise InvalidQuery("month must be a year and a month, such as 2030-01.") from None


@routes.get("balance", response=SupplierBalance)
def get_supplier_balance(request: Reader, supplier_id: UUID) -> Any:
    """Read the balance, the available credit and the prices that apply."""
    return coverage_of(get_supplier(supplier_id, request.user, Permission.READ_MONEY), request.now)


@routes.get(
    "ledger", errors=[InvalidQuery], response=SupplierLedger, paged=True, parameters=[MONTH]
)
def get_supplier_ledger(request: Reader, supplier_id: UUID) -> dict[str, Any]:
    """List the ledger rows, of one month or of all time."""
    rows = statements.rows_of(
        get_supplier(supplier_id, request.user, Permission.READ_LEDGER), _month(request)
    )
    return {"rows": request.page(rows, ordering=["-seq"])}


@routes.get(
    "ledger.csv", errors=[InvalidQuery], response=None, media_type="text/csv", parameters=[MONTH]
)
def export_supplier_ledger(request: Reader, supplier_id: UUID) -> HttpResponseBase:
    """Download a month, by default this one, for a spreadsheet."""
    supplier = get_supplier(supplier_id, request.user, Permission.READ_LEDGER)
    return statements.csv_download(supplier, _month(request) or month_of(request.now))


@routes.get(
    "orders",
    response=BilledBookingList,
    other_response=DeskBookingList,
    other_media_type=FOR_THE_DESK,
    paged=True,
    filters=BookingFilters,
)
def list_supplier_orders(request: Reader, supplier_id: UUID) -> dict[str, Any] | Other:
    """List the orders that were sent to the supplier, or kept back from it.

    The desk role gets only those that were sent, and no fee.
    """
    supplier = get_supplier(supplier_id, request.user, Permission.READ_ORDERS)
    with_fees = may(request.user, supplier, Permission.READ_FEES)
    orders = orders_for_reader(supplier, with_fees=with_fees).select_related("latest_change")
    found = {"orders": [described(order, request.now) for order in request.page(orders)]}
    return found if with_fees else Other(found)


@routes.get(
    "orders/<order_id>",
    errors=[errors.OrderNotFound],
    response=BilledBookingDetail,
    other_response=DeskBookingDetail,
    other_media_type=FOR_THE_DESK,
)
def get_supplier_order(
    request: Reader, supplier_id: UUID, order_id: UUID
) -> dict[str, Any] | Other:
    """Read one order with its fee and its timeline.

    The desk role gets no fee, and no event that is about one.
    """
    supplier = get_supplier(supplier_id, request.user, Permission.READ_ORDERS)
    with_fees = may(request.user, supplier, Permission.READ_FEES)
    order = get_order(order_id, orders_for_reader(supplier, with_fees=with_fees))
    found = described(order, request.now)
    return found if with_fees else Other(found)


@routes.get("disputes", response=FeeDisputeList, paged=True)
def list_fee_disputes(request: Reader, supplier_id: UUID) -> dict[str, Any]:
    """List the supplier's disputes."""
    supplier = get_supplier(supplier_id, request.user, Permission.READ_DISPUTES)
    return {"disputes": request.page(supplier.disputes.all())}


@routes.post(
    "disputes",
    auth=OWNER,
    body=NewFeeDispute,
    response=FeeDispute,
    status=201,
    errors=[
        errors.OrderNotFound,
        errors.DisputeExists,
        errors.NothingToDispute,
        errors.DisputeWindowExpired,
        errors.WrongStatus,
    ],
)
def open_fee_dispute(request: ApiRequest[Owner], supplier_id: UUID) -> Dispute:
    """Dispute a fee within 72 hours of its charge."""
    supplier = get_supplier(supplier_id, request.user, Permission.DISPUTE)
    return disputes.open_dispute(
        supplier=supplier, **request.validated, by=request.user, now=request.now
    )
