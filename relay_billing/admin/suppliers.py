from datetime import datetime
from typing import Any

from django.contrib import admin
from django.db.models import Q, QuerySet
from django.http import HttpRequest
from django.utils import timezone
from django.utils.html import format_html, format_html_join
from django.utils.text import capfirst
from django.utils.translation import gettext_lazy as _

from ledger.admin import rows_url
from ledger.models import Entry
from relay_billing.admin import discount_forms, money_forms, review_forms
from relay_billing.admin.base import SupplierMarketAdmin, minute, money
from relay_billing.admin.log import deed_in_words, discount_in_words
from relay_billing.models import (
    Action,
    Adjustment,
    Dispute,
    Manifest,
    Order,
    Pricing,
    Quality,
    Supplier,
)
from relay_billing.pages.dodging import finding_in_words
from relay_billing.pages.people import activity_of, as_moment
from relay_billing.pages.supplier.acceptance import GUIDES
from relay_billing.queries.dodging import evidence_of
from relay_billing.queries.funds import funds_of
from relay_billing.queries.manifests import findings_of, manifest_in_force
from relay_billing.queries.members import members_of
from relay_billing.rules.dodging import Sign, Tally
from relay_billing.rules.money import percent, with_sign
from relay_billing.templatetags import shops
from relay_billing.terms_in_words import terms_in_words
from relay_billing.vocabulary import SupplierStatus
from relay_billing.wire.probes import Finding
from tavern.core.admin.display import Tone, badge
from tavern.core.admin.queues import Queue
from tavern.core.phrases import reworded

DEEDS_SHOWN = 20
EVIDENCE_SHOWN = 30
TONES: dict[str, Tone] = {
    SupplierStatus.PENDING_REVIEW: "busy",
    SupplierStatus.LIVE: "good",
    SupplierStatus.SUSPENDED: "bad",
}


@admin.register(Supplier)
class SupplierAdmin(SupplierMarketAdmin):
    icon = "storefront"
    staff_forms = [
        review_forms.Approve,
        review_forms.Reject,
        review_forms.Resume,
        review_forms.ClearReview,
        money_forms.CreditPayment,
        money_forms.ClawBack,
        money_forms.PayOut,
        discount_forms.GiveFirstYearDiscount,
        discount_forms.GiveDiscount,
        discount_forms.EndDiscount,
        review_forms.Suspend,
    ]
    queues = [
        Queue(
            "submitted",
            _("Suppliers to approve"),
            Q(status=SupplierStatus.PENDING_REVIEW),
            since="status_changed_at",
            permission=review_forms.Approve.permission,
        ),
        Queue(
            "flagged",
            _("Suppliers under review"),
            Q(quality__under_review_since__isnull=False),
            since="quality__under_review_since",
            permission=review_forms.ClearReview.permission,
        ),
    ]
    story_template = "admin/relay_billing/supplier_story.html"
    list_display = ["name", "state", "kind", "balance", "created_at"]
    list_filter = ["status", "kind", "channel", "tier"]
    search_fields = ["name", "contact_email", "owner__email", "^id"]
    ordering = ["-created_at", "-id"]
    readonly_fields = ["state", "why", "records"]
    labels = SupplierMarketAdmin.labels | {"endpoint_url": _("Endpoint address")}

    balance = money("account__balance", _("balance"))

    def get_queryset(self, request: HttpRequest) -> QuerySet[Supplier]:
        return Supplier.objects.select_related("account", "quality")

    def get_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        why = ["why"] if obj and obj.status_reason else []
        who = ["id", "owner", "contact_email", "kind", "channel", "tier", "endpoint_url"]
        paused = ["paused"] if obj and obj.paused else []
        return ["state", *why, *paused, *who, "records"]

    @admin.display(description=_("reason"))
    def why(self, supplier: Supplier) -> str:
        return reworded(supplier.status_reason)

    def story(self, row: Supplier) -> dict[str, Any]:
        manifest = manifest_in_force(row)
        check = row.acceptance_checks.order_by("id").last()
        deeds = row.staffaction_set.select_related("by").order_by("-id")[:DEEDS_SHOWN]
        return {
            "warning": review_forms.unpaid_onboarding(row),
            "shop": _shop(row),
            "tables": [(_("Funds"), _funds(row)), (_("Quality"), _quality(row.quality))],
            "quality": row.quality,
            "suspects_orders": rows_url(Order, supplier=row.id, user=row.quality.suspect_id),
            "dodging": _dodging(row.quality),
            "all_orders": rows_url(Order, supplier=row.id),
            "manifest": manifest,
            "offered": [(each, terms_in_words(each)) for each in manifest.actions]
            if manifest
            else [],
            "check": check,
            "findings": [_titled(each) for each in findings_of(check)] if check else [],
            "members": members_of(row).order_by("created_at"),
            "activity": [as_moment(each) for each in activity_of(row)[:DEEDS_SHOWN]],
            "deeds": [(deed_in_words(each), each) for each in deeds],
        }

    @admin.display(description=_("status"), ordering="status")
    def state(self, supplier: Supplier) -> str:
        status = badge(supplier.get_status_display(), TONES.get(supplier.status, "plain"))
        if supplier.quality.has_many_disputes:
            status = format_html("{} {}", status, badge(_("many disputes"), "bad"))
        if supplier.quality.suspect_figures:
            status = format_html("{} {}", status, badge(_("one user's orders"), "bad"))
        if supplier.quality.dodging_findings:
            status = format_html("{} {}", status, badge(_("may be dodging fees"), "bad"))
        return status

    @admin.display(description=_("records"))
    def records(self, supplier: Supplier) -> str:
        links = [
            (rows_url(model, supplier=supplier.id), model._meta.verbose_name_plural)
            for model in (Order, Dispute, Manifest, Action, Adjustment)
        ]
        links.append((rows_url(Entry, account=supplier.id), _("entries")))
        return format_html_join(
            " · ", '<a class="text-link" href="{}">{}</a>', ((u, capfirst(n)) for u, n in links)
        )


