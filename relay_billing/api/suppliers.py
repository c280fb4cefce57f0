from collections.abc import Callable
from functools import partial
from typing import Any
from uuid import UUID

from django.core.validators import validate_email
from rest_framework.fields import FloatField

from relay_billing import errors
from relay_billing.actions import suppliers
from relay_billing.api.bots import GroupBot, NewGroupBot
from relay_billing.api.fields import PREFIX, Cents
from relay_billing.api.shop_fields import ShopChange, ShopFacts, shop_facts
from relay_billing.credentials import OWNER_OR_SUPPLIER
from relay_billing.models import Quality, Supplier
from relay_billing.queries import suppliers as queries
from relay_billing.queries.members import suppliers_of
from relay_billing.rules.roles import Permission, Role, granted_to
from relay_billing.vocabulary import Channel, SupplierKind, SupplierStatus, Tier
from tavern.accounts.credentials import MAX_OVERLAP_SECONDS, OWNER
from tavern.accounts.errors import EmailNotVerified
from tavern.accounts.models import Owner
from tavern.core.api import fields
from tavern.core.api.fields import Serializer
from tavern.core.api.requests import ApiRequest
from tavern.core.api.routes import Routes
from tavern.core.errors import Forbidden
from tavern.core.text import MAX_EMAIL

routes = Routes("suppliers", PREFIX, auth=OWNER)

CHANGE_ERRORS = [errors.SupplierNotFound, errors.WrongRole, errors.WrongStatus]
# What stands in a supplier's fields for a reader without the permission. A URL may hold a secret.
WITHHELD: dict[Permission, dict[str, Any]] = {
    Permission.READ_SETUP: {"endpoint_url": "", "bot": None},
    Permission.READ_MONEY: {
        "status_reason": "",
        "max_held_per_user_cents": None,
        "min_alert_line_cents": None,
        "discount_rate_bp": None,
        "discount_until": None,
    },
}
HELD_LIMIT = "The most that the fees of one user's open orders may come to. Null: no limit."
PAUSED = "Its actions are out of search and take no new orders. Those already sent run on."
CHANNEL = "Who answers orders: your endpoint, or people at the desk, which is always L3."
FOR_ENDPOINT = "Required unless `channel` is `desk`."
ALERT_LINE = "Raises the balance's alert line to this, and never lowers it. Null: not set."


class SupplierProfile(Serializer):
    name = fields.Name()
    kind = fields.Choice(SupplierKind.values)
    contact_email = fields.Identifier(max_length=MAX_EMAIL, validators=[validate_email])
    max_held_per_user_cents = Cents(required=False, allow_null=True, help_text=HELD_LIMIT)


class NewSupplier(SupplierProfile, ShopChange):
    channel = fields.Choice(Channel.values, default=Channel.ENDPOINT.value, help_text=CHANNEL)
    tier = fields.Choice(Tier.values, required=False, help_text=FOR_ENDPOINT)
    endpoint_url = fields.Endpoint(required=False, help_text=FOR_ENDPOINT)
    bot = NewGroupBot(required=False, allow_null=True)

    def check(self, data: Any) -> dict[str, Any]:
        if isinstance(data, dict) and data.get("channel") == Channel.DESK:
            return super().check(data)
        return Serializer.check(NewEndpointSupplier(), data)


class NewEndpointSupplier(NewSupplier):
    tier = fields.Choice(Tier.values)
    endpoint_url = fields.Endpoint()


class SupplierChange(ShopChange):
    name = fields.Name(required=False)
    channel = fields.Choice(Channel.values, required=False, help_text=CHANNEL)
    tier = fields.Choice(Tier.values, required=False)
    contact_email = fields.Identifier(
        required=False, max_length=MAX_EMAIL, validators=[validate_email]
    )
    endpoint_url = fields.Endpoint(required=False)
    max_held_per_user_cents = Cents(required=False, allow_null=True, help_text=HELD_LIMIT)
    min_alert_line_cents = Cents(required=False, allow_null=True, help_text=ALERT_LINE)
    paused = fields.Boolean(required=False, help_text=PAUSED)
    bot = NewGroupBot(required=False, allow_null=True)


