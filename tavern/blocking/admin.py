"""The owners' pages, with the forms that reach into both markets."""

from datetime import datetime
from typing import Any

from django.contrib import admin
from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from relay_billing.vocabulary import SupplierStatus
from tavern.accounts.addresses import twins_of
from tavern.accounts.admin import people
from tavern.accounts.models import Owner
from tavern.accounts.queries import working_agents
from tavern.blocking import actions
from tavern.core.admin.forms import StaffForm
from tavern.core.admin.queues import Queue
from tavern.core.admin.texts import FactField, reason_field
from tavern.core.staff import Readers
from tavern.demands.models import Demand, DemandStatus
from tavern.marketplace.models import Listing
from tavern.marketplace.vocabulary import ListingStatus

TWINS_SHOWN = 50


class Block(StaffForm):
    slug, permission, title = "block", actions.PERMISSION, actions.BLOCK
    is_drastic = logs_itself = True
    consequence = _(
        "It is signed out, its agents stop, its listings are taken down and its suppliers are"
        " suspended. Its open demands are refunded and its bids withdrawn, which unblocking does"
        " not undo. Orders under way run to their deadlines."
    )

    reason = reason_field(Readers.OWNER)

    @staticmethod
    def applies_to(row: Owner) -> bool:
        return row.blocked_at is None

    def perform(self, row: Owner, *, by: Owner, now: datetime) -> None:
        actions.block_owner(owner_id=row.id, by=by, reason=self.cleaned_data["reason"], now=now)


class Unblock(StaffForm):
    slug, permission, title, logs_itself = "unblock", actions.PERMISSION, actions.UNBLOCK, True
    consequence = _(
        "Its sign-in, agents, listings and suppliers come back, except what was stopped for another"
        " reason. Its demands stay cancelled."
    )

    since = FactField(_("Blocked since"))
    reason = reason_field(Readers.OWNER)

    @staticmethod
    def applies_to(row: Owner) -> bool:
        return row.blocked_at is not None

    def prepare(self, row: Owner) -> None:
        self.initial["since"] = row.blocked_at

    def perform(self, row: Owner, *, by: Owner, now: datetime) -> None:
        actions.unblock_owner(owner_id=row.id, by=by, reason=self.cleaned_data["reason"], now=now)


class Readmit(StaffForm):
    slug, permission, title, logs_itself = "readmit", actions.PERMISSION, actions.READMIT, True
    consequence = _("Its password works again. Nothing else changes.")

    reason = reason_field(Readers.STAFF)

    @staticmethod
    def applies_to(row: Owner) -> bool:
        return row.is_barred

    def perform(self, row: Owner, *, by: Owner, now: datetime) -> None:
        actions.readmit_owner(owner_id=row.id, by=by, reason=self.cleaned_data["reason"])


@admin.register(Owner)
class OwnerAdmin(people.OwnerAdmin):
    staff_forms = [Block, Unblock, Readmit, *people.OwnerAdmin.staff_forms]
    story_template = "admin/accounts/owner_story.html"
    queues = [
        Queue(
            "barred",
            _("Owners who cannot sign in, but are not blocked"),
            Q(is_active=False, blocked_at=None, closed_at=None),
            permission=actions.PERMISSION,
        )
    ]

    def story(self, row: Owner) -> dict[str, Any]:
        listings = Listing.objects.filter(agent__owner=row, status=ListingStatus.ACTIVE)
        demands = Demand.objects.filter(buyer__owner=row, status=DemandStatus.OPEN)
        barred = _(
            "It cannot sign in, but its agents and suppliers can trade. Block or readmit it."
        )
        return {
            "warning": barred if row.is_barred else "",
            "at_work": [
                (_("Working agents"), working_agents(row).count()),
                (_("Active listings"), listings.count()),
                (_("Open demands"), demands.count()),
                (_("Live suppliers"), row.suppliers.filter(status=SupplierStatus.LIVE).count()),
            ],
            "twins": twins_of(row).order_by("-created_at")[:TWINS_SHOWN],
        }