def _titled(finding: Finding) -> tuple[Finding, str, object]:
    action, _colon, name = finding.name.rpartition(": ")
    return finding, action, GUIDES[name].title


def _shop(supplier: Supplier) -> list[tuple[Any, str]]:
    week = shops.hours_in_words(supplier.hours)
    facts = [
        (_("About the shop"), supplier.description),
        (_("City"), supplier.city),
        (_("Street address"), supplier.address),
        (_("Phone"), shops.dialled(supplier.phone)),
        (
            _("Latitude and longitude"),
            shops.degrees(supplier.location) if supplier.location else "",
        ),
        (_("Opening hours"), "\n".join(f"{days} {', '.join(times)}" for days, times in week)),
    ]
    return [(label, text) for label, text in facts if text]


def _funds(supplier: Supplier) -> list[tuple[Any, str]]:
    funds = funds_of(supplier, Pricing.current(), timezone.now())
    discount = "-"
    if supplier.discount_until and supplier.has_discount(timezone.now()):
        discount = discount_in_words(supplier.discount_rate_bp or 0, supplier.discount_until)
    rate = percent(funds.tariff.rate_bp)
    if funds.tariff.order_fee_waived:
        rate = _("%s, but the promotion waives order fees") % rate
    return [
        (_("balance"), with_sign(funds.balance_cents)),
        (_("held for open orders"), with_sign(funds.held_cents)),
        (_("available, with the overdraft"), with_sign(funds.available_cents)),
        (_("topped up in all"), with_sign(funds.topups_cents)),
        (_("onboarding fee paid"), with_sign(funds.onboarding_fee_cents)),
        (_("rate"), rate),
        (_("discount rate"), discount),
    ]


def _dodging(quality: Quality) -> list[dict[str, Any]]:
    def shown(sign: Sign, at: datetime, tally: Tally) -> dict[str, Any]:
        orders = evidence_of(quality, sign, timezone.now())
        words, latest = finding_in_words(sign, tally), list(orders[:EVIDENCE_SHOWN])
        return {"words": words, "at": at, "orders": latest, "total": orders.count()}

    return [shown(*each) for each in quality.dodging_findings]


def _quality(quality: Quality) -> list[tuple[Any, str]]:
    def share(rate: float | None) -> str:
        return "-" if rate is None else f"{rate:.1%}"

    p95, measured_at, tally = quality.first_answer_p95_ms, quality.updated_at, quality.tally
    return [
        (_("figures as of"), minute(measured_at) if measured_at else str(_("Not measured yet"))),
        (_("orders in 24 hours"), f"{quality.orders_24h:,}"),
        (_("success rate"), share(quality.success_rate)),
        (_("time-out rate"), share(quality.timeout_rate)),
        (_("first answer, p95"), "-" if p95 is None else f"{p95:,} ms"),
        (_("orders charged in 7 days"), f"{quality.charged_7d:,}"),
        (_("dispute rate in 7 days"), share(quality.dispute_rate_7d)),
        (_("users who say an uncompleted booking took place, in 30 days"), f"{tally.witnesses:,}"),
        (_("orders with a fee in 30 days"), f"{tally.fee_orders:,}"),
        (_("share that brought the fee"), share(tally.paid_rate)),
        (_("confirmed bookings in 30 days"), f"{tally.bookings:,}"),
        (_("share that expired unreported"), share(tally.unreported_rate)),
    ]