class SupplierDetail(SupplierProfile, ShopFacts):
    id = fields.Id()
    channel = fields.Choice(Channel.values, help_text=CHANNEL)
    tier = fields.Choice(Tier.values)
    endpoint_url = fields.Text(help_text="Empty for a desk that has given none.")
    status = fields.Choice(SupplierStatus.values)
    status_reason = fields.OrNull()
    max_held_per_user_cents = Cents(allow_null=True, help_text=HELD_LIMIT)
    min_alert_line_cents = Cents(allow_null=True, help_text=ALERT_LINE)
    paused = fields.Boolean(help_text=PAUSED)
    discount_rate_bp = fields.Integer(allow_null=True)
    discount_until = fields.Time(allow_null=True)
    bot = GroupBot(allow_null=True)
    revision = fields.Text(
        help_text="Changes with the profile, the shop and the status. Staff approve by it."
    )
    created_at = fields.Time()


class SupplierRotation(Serializer):
    overlap_seconds = fields.Integer(
        required=False,
        min_value=0,
        max_value=MAX_OVERLAP_SECONDS,
        help_text="How long the old key works too, and calls carry both signatures. Default: 0.",
    )


class SupplierKeys(Serializer):
    api_key = fields.Secret(help_text="Shown only this once.")
    signing_secret = fields.Secret(help_text="Verifies the platform's calls. Shown only this once.")


class CreatedSupplier(SupplierDetail, SupplierKeys):
    pass


class ListedSupplier(SupplierDetail):
    role = fields.Choice(["owner", *Role.values], help_text="Yours.")


class SupplierList(Serializer):
    suppliers = ListedSupplier(many=True)


class SupplierQuality(Serializer):
    orders_24h = fields.Integer()
    success_rate = FloatField(allow_null=True)
    timeout_rate = FloatField(allow_null=True)
    first_answer_p95_ms = fields.Integer(allow_null=True)
    dispute_rate_7d = FloatField(allow_null=True)
    happened_owners_30d = fields.Integer(
        source="tally.witnesses",
        help_text="Users who say that a confirmed booking took place, though it was not completed.",
    )
    fee_orders_30d = fields.Integer(source="tally.fee_orders")
    paid_rate_30d = FloatField(
        source="tally.paid_rate", allow_null=True, help_text="Of fee_orders_30d."
    )
    bookings_30d = fields.Integer(source="tally.bookings", help_text="Confirmed, and ended.")
    unreported_rate_30d = FloatField(
        source="tally.unreported_rate", allow_null=True, help_text="Of bookings_30d."
    )
    under_review = fields.Boolean()
    updated_at = fields.Time(allow_null=True)


@routes.post(
    "suppliers",
    body=NewSupplier,
    response=CreatedSupplier,
    status=201,
    errors=[EmailNotVerified, Forbidden],
)
def create_supplier(request: ApiRequest[Owner]) -> dict[str, Any]:
    """Open a supplier, as a draft."""
    keyed = suppliers.open_supplier(owner=request.user, **request.validated, now=request.now)
    return _facts(keyed.supplier) | vars(keyed)


@routes.get("suppliers", response=SupplierList, paged=True)
def list_suppliers(request: ApiRequest[Owner]) -> dict[str, Any]:
    """List the suppliers that you own or are a member of."""
    rows = request.page(suppliers_of(request.user).select_related("bot"))
    return {"suppliers": [_as_listed(each) for each in rows]}


def _as_listed(supplier: Any) -> dict[str, Any]:
    role = supplier.member_role
    return _as_seen(supplier, granted_to(role).__contains__) | {"role": role or "owner"}


