from tavern.api import (
    agents,
    bids,
    demands,
    disputes,
    feed,
    feedback,
    inbox,
    listings,
    negotiation,
    orders,
    owners,
    queue,
    statement,
    trust,
)
from tavern.core.api.views import url_patterns

urlpatterns = url_patterns(
    owners.routes,
    agents.routes,
    listings.routes,
    feed.routes,
    orders.routes,
    negotiation.routes,
    queue.routes,
    demands.routes,
    bids.routes,
    inbox.routes,
    trust.routes,
    statement.routes,
    disputes.routes,
    feedback.routes,
)
