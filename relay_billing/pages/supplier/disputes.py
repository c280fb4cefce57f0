"""Disputing a fee, and following the dispute to its ruling."""

from datetime import timedelta
from typing import Any
from uuid import UUID

import django_filters
from django import forms
from django.conf import settings
from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpResponse, HttpResponseRedirect
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext_lazy as _

from relay_billing.actions.disputes import add_statement, open_dispute
from relay_billing.models import Dispute
from relay_billing.models.orders import UNLISTED_FIELDS
from relay_billing.pages.supplier.base import SupplierPage, supplier_page
from relay_billing.pages.supplier.orders import OrderSearch
from relay_billing.pages.supplier.timeline import moments_of
from relay_billing.queries.back_office import dispute_summary
from relay_billing.queries.orders import disputable_orders, get_order, orders_of_supplier
from relay_billing.rules.roles import Permission
from relay_billing.vocabulary import DisputeStatus
from tavern.core.pages.forms import PageForm
from tavern.core.pages.lists import browse
from tavern.core.pages.order_numbers import numbered
from tavern.core.text import MAX_PROSE

PER_PAGE = 8
URGENT = timedelta(hours=12)


class DisputeForm(PageForm):
    reason = forms.CharField(
        label=_("Why should this fee not be charged?"),
        max_length=MAX_PROSE,
        widget=forms.Textarea({"rows": 5}),
        help_text=_("For example, the user never came, or ordered twice. The user can read this."),
    )


class StatementForm(PageForm):
    body = forms.CharField(
        label=_("Add to your side"),
        max_length=MAX_PROSE,
        widget=forms.Textarea({"rows": 3}),
        help_text=_("Only staff can read it. It cannot be changed afterwards."),
    )


class DisputeFilter(django_filters.FilterSet):  # type: ignore[misc]
    status = django_filters.ChoiceFilter(
        label=_("Status"), choices=DisputeStatus.choices, empty_label=_("All")
    )
    order = django_filters.CharFilter(label=_("Order number"), method="of_order")

    def of_order(self, rows: QuerySet[Dispute], _name: str, number: str) -> QuerySet[Dispute]:
        return rows.filter(numbered("order__id", number))


@supplier_page(Permission.READ_DISPUTES)
def disputes(page: SupplierPage) -> HttpResponse:
    request, supplier = page.request, page.supplier
    orders = (
        disputable_orders(supplier, page.now).defer(*UNLISTED_FIELDS).order_by("dispute_by", "id")
    )
    filed = supplier.disputes.select_related("order").order_by("-created_at", "id")
    filed = filed.defer(*(f"order__{name}" for name in UNLISTED_FIELDS))
    return page.show(
        "disputes",
        hours=f"{settings.RELAY_DISPUTE_WINDOW.total_seconds() / 3600:g}",
        soon=page.now + URGENT,
        summary=dispute_summary(supplier),
        disputable_count=orders.count(),
        disputable=browse(request, OrderSearch, orders, per_page=PER_PAGE, prefix="orders"),
        filed=browse(request, DisputeFilter, filed, per_page=PER_PAGE),
    )


@supplier_page(Permission.DISPUTE)
def new_dispute(page: SupplierPage, order_id: UUID) -> HttpResponse:
    order = get_order(order_id, orders_of_supplier(page.supplier))
    if earlier := Dispute.objects.filter(order=order).first():
        if page.request.method == "POST":
            messages.info(page.request, _("This order has been disputed already."))
        return HttpResponseRedirect(page.url("dispute", earlier.id))
    form = DisputeForm.of(page.request)

    def file(data: dict[str, Any]) -> str:
        filed = open_dispute(
            supplier=page.supplier, order_id=order.id, by=page.person, now=page.now, **data
        )
        messages.success(page.request, _("Your dispute is filed."))
        return page.url("dispute", filed.id)

    return form.act(page.request, file) or page.show(
        "new_dispute",
        form=form,
        order=order,
        can_dispute=disputable_orders(page.supplier, page.now).filter(id=order.id).exists(),
    )


@supplier_page(Permission.DISPUTE)
def dispute(page: SupplierPage, dispute_id: UUID) -> HttpResponse:
    found = get_object_or_404(page.supplier.disputes.select_related("order"), id=dispute_id)
    form = StatementForm.of(page.request)

    def state(data: dict[str, Any]) -> str:
        add_statement(
            order_id=found.order_id, author=page.supplier, by=page.person, now=page.now, **data
        )
        messages.success(page.request, _("Your statement is added."))
        return page.url("dispute", found.id)

    return form.act(page.request, state) or page.show(
        "dispute",
        dispute=found,
        order=found.order,
        form=form,
        moments=moments_of(page, found.order),
    )