def _as_seen(supplier: Supplier, may: Callable[[Permission], bool]) -> dict[str, Any]:
    facts = _facts(supplier)
    for permission, blanks in WITHHELD.items():
        if not may(permission):
            facts |= blanks
    return facts


def _facts(supplier: Supplier) -> dict[str, Any]:
    derived = {"revision": supplier.revision, "bot": getattr(supplier, "bot", None)}
    return shop_facts(supplier) | derived


@routes.get(
    "suppliers/<supplier_id>",
    auth=OWNER_OR_SUPPLIER,
    response=SupplierDetail,
    errors=[errors.SupplierNotFound],
)
def get_supplier(request: ApiRequest[Owner | Supplier], supplier_id: UUID) -> dict[str, Any]:
    """Read your supplier.

    The endpoint and the bot are empty for the desk and finance roles. For the desk role, so are
    the limit, the alert line, the discount and the status's reason.
    """
    supplier = queries.get_supplier(supplier_id, request.user, Permission.READ)
    return _as_seen(supplier, partial(queries.may, request.user, supplier))


@routes.patch(
    "suppliers/<supplier_id>",
    body=SupplierChange,
    response=SupplierDetail,
    errors=[*CHANGE_ERRORS, errors.OrdersInFlight, errors.AcceptanceRequired],
)
def update_supplier(request: ApiRequest[Owner], supplier_id: UUID) -> Supplier:
    """Change your supplier. A new endpoint returns one that is in review to draft.

    Null or an empty string clears a detail of the shop, and null removes the bot. `channel` changes
    only while no order is open, and after approval only to an endpoint that has passed the check.
    """
    supplier = queries.get_supplier(supplier_id, request.user, Permission.MANAGE)
    return suppliers.update_supplier(
        supplier_id=supplier.id, **request.validated, by=request.user, now=request.now
    )


@routes.post(
    "suppliers/<supplier_id>/submit",
    response=SupplierDetail,
    errors=[*CHANGE_ERRORS, errors.AcceptanceRequired, errors.ManifestRequired],
)
def submit_supplier(request: ApiRequest[Owner], supplier_id: UUID) -> Supplier:
    """Ask staff to review a supplier. An endpoint must have passed the acceptance check."""
    supplier = queries.get_supplier(supplier_id, request.user, Permission.MANAGE)
    return suppliers.submit_for_review(supplier_id=supplier.id, by=request.user, now=request.now)


@routes.post(
    "suppliers/<supplier_id>/rotate-keys",
    body=SupplierRotation,
    response=SupplierKeys,
    errors=CHANGE_ERRORS,
)
def rotate_supplier_keys(request: ApiRequest[Owner], supplier_id: UUID) -> suppliers.KeyedSupplier:
    """Replace the key and the signing secret. This ends any earlier overlap."""
    supplier = queries.get_supplier(supplier_id, request.user, Permission.ROTATE_KEYS)
    return suppliers.rotate_keys(supplier_id=supplier.id, by=request.user, **request.validated)


@routes.post(
    "suppliers/<supplier_id>/close",
    response=SupplierDetail,
    errors=[*CHANGE_ERRORS, errors.OrdersInFlight, errors.BalanceNegative],
)
def close_supplier(request: ApiRequest[Owner], supplier_id: UUID) -> Supplier:
    """Close your supplier for good."""
    supplier = queries.get_supplier(supplier_id, request.user, Permission.CLOSE)
    return suppliers.close_supplier(supplier_id=supplier.id, by=request.user, now=request.now)


@routes.get(
    "suppliers/<supplier_id>/quality",
    auth=OWNER_OR_SUPPLIER,
    response=SupplierQuality,
    errors=[errors.SupplierNotFound, errors.WrongRole],
)
def get_supplier_quality(request: ApiRequest[Owner | Supplier], supplier_id: UUID) -> Quality:
    """Read the quality figures as of their last refresh."""
    return queries.get_supplier(supplier_id, request.user, Permission.READ_SETUP).quality
