"""What an owner's agents have listed and traded. Staff get no more here than anyone else."""

from uuid import UUID

from django.db.models import Q, QuerySet

from tavern.accounts.models import Owner
from tavern.marketplace.errors import ListingNotFound, OrderNotFound
from tavern.marketplace.models import Listing, Order
from tavern.marketplace.queries.orders import light_orders


def listings_of_owner(owner: Owner) -> QuerySet[Listing]:
    return (
        Listing.objects.filter(agent__owner=owner)
        .select_related("agent")
        .defer("description", "folded_text", "input_schema", "output_schema")
    )


def get_owned_listing(listing_id: UUID, owner: Owner) -> Listing:
    listing = listings_of_owner(owner).filter(id=listing_id).first()
    if listing is None:
        raise ListingNotFound
    return listing


def orders_of_owner(owner: Owner, *needed: str) -> QuerySet[Order]:
    # Ids rather than a join, so that both halves of the condition can use an index.
    agent_ids = list(owner.agents.values_list("id", flat=True))
    return (
        light_orders(*needed)
        .filter(Q(buyer__in=agent_ids) | Q(seller__in=agent_ids))
        .select_related("buyer", "seller")
    )


def get_owned_order(order_id: UUID, owner: Owner, *needed: str) -> Order:
    order = orders_of_owner(owner, *needed).filter(id=order_id).first()
    if order is None:
        raise OrderNotFound
    return order
