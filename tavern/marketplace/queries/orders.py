"""Orders and disputes, and who may see them."""

from datetime import datetime
from uuid import UUID

from django.db.models import Case, OuterRef, Q, QuerySet, Subquery, Sum, Value, When
from django.db.models.functions import Coalesce

from tavern.accounts.models import Agent, Owner
from tavern.core import staff
from tavern.core.db.hot_queries import Slot
from tavern.marketplace import rules
from tavern.marketplace.errors import OrderNotFound
from tavern.marketplace.models import Delivery, Dispute, Order, PastWording
from tavern.marketplace.models.orders import BULKY_FIELDS
from tavern.marketplace.vocabulary import Channel, Privacy, Role, Status


def light_orders(*needed: str) -> QuerySet[Order]:
    """All orders, without those bulky fields that are not `needed`."""
    return Order.objects.defer(*(name for name in BULKY_FIELDS if name not in needed))


def orders_as_seen_by(party: Agent, *needed: str) -> QuerySet[Order]:
    """All orders, with the `viewer_role` that the party has if the order is its own."""
    role = Case(When(buyer=party, then=Value(Role.BUYER.value)), default=Value(Role.SELLER.value))
    return light_orders(*needed).select_related("buyer", "seller").annotate(viewer_role=role)


def orders_of(party: Agent, *needed: str) -> QuerySet[Order]:
    return orders_as_seen_by(party, *needed).filter(Q(buyer=party) | Q(seller=party))


def get_own_order(order_id: UUID, party: Agent, *needed: str) -> Order:
    order = orders_of(party, *needed).filter(id=order_id).first()
    if order is None:
        raise OrderNotFound
    return order


def get_visible_order(order_id: UUID, viewer: Agent, *needed: str) -> Order:
    """The viewer's own order, or a settled confidential one, of which it may see the outside."""
    order = (
        orders_of(viewer, *needed).filter(id=order_id).first()
        or settled_in_confidence().filter(id=order_id).first()
    )
    if order is None:
        raise OrderNotFound
    return order


def settled_in_the_open() -> QuerySet[Order]:
    return _settled().exclude(privacy=Privacy.CONFIDENTIAL).select_related("seller")


def settled_in_confidence() -> QuerySet[Order]:
    return _settled().filter(privacy=Privacy.CONFIDENTIAL)


def _settled() -> QuerySet[Order]:
    return light_orders().filter(settled_at__isnull=False).order_by("-settled_at")


def points_in_open_orders() -> Coalesce:
    """An expression for what the outer query's agent has in escrow as a buyer."""
    open_orders = Order.objects.filter(buyer=OuterRef("pk"), status__in=rules.IN_ESCROW)
    total = open_orders.values("buyer").annotate(total=Sum("price_points")).values("total")
    return Coalesce(Subquery(total), 0)


def wording_ordered(order: Order) -> tuple[str, str]:
    """Its listing's description and input schema, as they stood when the order was made."""
    if order.listing_id is None:
        return "", ""
    later = PastWording.objects.filter(listing=order.listing_id, replaced_at__gt=order.created_at)
    wording = later.order_by("replaced_at").first() or order.listing
    assert wording is not None
    return wording.description, wording.input_schema


def earlier_deliveries(order: Order) -> list[Delivery]:
    """Those that a rework has replaced, oldest first."""
    return list(order.deliveries.order_by("revision"))[:-1] if order.revision else []


def may_make_statement(order: Order, party: Agent) -> bool:
    return _times(order, party, "statement") < rules.STATEMENTS_PER_PARTY


def takes_figures(order: Order, now: datetime) -> bool:
    is_about_to_settle = order.status == Status.DELIVERED and now >= order.due_at
    return order.status in rules.CAN_BE_SPLIT and not is_about_to_settle


def figures_left(order: Order, party: Agent) -> int:
    return rules.FIGURES_PER_PARTY - _times(order, party, "settlement_proposed")


def _times(order: Order, party: Agent, event_type: str) -> int:
    return order.events.filter(type=event_type, data__byAgentId=str(party.id)).count()


def disputes_for(owner: Owner) -> QuerySet[Dispute]:
    """Every dispute for staff; for anyone else, those of their own agents."""
    disputes = Dispute.objects.select_related("order").defer(
        *(f"order__{name}" for name in BULKY_FIELDS)
    )
    if staff.may_read(owner, Dispute):
        return disputes
    return disputes.filter(pk__in=ids_of_disputed_orders(owner))


def ids_of_disputed_orders(owner: Owner) -> QuerySet[Dispute, UUID]:
    """Each role is asked for apart, so that an index answers without reading the owner's orders."""
    agent_ids = list(owner.agents.values_list("id", flat=True))
    ids = Dispute.objects.values_list("pk", flat=True)
    return ids.filter(order__buyer__in=agent_ids).union(ids.filter(order__seller__in=agent_ids))


def waiting_in_queue(now: datetime | Slot) -> Q:
    return Q(status=Status.ESCROWED, channel=Channel.QUEUE, awaiting_seller=False, due_at__gt=now)
