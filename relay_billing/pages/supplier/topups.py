"""Topping up: by QR code, or by a transfer that staff credit."""

from typing import Any
from uuid import UUID

import django_filters
import segno
from django import forms
from django.http import HttpResponse
from django.utils.safestring import mark_safe
from django.utils.translation import gettext_lazy as _

from relay_billing.actions.requests import report_transfer
from relay_billing.actions.topups import start_topup
from relay_billing.models import Payee
from relay_billing.models.requests import RequestKind
from relay_billing.models.topups import Channel, TopUpStatus
from relay_billing.pages.fields import YuanField
from relay_billing.pages.supplier.balance import alert_context
from relay_billing.pages.supplier.base import SupplierPage, supplier_page
from relay_billing.pages.supplier.requests import TransferForm, send
from relay_billing.queries.funds import coverage_of, unpaid_onboarding_cents
from relay_billing.queries.requests import waiting_requests
from relay_billing.queries.topups import get_topup, open_channels
from relay_billing.rules.roles import Permission
from tavern.core.pages.forms import PageForm
from tavern.core.pages.lists import browse


class TopUpForm(PageForm):
    field_for = {"amount_cents": "amount"}

    amount = YuanField(label=_("Amount to add"), min_cents=1)
    channel = forms.ChoiceField(label=_("Pay with"), widget=forms.RadioSelect)

    def __init__(self, *posted: Any, channels: list[str], **options: Any) -> None:
        super().__init__(*posted, **options)
        self.initial["channel"] = next(iter(channels), "")
        self.fields["channel"].choices = [(each, Channel(each).label) for each in channels]  # type: ignore[attr-defined]


class TopUpFilter(django_filters.FilterSet):  # type: ignore[misc]
    status = django_filters.ChoiceFilter(
        label=_("Status"), choices=TopUpStatus.choices, empty_label=_("All")
    )


@supplier_page(Permission.TOP_UP)
def new_topup(page: SupplierPage) -> HttpResponse:
    request, supplier, channels = page.request, page.supplier, open_channels()
    form = TopUpForm.of(request, channels=channels)
    transfer = TransferForm.of(request, name="transfer")

    def start(data: dict[str, Any]) -> str:
        started = start_topup(
            supplier=supplier, amount_cents=data["amount"], channel=data["channel"], now=page.now
        )
        return page.url("topup", started.id)

    if done := form.act(request, start) or send(page, transfer, report_transfer):
        return done
    return page.show(
        "new_topup",
        form=form,
        transfer=transfer,
        payee=Payee.current(),
        reported=waiting_requests(supplier.id)
        .filter(kind=RequestKind.TRANSFER)
        .order_by("created_at"),
        channels=channels,
        found=browse(request, TopUpFilter, supplier.topups.order_by("-created_at"), per_page=10),
        unpaid_cents=unpaid_onboarding_cents(supplier),
        **alert_context(supplier, coverage_of(supplier, page.now)),
    )


@supplier_page(Permission.TOP_UP)
def topup(page: SupplierPage, topup_id: UUID) -> HttpResponse:
    found = get_topup(page.supplier, topup_id)
    if found.status == TopUpStatus.PAID:
        page.supplier.account.refresh_from_db()  # it may have been read just before the payment
    is_open = found.status == TopUpStatus.PENDING and page.now < found.expires_at
    code = _qr_code(found.code_url) if is_open and found.code_url and not found.concern else ""
    # Alipay's code is a web address that opens its app. WeChat Pay's works only when scanned.
    is_link = found.channel == Channel.ALIPAY and found.code_url.startswith("https://")
    return page.show("topup", topup=found, code=code, is_link=is_link)


def _qr_code(url: str) -> str:
    """Dark on white in either colour scheme, as scanners expect. The URL is only drawn."""
    return mark_safe(segno.make_qr(url).svg_inline(omitsize=True, light="#fff"))
