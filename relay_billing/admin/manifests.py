"""Versions of manifests, and the actions that they put on the market."""

from datetime import datetime
from typing import Any, ClassVar

from django.contrib import admin
from django.db.models import Q, QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from relay_billing.actions.manifests import decide_manifest, set_delisted
from relay_billing.admin.base import SupplierMarketAdmin
from relay_billing.models import Action, Manifest
from relay_billing.queries.manifests import manifest_in_force
from relay_billing.rules.states import ADMITTED
from relay_billing.terms_in_words import differences, terms_in_words
from relay_billing.vocabulary import ManifestStatus, SupplierStatus
from tavern.accounts.models import Owner
from tavern.core.admin.display import Tone, badge
from tavern.core.admin.forms import StaffForm
from tavern.core.admin.queues import Queue
from tavern.core.admin.texts import FactField, reason_field
from tavern.core.staff import Readers

TONES: dict[str, Tone] = {ManifestStatus.IN_FORCE: "good", ManifestStatus.PENDING: "busy"}


class DecideManifest(StaffForm):
    """The row is one version, so a later one that staff never saw cannot be decided through it."""

    permission = "relay_billing.review_manifest"
    approves: ClassVar[bool]

    reason = reason_field(Readers.SUPPLIER)

    @staticmethod
    def applies_to(row: Manifest) -> bool:
        return row.status == ManifestStatus.PENDING and row.supplier.status in ADMITTED

    def perform(self, row: Manifest, *, by: Owner, now: datetime) -> None:
        decide_manifest(
            supplier_id=row.supplier_id,
            version=row.version,
            approve=self.approves,
            by=by,
            now=now,
            reason=self.cleaned_data["reason"],
        )


class ApproveManifest(DecideManifest):
    slug, approves = "approve", True
    title = _("Approve this version")
    consequence = _("New orders use it at once. Orders already made keep their terms.")


class RejectManifest(DecideManifest):
    slug, approves, is_drastic = "reject", False, True
    title = _("Reject this version")
    consequence = _(
        "None of its changes takes effect, not even a new price. The supplier may send another."
    )


@admin.register(Manifest)
class ManifestAdmin(SupplierMarketAdmin):
    icon = "difference"
    staff_forms = [ApproveManifest, RejectManifest]
    queues = [
        Queue(
            "pending",
            _("Manifests to review"),
            Q(status=ManifestStatus.PENDING, supplier__status__in=ADMITTED),
            permission=DecideManifest.permission,
        )
    ]
    story_template = "admin/relay_billing/manifest_story.html"
    list_display = ["name", "state", "created_at"]
    list_filter = ["status"]
    link_filters = ("supplier",)
    search_fields = ["supplier__name"]
    ordering = ["-id"]
    readonly_fields = ["state"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Manifest]:
        return Manifest.objects.select_related("supplier").defer("actions_json")

    def get_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        return ["state", "supplier", "created_at", *(["reason"] if obj and obj.reason else [])]

    def story(self, row: Manifest) -> dict[str, Any]:
        in_force = manifest_in_force(row.supplier)
        if in_force and row.status == ManifestStatus.PENDING:
            changes = differences(in_force.actions, row.actions, in_force.last_approved.actions)
            return {"manifest": row, "in_force": in_force, "differences": changes}
        return {"manifest": row, "offered": [(each, terms_in_words(each)) for each in row.actions]}

    @admin.display(description=_("manifest"))
    def name(self, manifest: Manifest) -> str:
        return f"{manifest.supplier} · {manifest}"

    @admin.display(description=_("status"), ordering="status")
    def state(self, manifest: Manifest) -> str:
        if manifest.status == ManifestStatus.PENDING and not DecideManifest.applies_to(manifest):
            return badge(_("not reviewed: the supplier has closed"))
        return badge(manifest.get_status_display(), TONES.get(manifest.status, "plain"))


class SetDelisted(StaffForm):
    permission = "relay_billing.delist_action"
    delists: ClassVar[bool]

    @classmethod
    def applies_to(cls, row: Action) -> bool:
        is_open = row.supplier.status != SupplierStatus.CLOSED
        return is_open and bool(row.delisted_reason) != cls.delists

    def perform(self, row: Action, *, by: Owner, now: datetime) -> None:
        set_delisted(
            supplier_id=row.supplier_id,
            key=row.key,
            delisted=self.delists,
            by=by,
            now=now,
            reason=self.cleaned_data["reason"],
        )


class Delist(SetDelisted):
    slug, delists, is_drastic = "delist", True, True
    title = _("Delist this action")
    consequence = _("It cannot be found or ordered until staff relist it, whatever the manifest.")

    reason = reason_field(Readers.SUPPLIER)


class Relist(SetDelisted):
    slug, delists = "relist", False
    title = _("Relist this action")
    consequence = _(
        "It can be ordered again, if it is in the manifest and the supplier is live and has credit."
    )

    cause = FactField(_("Delisted because"))
    reason = reason_field(Readers.STAFF)

    def prepare(self, row: Action) -> None:
        self.initial["cause"] = row.delisted_reason


@admin.register(Action)
class ActionAdmin(SupplierMarketAdmin):
    icon = "bolt"
    staff_forms = [Delist, Relist]
    story_template = "admin/relay_billing/action_story.html"
    list_display = ["key", "title", "supplier", "state"]
    list_filter = ["in_force"]
    link_filters = ("supplier",)
    search_fields = ["key", "folded_title", "supplier__name"]
    ordering = ["supplier__name", "key", "id"]
    readonly_fields = ["state"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Action]:
        return Action.objects.select_related("supplier").defer("folded_text")

    def get_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        return ["state", "supplier", *(["delisted_reason"] if obj and obj.delisted_reason else [])]

    def story(self, row: Action) -> dict[str, Any]:
        return {"supplier": row.supplier, "words": terms_in_words(row.terms)}

    @admin.display(description=_("title"))
    def title(self, action: Action) -> str:
        return action.terms.title

    @admin.display(description=_("status"))
    def state(self, action: Action) -> str:
        if action.delisted_reason:
            return badge(_("delisted by staff"), "bad")
        if action.in_force:
            return badge(_("in the manifest"), "good")
        return badge(_("dropped from the manifest"))
