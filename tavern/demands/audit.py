"""Checks every demand against the ledger and its order, one SQL statement to a check."""

from collections.abc import Iterator

from django.db.models import OuterRef, Subquery

from ledger.audit import postings_about_nothing, total_about
from ledger.chart import POINTS_ESCROW
from tavern.demands.models import Bid, BidStatus, Demand, DemandStatus
from tavern.marketplace.models import Order


def find_breaks() -> Iterator[str]:
    winning_bid = Bid.objects.filter(demand=OuterRef("pk"), status=BidStatus.ACCEPTED)
    demands = Demand.objects.values_list(
        "id",
        "status",
        "budget_points",
        total_about(POINTS_ESCROW.id),
        total_about(OuterRef("buyer_id")),
        Subquery(winning_bid.values("price_points")),
        Subquery(Order.objects.filter(demand_id=OuterRef("pk")).values("price_points")),
    )
    for demand_id, status, budget, held, paid_in, bid_price, order_price in demands.iterator():
        due = budget if status == DemandStatus.OPEN else 0
        if (held, -paid_in) != (due, due):
            yield (
                f"demand {demand_id} ({status}): escrow should hold {due} of the buyer's points"
                f" for it, but holds {held}, and the buyer has put in {-paid_in}"
            )
        if bid_price != order_price or (status == DemandStatus.AWARDED) != bool(order_price):
            yield f"demand {demand_id} ({status}): its winning bid and its order do not agree"
    yield from postings_about_nothing("demand", Demand.objects.all())
