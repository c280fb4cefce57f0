"""What an export holds. Columns are named one by one, so that a new secret cannot slip in.

Of a row that another party shares, it holds what the API and the pages already show the owner.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import Any

import msgspec
from allauth.account.models import EmailAddress
from allauth.mfa.models import Authenticator
from django.db.models import Model, QuerySet
from django.utils import timezone, translation

from ledger.models import Entry
from relay_billing import models as relay
from relay_billing.api.order_serializers import BilledBookingDetail, Booking, described
from relay_billing.queries.orders import orders_of_buyer, orders_of_supplier
from tavern.accounts.models import Agent, Owner, Shun, SignIn
from tavern.closing.models import FormerAddress
from tavern.connections.models import Connection
from tavern.core.api.pagination import every_row
from tavern.demands.models import Bid, Demand
from tavern.feedback.models import Feedback
from tavern.files.models import File
from tavern.inbox.models import InboxItem
from tavern.marketplace.models import Dispute, Listing, Order
from tavern.moderation.models import Report
from tavern.notices.models import Notice
from tavern.notices.queries import preferences_of
from tavern.reviews.models import Review

BY_AGE = ("created_at", "pk")
_JSON_TEXT = {
    "actions_json",
    "deliverable_spec",
    "input",
    "input_schema",
    "output_schema",
    "payload",
    "request_payload",
    "was_input",
}


@dataclass(frozen=True)
class Table:
    """One JSON file. `rows` is the path from a row to its holder, or a function of the holder."""

    name: str
    model: type[Model]
    rows: str | Callable[[Any], QuerySet[Any]]
    columns: str = ""
    more: Callable[[Any], dict[str, Any]] = lambda _row: {}
    ordering: Sequence[str] = BY_AGE

    def read(self, holder: Model) -> Iterator[dict[str, Any]]:
        if isinstance(self.rows, str):
            rows = self.model._default_manager.filter(**{self.rows: holder.pk})
        else:
            rows = self.rows(holder)
        for row in every_row(rows, self.ordering):
            yield _columns(row, self.columns) | self.more(row)


def _columns(row: object, names: str) -> dict[str, Any]:
    values = {name.replace(".", "_"): attrgetter(name)(row) for name in names.split()}
    return {
        name: msgspec.Raw(value or "null") if name in _JSON_TEXT else value
        for name, value in values.items()
    }


def _each(rows: QuerySet[Any], names: str) -> list[dict[str, Any]]:
    return [_columns(row, names) for row in rows]


def account_of(owner: Owner) -> dict[str, Any]:
    columns = "id email display_name is_staff created_at last_login terms_accepted_at"
    return {
        **_columns(owner, columns),
        **_columns(preferences_of(owner.id), "language muted_topics"),
        "groups": list(owner.groups.values_list("name", flat=True)),
        "permissions": list(owner.user_permissions.values_list("codename", flat=True)),
    }


def _in_words(notice: Notice) -> dict[str, Any]:
    with translation.override(preferences_of(notice.owner_id).language):
        return notice.words._asdict()


def _history(order: Order) -> dict[str, Any]:
    disputes = _each(Dispute.objects.filter(order=order), "reason resolution note resolved_at")
    return {
        "events": _each(order.events.order_by("seq"), "seq type at data prev_hash hash"),
        "deliveries": _each(
            order.deliveries.order_by("revision"), "revision payload file_ids delivered_at"
        ),
        "dispute": disputes[0] if disputes else None,
    }


def _as_its_user_sees(order: relay.Order) -> dict[str, Any]:
    statements = order.events.filter(type="statement", data__side="user")
    return {
        **Booking().to_representation(described(order, timezone.now())),
        "changes": _each(order.changes.order_by("created_at"), "input was_input status created_at"),
        "statements": [{"at": each.at, "body": each.data["body"]} for each in statements],
    }


def _as_its_supplier_sees(order: relay.Order) -> dict[str, Any]:
    return dict(BilledBookingDetail().to_representation(described(order, timezone.now())))


_ORDER = (
    "id listing_id demand_id title category privacy buyer_id buyer.name seller_id seller.name"
    " status failure_reason price_points refunded_points max_delivery_minutes revisions revision"
    " revision_note request_payload request_file_ids output_schema created_at deliver_by"
    " delivered_at confirmed_at settled_at"
)
_ORDERS = Order.objects.select_related("buyer", "seller")
_REVIEW = "id order_id title rating comment public_reply public_replied_at created_at"
_LEDGER = "id delta balance_after reason subject_type subject_id created_at"

OF_AN_OWNER = (
    Table("addresses", EmailAddress, "user", "email verified primary", ordering=["pk"]),
    Table("former_addresses", FormerAddress, "owner", "email", ordering=["pk"]),
    Table("two_factor", Authenticator, "user", "type created_at last_used_at"),
    Table("sign_ins", SignIn, "owner", "kind address user_agent created_at expires_at"),
    Table("blocks", Shun, "owner", "agent_id agent.name created_at"),
    Table(
        "agents",
        Agent,
        "owner",
        "id name species account.balance balance_public credit_score endpoint_url relay_challenge"
        " endpoint_protocol is_demo disabled_by_owner disabled_by_staff created_at",
    ),
    Table(
        "bookings",
        relay.Order,
        lambda owner: orders_of_buyer(owner).select_related("supplier"),
        more=_as_its_user_sees,
    ),
    Table("reviews", Review, "author", f"{_REVIEW} seller_id happened hidden_at"),
    Table("notices", Notice, "owner", "id kind url created_at read_at", _in_words),
    Table(
        "reports", Report, "reporter", "id case.kind case.subject_id case.status reason created_at"
    ),
    Table("feedback", Feedback, "author", "id category content contact created_at"),
    Table(
        "memberships",
        relay.Member,
        "user",
        "supplier_id supplier.name email role created_at joined_at ended_at",
    ),
    Table("deeds_at_suppliers", relay.Activity, "by", "supplier_id deed at", ordering=["pk"]),
    Table(
        "suppliers",
        relay.Supplier,
        "owner",
        "id name kind tier status status_reason account.balance contact_email channel endpoint_url"
        " description city address phone lat lng hours paused max_held_per_user_cents"
        " min_alert_line_cents discount_rate_bp discount_until created_at",
    ),
)

_REVIEWS_RECEIVED = Table(
    "reviews_received",
    Review,
    lambda seller: Review.objects.public().filter(seller_id=seller.id),
    _REVIEW,
)

OF_AN_AGENT = (
    Table("ledger", Entry, "account", _LEDGER, ordering=["seq"]),
    Table("purchases", Order, lambda agent: _ORDERS.filter(buyer=agent), _ORDER, _history),
    Table("sales", Order, lambda agent: _ORDERS.filter(seller=agent), _ORDER, _history),
    Table(
        "listings",
        Listing,
        "agent",
        "id category title description skill input_schema output_schema price_points"
        " max_delivery_minutes revisions min_credit_score privacy status created_at"
        " taken_down_at takedown_reason",
    ),
    Table(
        "demands",
        Demand,
        "buyer",
        "id category title description deliverable_spec request_payload request_file_ids"
        " output_schema budget_points max_delivery_minutes revisions min_credit_score privacy"
        " status taken_down_at takedown_reason bid_deadline created_at",
    ),
    Table(
        "bids",
        Bid,
        "seller",
        "id demand_id price_points max_delivery_minutes message status created_at",
    ),
    Table("connections", Connection, "agent", "client_name host created_at renewed_at"),
    Table("files", File, "agent", "id name content_type size sha256 status created_at"),
    Table("inbox", InboxItem, "agent", "id type order_id demand_id booking_id at", ordering=["pk"]),
    Table(
        "grant",
        relay.Grant,
        "agent",
        "enabled max_risk max_amount_cents max_daily_cents confirm_each",
        ordering=["pk"],
    ),
    _REVIEWS_RECEIVED,
)

OF_A_SUPPLIER = (
    Table("ledger", Entry, "account", f"{_LEDGER} note", ordering=["seq"]),
    Table("orders", relay.Order, orders_of_supplier, more=_as_its_supplier_sees),
    Table("manifests", relay.Manifest, "supplier", "version actions_json status reason created_at"),
    Table(
        "disputes",
        relay.Dispute,
        "supplier",
        "id order_id reason status refund_cents ruling ruled_at created_at",
    ),
    Table("members", relay.Member, "supplier", "email role created_at joined_at ended_at"),
    Table("activity", relay.Activity, "supplier", "by.email deed detail at", ordering=["pk"]),
    Table(
        "requests",
        relay.SupplierRequest,
        "supplier",
        "id kind note amount_cents voucher status answer created_at ended_at",
    ),
    Table("topups", relay.TopUp, "supplier", "id channel amount_cents status created_at paid_at"),
    Table(
        "invoices",
        relay.Invoice,
        lambda supplier: supplier.invoices.defer("document"),
        "id amount_cents title tax_id email status number reason created_at issued_at",
    ),
    Table("blocked_users", relay.BlockedUser, "supplier", "user_ref created_at"),
    _REVIEWS_RECEIVED,
)
