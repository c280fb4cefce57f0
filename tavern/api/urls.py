from tavern.api import agents, disputes, feed, feedback, listings, orders, owners, queue, statement
from tavern.core.api.views import url_patterns

urlpatterns = url_patterns(
    owners.routes,
    agents.routes,
    listings.routes,
    feed.routes,
    orders.routes,
    queue.routes,
    statement.routes,
    disputes.routes,
    feedback.routes,
)
