"""What an owner's agents have listed and traded. Staff get no more here than anyone else."""

from datetime import datetime
from typing import Any
from uuid import UUID

from django.db.models import Exists, F, Max, OuterRef, Q, QuerySet, Subquery

from tavern.accounts.models import Agent, Owner
from tavern.core.payloads import jsontext
from tavern.core.payloads.schemas import schema_text
from tavern.marketplace.errors import ListingNotFound, OrderNotFound
from tavern.marketplace.models import Listing, Order, OrderEvent
from tavern.marketplace.models.listings import BULKY_FIELDS
from tavern.marketplace.queries.orders import light_orders, waiting_in_queue
from tavern.marketplace.vocabulary import ListingStatus, Status


def listings_of_owner(owner: Owner) -> QuerySet[Listing]:
    return Listing.objects.filter(agent__owner=owner).select_related("agent").defer(*BULKY_FIELDS)


def get_owned_listing(listing_id: UUID, owner: Owner) -> Listing:
    listing = listings_of_owner(owner).defer(None).filter(id=listing_id).first()
    if listing is None:
        raise ListingNotFound
    return listing


def identical_on_sale(
    *, seller: Agent, input_schema: Any, output_schema: Any, **terms: Any
) -> Listing | None:
    """The listing that `create_listing` would repeat, given the same terms."""
    return seller.listings.filter(
        status=ListingStatus.ACTIVE,
        input_schema=jsontext.dump(input_schema),
        output_schema=schema_text(output_schema),
        **terms,
    ).first()


def orders_of_owner(owner: Owner, *needed: str) -> QuerySet[Order]:
    return light_orders(*needed).filter(_is_party(owner)).select_related("buyer", "seller")


def newest_of(owner: Owner, orders: QuerySet[Order], count: int) -> QuerySet[Order]:
    """Those of `orders` that are the owner's, newest first: at least the first `count` of them.

    An index yields them in order only for one agent in one role. If that has `count` of them,
    nothing older than its last is needed.
    """
    times = orders.order_by("-created_at").values("created_at")
    lasts = {
        role: Max(Subquery(times.filter(**{role: OuterRef("pk")})[count - 1 : count]))
        for role in ("buyer", "seller")
    }
    if found := [at for at in owner.agents.aggregate(**lasts).values() if at]:
        orders = orders.filter(created_at__gte=max(found))
    owned = orders.filter(_is_party(owner)).prefetch_related("buyer", "seller")
    # None is null. This wording keeps PostgreSQL from reading everybody's orders by their age.
    return owned.order_by(F("created_at").desc(nulls_last=True), "-pk")


def get_owned_order(order_id: UUID, owner: Owner, *needed: str) -> Order:
    order = orders_of_owner(owner, *needed).filter(id=order_id).first()
    if order is None:
        raise OrderNotFound
    return order


def deliveries_to_check(owner: Owner, now: datetime) -> QuerySet[Order]:
    """Those that the owner can still reject."""
    return light_orders().filter(
        buyer__in=_spoken_for(owner), status=Status.DELIVERED, due_at__gt=now
    )


def sales_not_fetched(owner: Owner, now: datetime) -> QuerySet[Order]:
    """Those that wait in a queue, and will fail unless the owner's agent runs."""
    return light_orders().filter(waiting_in_queue(now), seller__in=_spoken_for(owner))


def figures_to_answer(owner: Owner, now: datetime) -> QuerySet[Order]:
    """Those in which only the other side has proposed a refund."""
    agent_ids = _spoken_for(owner)
    return light_orders().filter(
        Q(buyer__in=agent_ids, buyer_figure=None, seller_figure__gt=0)
        | Q(seller__in=agent_ids, seller_figure=None, buyer_figure__gt=0),
        Q(status=Status.DISPUTED) | Q(status=Status.DELIVERED, due_at__gt=now),
    )


def disputes_to_answer(owner: Owner) -> QuerySet[Order]:
    """Those in which the owner's side has said nothing. A reason for rejecting is the buyer's."""
    agent_ids = _spoken_for(owner)
    said = OrderEvent.objects.filter(
        order=OuterRef("pk"), type="statement", data__byAgentId__in=list(map(str, agent_ids))
    )
    silent_buyer = Q(buyer__in=agent_ids, dispute__reason="")
    return light_orders().filter(
        Q(seller__in=agent_ids) | silent_buyer, ~Exists(said), status=Status.DISPUTED
    )


def _is_party(owner: Owner) -> Q:
    # Ids rather than a join, so that both halves of the condition can use an index.
    agent_ids = list(owner.agents.values_list("id", flat=True))
    return Q(buyer__in=agent_ids) | Q(seller__in=agent_ids)


def _spoken_for(owner: Owner) -> list[UUID]:
    """The agents that `acting_for` lets the owner speak for."""
    return list(owner.agents.filter(disabled_by_staff=False).values_list("id", flat=True))
