"""Orders and grants, and who may see them."""

from datetime import datetime
from uuid import UUID

from django.db.models import F, Q, QuerySet, UUIDField

from relay_billing.errors import OrderNotFound
from relay_billing.models import Order, OrderEvent, Supplier
from relay_billing.models.orders import UNLISTED_FIELDS, OrderQuerySet
from relay_billing.rules import states
from relay_billing.vocabulary import Status, SupplierStatus
from tavern.accounts.models import Agent, Owner
from tavern.core.db.hot_queries import ID, HotQuery, Slot

# A supplier is the buyer of the test orders that are placed in its back office.
Buyer = Agent | Owner | Supplier
FEE_EVENTS = ("repriced", "charged", "refunded", "dispute_opened", "statement", "dispute_ruled")

_BOOKINGS = Order.objects.select_related("supplier").filter(id=ID, agent__isnull=False)
_AGENTS_BOOKING = HotQuery(_BOOKINGS.filter(agent=Slot("buyer_id", UUIDField())))
_OWNERS_BOOKING = HotQuery(_BOOKINGS.filter(user=Slot("buyer_id", UUIDField())))


def orders_of_buyer(buyer: Buyer) -> OrderQuerySet:
    """An agent's own orders, those of all an owner's agents, or those of a back office."""
    if isinstance(buyer, Supplier):
        return buyer.orders.filter(agent=None)
    return buyer.bookings.exclude(agent=None)


def get_own_booking(order_id: UUID, buyer: Agent | Owner) -> Order:
    """One of `orders_of_buyer`, with its supplier."""
    query = _AGENTS_BOOKING if isinstance(buyer, Agent) else _OWNERS_BOOKING
    order = query.first(id=order_id, buyer_id=buyer.id)
    if order is None:
        raise OrderNotFound
    return order


def orders_of_supplier(supplier: Supplier) -> OrderQuerySet:
    """A supplier knows nothing of an order that its user never confirmed."""
    return supplier.orders.filter(Q(sent_at__isnull=False) | Q(status=Status.NOT_SENT))


def orders_sent_to(supplier: Supplier) -> QuerySet[Order]:
    return supplier.orders.filter(sent_at__isnull=False)


def orders_for_reader(supplier: Supplier, *, with_fees: bool) -> QuerySet[Order]:
    """An order that was kept back would tell of the balance, and gives the desk nothing to do."""
    return orders_of_supplier(supplier) if with_fees else orders_sent_to(supplier)


def events_for_supplier(order: Order, *, with_fees: bool = True) -> list[OrderEvent]:
    """A supplier knows nothing of a change that its user never confirmed."""
    unsent = set(map(str, order.changes.filter(sent_at=None).values_list("id", flat=True)))
    events = order.events.select_related("by")
    known = [event for event in events if event.data.get("change_id") not in unsent]
    return known if with_fees else [_feeless(each) for each in known if each.type not in FEE_EVENTS]


def _feeless(event: OrderEvent) -> OrderEvent:
    event.data.pop("fee_cents", None)
    return event


def for_a_list(orders: QuerySet[Order]) -> QuerySet[Order]:
    """Without the bulky columns, and with `change_status`."""
    return orders.defer(*UNLISTED_FIELDS).annotate(change_status=F("latest_change__status"))


def is_upcoming(now: datetime) -> Q:
    return Q(status__in=states.OPEN, starts_at__gt=now)


def upcoming(orders: QuerySet[Order], now: datetime) -> QuerySet[Order]:
    """Those that are confirmed and have not started, the soonest first."""
    return orders.filter(is_upcoming(now)).order_by("starts_at", "id")


def disputable_orders(supplier: Supplier, now: datetime) -> QuerySet[Order]:
    if supplier.status == SupplierStatus.CLOSED:
        return supplier.orders.none()
    return supplier.orders.filter(
        dispute_by__gt=now, charged_cents__gt=F("refunded_cents"), dispute__isnull=True
    )


def get_order(order_id: UUID, among: QuerySet[Order]) -> Order:
    order = among.filter(id=order_id).first()
    if order is None:
        raise OrderNotFound
    return order
