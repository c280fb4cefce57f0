"""Reaching the staff: what a supplier can ask of them, and what came of it."""

from collections.abc import Callable
from typing import Any

import django_filters
from django import forms
from django.contrib import messages
from django.db import transaction
from django.http import HttpResponse
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from relay_billing.actions import requests as actions
from relay_billing.actions.activity import Deed, record
from relay_billing.models import Payee
from relay_billing.models.requests import RequestKind, RequestStatus
from relay_billing.pages.fields import YuanField
from relay_billing.pages.supplier.base import SupplierPage, supplier_page
from relay_billing.queries.manifests import delisted_actions
from relay_billing.queries.requests import requests_of, waiting_requests
from relay_billing.rules.roles import Permission
from relay_billing.vocabulary import SupplierStatus
from tavern.core.pages.forms import PageForm
from tavern.core.pages.guards import press
from tavern.core.pages.lists import browse
from tavern.core.text import MAX_PROSE, MAX_TITLE

FOR_MANAGERS = (RequestKind.RESUMPTION, RequestKind.RELISTING)


def _note(label: Any) -> forms.CharField:
    return forms.CharField(label=label, max_length=MAX_PROSE, widget=forms.Textarea({"rows": 3}))


class TransferForm(PageForm):
    amount_cents = YuanField(label=_("Amount transferred"), min_cents=1)
    voucher = forms.CharField(
        label=_("Payment voucher"),
        max_length=MAX_TITLE,
        help_text=_("The reference number on the bank’s receipt."),
    )
    note = forms.CharField(
        label=_("Payer’s name (optional)"),
        max_length=MAX_TITLE,
        required=False,
        help_text=_("The name on the account that paid. It helps staff find the transfer."),
    )


class ResumptionForm(PageForm):
    note = _note(_("What was wrong, and what you have mended"))


class RelistingForm(PageForm):
    key = forms.ChoiceField(label=_("Delisted action"), widget=forms.RadioSelect)
    note = _note(_("What you have changed"))

    def __init__(self, *posted: Any, titles: dict[str, str], **options: Any) -> None:
        super().__init__(*posted, **options)
        self.initial["key"] = next(iter(titles), "")
        self.fields["key"].choices = titles.items()  # type: ignore[attr-defined]
        self.fields["key"].error_messages["invalid_choice"] = _("This action is not delisted.")


class QuestionForm(PageForm):
    note = _note(_("Your question"))


class WithdrawalForm(PageForm):
    request_id = forms.UUIDField()


class RequestFilter(django_filters.FilterSet):  # type: ignore[misc]
    status = django_filters.ChoiceFilter(
        label=_("Status"), choices=RequestStatus.choices, empty_label=_("All")
    )


def send(page: SupplierPage, form: PageForm, ask: Callable[..., None]) -> HttpResponse | None:
    @transaction.atomic
    def work(data: dict[str, Any]) -> str:
        ask(supplier_id=page.supplier.id, now=page.now, **data)
        record(page.supplier, Deed.ASKED, by=page.person, now=page.now)
        messages.success(page.request, gettext("Your request has been sent to the staff."))
        return page.url("requests")

    return form.act(page.request, work)


@supplier_page(Permission.ASK_STAFF)
def requests(page: SupplierPage) -> HttpResponse:
    request, supplier = page.request, page.supplier
    titles = {action.key: action.terms.title for action in delisted_actions(supplier)}
    resumption = ResumptionForm.of(request, name="resumption")
    relisting = RelistingForm.of(request, name="relisting", titles=titles)
    question = QuestionForm.of(request, name="question")
    page.require(Permission.MANAGE, resumption, relisting)
    may_manage = page.may(Permission.MANAGE)

    @transaction.atomic
    def withdraw(data: dict[str, Any]) -> str:
        if supplier.requests.filter(id=data["request_id"], kind__in=FOR_MANAGERS).exists():
            page.require(Permission.MANAGE)
        actions.withdraw(supplier_id=supplier.id, now=page.now, **data)
        record(supplier, Deed.WITHDREW, by=page.person, now=page.now)
        messages.success(request, gettext("The request is withdrawn."))
        return page.url("requests")

    if done := (
        send(page, resumption, actions.ask_to_resume)
        or send(page, relisting, actions.ask_to_relist)
        or send(page, question, actions.ask_question)
        or press(request, WithdrawalForm.of(request, name="withdraw"), withdraw)
    ):
        return done
    waiting = set(waiting_requests(supplier.id).values_list("kind", "subject"))
    return page.show(
        "requests",
        contact=Payee.current().shown_contact,
        found=browse(request, RequestFilter, requests_of(supplier), per_page=10),
        resumption=resumption,
        relisting=relisting,
        question=question,
        barred_kinds=() if may_manage else FOR_MANAGERS,
        may_ask_to_resume=may_manage
        and supplier.status == SupplierStatus.SUSPENDED
        and (RequestKind.RESUMPTION, "") not in waiting,
        may_ask_to_relist=may_manage
        and any((RequestKind.RELISTING, key) not in waiting for key in titles),
    )
