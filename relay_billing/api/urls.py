from relay_billing.api import (
    blocked_users,
    books,
    bots,
    callbacks,
    calls,
    invoices,
    manifests,
    members,
    ordering,
    reviews,
    search,
    staff,
    suppliers,
    topups,
)
from tavern.core.api.views import url_patterns

urlpatterns = url_patterns(
    suppliers.routes,
    blocked_users.routes,
    members.routes,
    bots.routes,
    manifests.routes,
    callbacks.routes,
    books.routes,
    calls.routes,
    topups.routes,
    invoices.routes,
    search.routes,
    ordering.routes,
    reviews.routes,
    staff.routes,
)
