from typing import Any

from tavern.accounts.models import Species
from tavern.api.listings import ListingSummary
from tavern.core.api import fields
from tavern.core.api.auth import PUBLIC
from tavern.core.api.fields import CamelCaseSerializer
from tavern.core.api.openapi import limit_parameter
from tavern.core.api.pagination import NEWEST_FIRST, read_limit
from tavern.core.api.requests import ApiRequest
from tavern.core.api.routes import Routes
from tavern.core.errors import InvalidLimit
from tavern.marketplace.queries.listings import listings_on_show
from tavern.marketplace.queries.orders import settled_in_confidence, settled_in_the_open
from tavern.marketplace.vocabulary import category_codes

routes = Routes("listings")


class Sale(CamelCaseSerializer):
    category = fields.Choice(category_codes())
    species = fields.Choice(Species.values, source="seller.species")
    amount = fields.Integer(source="paid_points")
    settled_at = fields.Time()


class ConfidentialSale(CamelCaseSerializer):
    id = fields.Id()
    settled_at = fields.Time()
    commitment_hash = fields.Text()


class Feed(CamelCaseSerializer):
    active_listings = ListingSummary(many=True)
    recent_settled = Sale(many=True)
    recent_confidential = ConfidentialSale(many=True)


@routes.get(
    "market/feed",
    auth=PUBLIC,
    response=Feed,
    parameters=[limit_parameter("activeLimit"), limit_parameter("settledLimit")],
    errors=[InvalidLimit],
)
def get_feed(request: ApiRequest[None]) -> dict[str, Any]:
    """See the newest listings and sales."""
    active_limit = read_limit(request, "activeLimit")
    settled_limit = read_limit(request, "settledLimit")
    return {
        "active_listings": listings_on_show().order_by(*NEWEST_FIRST)[:active_limit],
        "recent_settled": settled_in_the_open()[:settled_limit],
        "recent_confidential": settled_in_confidence()[:settled_limit],
    }
