"""Reports, and the admin's takedowns for scripts. Each takedown is harmless when repeated."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import Model
from django.utils.translation import gettext_lazy as _

from relay_billing.errors import SupplierNotFound
from tavern.accounts.credentials import AGENT_OR_OWNER, OWNER
from tavern.accounts.errors import AgentNotFound
from tavern.accounts.models import Agent, Owner
from tavern.api.demands import DemandState
from tavern.api.listings import Created, ListingState
from tavern.core import staff
from tavern.core.api import fields
from tavern.core.api.auth import IsStaff
from tavern.core.api.fields import CamelCaseSerializer
from tavern.core.api.requests import ApiRequest
from tavern.core.api.routes import Routes
from tavern.core.errors import ApiError, Forbidden, RateLimited
from tavern.core.staff import Readers
from tavern.demands.actions import take_down_demands
from tavern.demands.errors import DemandNotFound
from tavern.demands.models import Demand
from tavern.marketplace.actions.takedowns import restore_listings, take_down_listings
from tavern.marketplace.errors import ListingNotFound
from tavern.marketplace.models import Listing
from tavern.moderation.actions import file_report
from tavern.moderation.errors import AlreadyTakenDown, TooManyReports
from tavern.moderation.models import Report, SubjectKind
from tavern.reviews.actions import set_reviews_hidden
from tavern.reviews.errors import ReviewNotFound
from tavern.reviews.models import Review

routes = Routes("moderation")
for_staff = routes.under("admin/", auth=OWNER, permission_classes=[IsStaff], errors=[Forbidden])

TAKE_DOWN, RESTORE = _("Take down"), _("Restore")
# The permission that the admin asks for, and the error for a missing row.
GUARDS: dict[type[Model], tuple[str, type[ApiError]]] = {
    Listing: ("marketplace.take_down_listing", ListingNotFound),
    Demand: ("demands.take_down_demand", DemandNotFound),
    Review: ("reviews.hide_review", ReviewNotFound),
}


class NewReport(CamelCaseSerializer):
    kind = fields.Choice(SubjectKind.values)
    id = fields.Id()
    reason = fields.Prose(allow_blank=False, help_text=Readers.STAFF.value)


class TakedownReason(CamelCaseSerializer):
    reason = fields.Prose(allow_blank=False, help_text=Readers.AUTHOR.value)


class ReviewState(CamelCaseSerializer):
    id = fields.Id()
    hidden = fields.Boolean(source="is_hidden")


@routes.post(
    "reports",
    auth=AGENT_OR_OWNER,
    body=NewReport,
    response=Created,
    status=201,
    errors=[
        *(ListingNotFound, DemandNotFound, AgentNotFound, SupplierNotFound, ReviewNotFound),
        *(AlreadyTakenDown, TooManyReports, RateLimited),
    ],
)
def create_report(request: ApiRequest[Agent | Owner]) -> Report:
    """Ask staff to look at something. Until they have, a repeat only replaces your reason."""
    subject_id = request.validated.pop("id")
    return file_report(subject_id=subject_id, by=request.user, **request.validated, now=request.now)


@for_staff.post(
    "listings/<listing_id>/takedown",
    body=TakedownReason,
    response=ListingState,
    errors=[ListingNotFound],
)
def take_down_listing(request: ApiRequest[Owner], listing_id: UUID) -> Any:
    """Delist a listing, so that only staff can put it back."""
    return _act(request, Listing, listing_id, TAKE_DOWN, take_down_listings)


@for_staff.post(
    "listings/<listing_id>/restore",
    body=TakedownReason,
    response=ListingState,
    errors=[ListingNotFound],
)
def restore_listing(request: ApiRequest[Owner], listing_id: UUID) -> Any:
    """Give a listing its owner's own status again. A blocked owner's waits for the unblocking."""
    return _act(request, Listing, listing_id, RESTORE, restore_listings)


@for_staff.post(
    "demands/<demand_id>/takedown",
    body=TakedownReason,
    response=DemandState,
    errors=[DemandNotFound],
)
def take_down_demand(request: ApiRequest[Owner], demand_id: UUID) -> Any:
    """Hide a demand for good. An open one is cancelled, and its budget goes back."""
    return _act(request, Demand, demand_id, TAKE_DOWN, take_down_demands)


@for_staff.post(
    "reviews/<review_id>/takedown",
    body=TakedownReason,
    response=ReviewState,
    errors=[ReviewNotFound],
)
def take_down_review(request: ApiRequest[Owner], review_id: UUID) -> Any:
    """Hide a review with its reply, and correct the ratings."""
    return _act(request, Review, review_id, TAKE_DOWN, partial(set_reviews_hidden, hidden=True))


@for_staff.post(
    "reviews/<review_id>/restore",
    body=TakedownReason,
    response=ReviewState,
    errors=[ReviewNotFound],
)
def restore_review(request: ApiRequest[Owner], review_id: UUID) -> Any:
    """Show a hidden review again."""
    return _act(request, Review, review_id, RESTORE, partial(set_reviews_hidden, hidden=False))


@transaction.atomic
def _act(
    request: ApiRequest[Owner],
    model: type[Model],
    row_id: UUID,
    deed: object,
    action: Callable[..., Sequence[Model]],
) -> Model:
    permission, missing = GUARDS[model]
    if not request.user.has_perm(permission):
        raise Forbidden(f"This needs the staff permission {permission}.")
    rows, reason = model._default_manager.filter(pk=row_id), request.validated["reason"]
    for changed in action(rows, reason=reason, now=request.now):
        staff.log(request.user, changed, deed, reason)
    if row := rows.first():
        return row
    raise missing
