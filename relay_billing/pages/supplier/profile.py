"""A supplier's settings, its keys, and closing it."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from relay_billing.actions import suppliers as actions
from relay_billing.actions.acceptance import doubt_about_endpoint
from relay_billing.models import Supplier
from relay_billing.pages.fields import YuanField
from relay_billing.pages.supplier.asking import AskingForm
from relay_billing.pages.supplier.base import SupplierPage, supplier_page, tell_of_withdrawal
from relay_billing.pages.supplier.blocking import BlockForm, answer_blocking
from relay_billing.pages.supplier.bot import BotSettings
from relay_billing.queries.back_office import orders_in_flight
from relay_billing.queries.finance import payable_cents
from relay_billing.queries.funds import coverage_of
from relay_billing.queries.user_limits import held_limit_in_force
from relay_billing.rules.roles import Permission
from relay_billing.vocabulary import Tier
from tavern.core.pages.fields import EmailField, EndpointField
from tavern.core.pages.forms import PageForm
from tavern.core.pages.lists import browse_plain
from tavern.core.pages.new_keys import RotationForm, keep_new_keys, new_keys
from tavern.core.text import MAX_NAME


class ContactForm(AskingForm):
    name = forms.CharField(
        label=_("Business name"),
        max_length=MAX_NAME,
        help_text=_("Users and their agents see it in search."),
    )
    contact_email = EmailField(
        label=_("Contact email"), help_text=_("Balance alerts and notices of suspension go here.")
    )


class ProfileForm(ContactForm):
    tier = forms.ChoiceField(
        label=_("Integration tier"),
        choices=Tier,
        widget=forms.RadioSelect,
        help_text=_("L1 is enough if your server gives each order’s result at once."),
    )
    endpoint_url = EndpointField(
        label=_("Endpoint address"),
        help_text=_("The address on your own server that the platform sends orders to."),
    )


class LimitForm(PageForm):
    max_held_per_user_cents = YuanField(
        label=_("Most in fees for one user’s open orders"),
        help_text=_("This is your fee, not the deal price. Empty means no limit."),
        required=False,
    )


class AlertLineForm(PageForm):
    min_alert_line_cents = YuanField(
        label=_("Warn me when my balance is under"),
        help_text=_("Empty means the platform’s line."),
        required=False,
    )


class RotateForm(RotationForm):
    sure = forms.BooleanField(label=_("I understand that my server will need the new keys"))


class CloseForm(PageForm):
    sure = forms.BooleanField(label=_("I understand that closing cannot be undone"))


def reveal(request: HttpRequest, keyed: actions.KeyedSupplier) -> str:
    keep_new_keys(request, api_key=keyed.api_key, signing_secret=keyed.signing_secret)
    return reverse("supplier:keys", args=[keyed.supplier.id])


@supplier_page(Permission.ROTATE_KEYS)
def keys(page: SupplierPage) -> HttpResponse:
    return page.show("keys", secrets=new_keys(page.request, page.supplier.key_hash))


@supplier_page(Permission.MANAGE)
def settings(page: SupplierPage) -> HttpResponse:
    request, supplier = page.request, page.supplier
    saved = Supplier.objects.filter(id=supplier.id).values
    profile_form = ContactForm if supplier.has_desk else ProfileForm
    profile = profile_form.of(request, editing=lambda: saved().get())
    limit = LimitForm.of(request, name="limit", editing=lambda: saved().get())
    alert_line = AlertLineForm.of(request, name="alert_line", editing=lambda: saved().get())
    bot = BotSettings(page)
    blocking = BlockForm.of(request, name="block")
    rotation = RotateForm.of(request, name="rotate")
    closing = CloseForm.of(request, name="close")
    page.require(Permission.ROTATE_KEYS, rotation)
    page.require(Permission.CLOSE, closing)

    def update(data: dict[str, Any]) -> str:
        saved = actions.update_supplier(
            supplier_id=supplier.id, by=page.person, now=page.now, **data
        )
        messages.success(request, _("The settings are saved."))
        tell_of_withdrawal(page, saved)
        return page.url("settings")

    def ping_and_update(data: dict[str, Any]) -> str:
        url = data["endpoint_url"]
        if not profile.is_confirmed(url) and (doubt := doubt_about_endpoint(supplier, url)):
            profile.add_error("endpoint_url", doubt)
            profile.ask(
                url,
                gettext(
                    "Nothing was saved: orders sent to the new address may fail, and enough "
                    "failures suspend you. Correct it, or save it anyway."
                ),
            )
        return update(data)

    def rotate(data: dict[str, Any]) -> str:
        overlap = data["overlap_seconds"]
        return reveal(
            request,
            actions.rotate_keys(supplier_id=supplier.id, overlap_seconds=overlap, by=page.person),
        )

    def close(_data: dict[str, Any]) -> str:
        actions.close_supplier(supplier_id=supplier.id, by=page.person, now=page.now)
        return page.url("home")

    return (
        profile.act(request, update if supplier.has_desk else ping_and_update)
        or limit.act(request, update)
        or alert_line.act(request, update)
        or bot.answer()
        or answer_blocking(page, blocking)
        or rotation.act(request, rotate)
        or closing.act(request, close)
        or page.show(
            "settings",
            profile=profile,
            limit=limit,
            limit_in_force_cents=held_limit_in_force(supplier, page.now),
            alert_line=alert_line,
            coverage=coverage_of(supplier, page.now),
            bot=bot,
            blocking=blocking,
            blocked=browse_plain(request, supplier.blocked_users.order_by("-id"), per_page=10),
            rotation=rotation,
            shows_keys=not supplier.has_desk or "keys" in request.GET or rotation.is_bound,
            closing=closing,
            in_flight=orders_in_flight(supplier).count(),
            payable_cents=payable_cents(supplier),
            debt_cents=max(0, -(supplier.account.balance or 0)),
        )
    )
