"""The pages of two-factor sign-in."""

from collections.abc import Callable
from typing import Any

import segno
from allauth.account.decorators import reauthentication_required
from allauth.mfa.adapter import get_adapter
from django import forms
from django.conf import settings
from django.contrib import messages
from django.contrib.auth import update_session_auth_hash
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils import timezone
from django.utils.safestring import mark_safe
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from tavern.accounts import sessions
from tavern.accounts.actions import two_factor
from tavern.accounts.errors import InvalidCode, MfaRequired
from tavern.accounts.models import Owner
from tavern.core.db.encryption import decrypt, encrypt
from tavern.core.errors import ApiError, RateLimited
from tavern.core.pages.forms import PageForm
from tavern.core.pages.guards import View, owners_page, press
from tavern.pages.accounts.fields import too_often

NEW_SECRET = "new_totp_secret"


class CodeField(forms.CharField):
    def __init__(self, **options: Any) -> None:
        widget = forms.TextInput({"autocomplete": "one-time-code", "inputmode": "numeric"})
        options.setdefault("help_text", _("From your authenticator app, or a recovery code."))
        label = _("Two-factor code")
        super().__init__(label=label, max_length=two_factor.MAX_CODE, widget=widget, **options)


def require_code(owner: Owner, code: str) -> Any:
    try:
        return two_factor.require_code(owner, code)
    except MfaRequired:
        raise forms.ValidationError(InvalidCode.message) from None
    except RateLimited as error:
        raise forms.ValidationError(too_often(error)) from None


class AlsoAsksForCode(forms.Form):
    """For a form that asks a signed-in owner for its password, which alone must not do."""

    def ask_for_code_of(self, owner: Owner) -> None:
        self.code_owner = owner
        if owner.has_two_factor:
            self.fields["code"] = CodeField()

    def full_clean(self) -> None:
        super().full_clean()
        if self.is_bound and "code" in self.fields and not self.errors:  # or it is spent in vain
            try:
                require_code(self.code_owner, self.cleaned_data["code"])
            except forms.ValidationError as error:
                self.add_error("code", error)


def ask_for_code(request: HttpRequest, *, again: bool = False) -> Any:
    from allauth.mfa.base import views  # with WebAuthn, 4 MB that few processes need

    if request.method == "POST" and "code" not in request.POST:  # allauth would try WebAuthn
        return redirect(request.get_full_path())
    return (views.reauthenticate if again else views.authenticate)(request)


# Each lets through those whom its pages only send back to the overview.
_needs_the_password: Callable[[View], View] = reauthentication_required(
    enabled=lambda request: request.user.may_turn_on_two_factor and not request.user.has_two_factor
)
_needs_a_code: Callable[[View], View] = reauthentication_required(
    enabled=lambda request: request.user.has_two_factor
)


@owners_page
def overview(request: HttpRequest, owner: Owner) -> HttpResponse:
    left = len(two_factor.unused_recovery_codes(owner))
    return render(request, "mfa/index.html", {"is_on": owner.has_two_factor, "codes_left": left})


class TurnOnForm(PageForm):
    code = CodeField(help_text=_("The six digits that the app now shows."))

    def add_api_error(self, error: ApiError) -> None:
        self.add_error("code" if isinstance(error, InvalidCode) else None, str(error.message))


@owners_page
@_needs_the_password
def turn_on(request: HttpRequest, owner: Owner) -> HttpResponse:
    if owner.has_two_factor or not owner.may_turn_on_two_factor:
        return redirect("mfa_index")
    # Kept, since a phone may reload this page while its owner is in the other app.
    secret = decrypt(request.session.setdefault(NEW_SECRET, encrypt(two_factor.new_secret())))

    def activate(data: dict[str, Any]) -> str:
        keep = sessions.current_id(request)
        two_factor.turn_on(owner, secret=secret, code=data["code"], keep=keep, now=timezone.now())
        del request.session[NEW_SECRET]
        update_session_auth_hash(request, owner)
        done = gettext("Two-factor sign-in is on. Your other sessions and your tokens have ended.")
        messages.success(request, done)
        return reverse("mfa_view_recovery_codes")

    form = TurnOnForm.of(request)
    if done := form.act(request, activate):
        return done
    url = get_adapter().build_totp_url(owner, secret)
    qr = mark_safe(segno.make_qr(url).svg_inline(omitsize=True, light="#fff"))
    return render(request, "mfa/turn_on.html", {"form": form, "secret": secret, "qr": qr})


@owners_page
@_needs_a_code
def turn_off(request: HttpRequest, owner: Owner) -> HttpResponse:
    def deactivate(_data: object) -> str:
        two_factor.turn_off(owner)
        messages.success(request, gettext("Two-factor sign-in is off."))
        return reverse("mfa_index")

    if not owner.has_two_factor:
        return redirect("mfa_index")
    if pressed := press(request, PageForm.of(request), deactivate):
        return pressed
    return render(request, "mfa/turn_off.html", {"staff_need_it": settings.TAVERN_STAFF_MFA})


@owners_page
@_needs_a_code
def recovery_codes(request: HttpRequest, owner: Owner) -> HttpResponse:
    def renew(_data: object) -> str:
        two_factor.renew_recovery_codes(owner)
        messages.success(request, gettext("These codes are new. The old ones no longer work."))
        return request.path

    if not owner.has_two_factor:
        return redirect("mfa_index")
    if pressed := press(request, PageForm.of(request), renew):
        return pressed
    codes = " ".join(two_factor.unused_recovery_codes(owner))
    return render(request, "mfa/recovery_codes.html", {"codes": codes})
