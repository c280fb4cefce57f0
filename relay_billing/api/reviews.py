from typing import Any
from uuid import UUID

import django_filters

from relay_billing import errors
from relay_billing.actions import customer_reviews
from relay_billing.api.fields import PREFIX
from relay_billing.queries.search import get_shop
from tavern.accounts.credentials import AGENT_OR_OWNER
from tavern.accounts.models import Agent, Owner
from tavern.core.api import fields
from tavern.core.api.auth import PUBLIC
from tavern.core.api.fields import Serializer
from tavern.core.api.requests import ApiRequest
from tavern.core.api.routes import Routes
from tavern.core.text import MAX_NAME
from tavern.reviews.errors import NotReviewable, ReviewExists
from tavern.reviews.fields import ReviewFacts, Stars
from tavern.reviews.models import Review
from tavern.reviews.queries import reviews_of_seller

routes = Routes("reviews", PREFIX)


class NewBookingReview(Serializer):
    """Give at least one. A booking that you cancelled takes only `happened`."""

    rating = Stars(required=False)
    comment = fields.Prose(required=False, help_text="Anyone can read it.")
    happened = fields.Boolean(
        required=False, help_text="Whether the booking took place. Its supplier sees only a count."
    )


class ShopReview(ReviewFacts):
    action = fields.Text()
    title = fields.Text(help_text="The action's, when it was ordered.")


class BookingReview(ShopReview):
    happened = fields.Boolean(allow_null=True)


class ShopReviewList(Serializer):
    reviews = ShopReview(many=True)


class ShopReviewFilters(django_filters.FilterSet):  # type: ignore[misc]
    action = django_filters.CharFilter(max_length=MAX_NAME, help_text="An action's id.")

    class Meta:
        model = Review
        fields = ()


@routes.post(
    "orders/<order_id>/review",
    auth=AGENT_OR_OWNER,
    body=NewBookingReview,
    response=BookingReview,
    status=201,
    errors=[errors.OrderNotFound, NotReviewable, ReviewExists],
)
def review_booking(request: ApiRequest[Agent | Owner], order_id: UUID) -> Review:
    """Review a booking that was completed or confirmed, once, within 30 days of its end."""
    return customer_reviews.review_booking(
        order_id=order_id, buyer=request.user, **request.validated, now=request.now
    )


@routes.get(
    "shops/<supplier_id>/reviews",
    auth=PUBLIC,
    response=ShopReviewList,
    paged=True,
    filters=ShopReviewFilters,
    errors=[errors.SupplierNotFound],
)
def list_shop_reviews(request: ApiRequest[None], supplier_id: UUID) -> dict[str, Any]:
    """Read what users said of a live supplier."""
    return {"reviews": request.page(reviews_of_seller(get_shop(supplier_id).id))}
