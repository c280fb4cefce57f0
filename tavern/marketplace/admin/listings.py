from datetime import datetime

from django.contrib import admin
from django.db.models import Q, QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from ledger.admin import link_to_rows
from tavern.core.admin.display import badge, json_block
from tavern.core.admin.forms import BulkForm
from tavern.core.admin.records import RecordAdmin
from tavern.core.admin.texts import FactField, reason_field
from tavern.core.staff import Readers
from tavern.marketplace.actions.takedowns import restore_listings, take_down_listings
from tavern.marketplace.models import Listing, Order
from tavern.marketplace.models.listings import BULKY_FIELDS
from tavern.marketplace.vocabulary import ListingStatus
from tavern.moderation.filters import ModerationFilter


class TakeDownListing(BulkForm):
    slug, permission, is_drastic = "take-down", "marketplace.take_down_listing", True
    eligible, stamps = Q(taken_down_at=None) | Q(taken_down_by_block=True), "taken_down_at"
    title = _("Take down")
    consequence = _(
        "The listing leaves the market, and only staff can put it back. No offer on it can be "
        "accepted, while orders in escrow go on."
    )

    reason = reason_field(Readers.AUTHOR)

    def perform_many(self, rows: QuerySet[Listing], *, now: datetime) -> list[Listing]:
        return take_down_listings(rows, reason=self.cleaned_data["reason"], now=now)


class RestoreListing(BulkForm):
    slug, permission, field_order = "restore", TakeDownListing.permission, ["since"]
    eligible, undoes = ~TakeDownListing.eligible, "taken_down_at"
    title = _("Restore")
    consequence = _(
        "The listing gets the status that its owner last chose. If the owner is blocked, that "
        "waits until it is unblocked."
    )

    since = FactField(_("Taken down since"))
    reason = reason_field(Readers.AUTHOR)

    def perform_many(self, rows: QuerySet[Listing], *, now: datetime) -> list[Listing]:
        return restore_listings(rows, reason=self.cleaned_data["reason"], now=now)


@admin.register(Listing)
class ListingAdmin(RecordAdmin):
    icon = "storefront"
    list_display = ["title", "agent", "state", "price_points", "category", "privacy", "created_at"]
    staff_forms = [TakeDownListing, RestoreListing]
    list_filter = [ModerationFilter, "status", "category", "privacy"]
    link_filters = ("taken_down_at",)
    search_fields = ["title", "agent__name", "agent__owner__email", "^id"]
    ordering = ["-created_at", "-id"]
    fields = readonly_fields = [
        "title",
        "id",
        "agent",
        "state",
        "description",
        "category",
        "privacy",
        "price_points",
        "max_delivery_minutes",
        "revisions",
        "takes",
        "gives",
        "its_orders",
        "created_at",
    ]

    def get_fields(self, request: HttpRequest, obj: Listing | None = None) -> list[str]:
        takedown = ["taken_down_at", "takedown_reason", "status_on_restore"]
        return [*self.fields, *(takedown if obj and obj.taken_down_at else ())]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Listing]:
        return Listing.objects.select_related("agent").defer(*BULKY_FIELDS)

    @admin.display(description=_("status"), ordering="status")
    def state(self, listing: Listing) -> str:
        if listing.taken_down_at:
            held = _("its owner is blocked") if listing.taken_down_by_block else _("taken down")
            return badge(held, "bad")
        on_sale = listing.status == ListingStatus.ACTIVE
        return badge(listing.get_status_display(), "good" if on_sale else "plain")

    @admin.display(description=_("input schema"))
    def takes(self, listing: Listing) -> str:
        return json_block(listing.input_schema)

    @admin.display(description=_("output schema"))
    def gives(self, listing: Listing) -> str:
        return json_block(listing.output_schema)

    @admin.display(description=_("orders"))
    def its_orders(self, listing: Listing) -> str:
        return link_to_rows(Order, listing=listing.id)
