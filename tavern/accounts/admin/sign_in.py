"""Who gets into the admin."""

from typing import Any

from allauth.account.utils import get_next_redirect_url, perform_login
from allauth.core.exceptions import ImmediateHttpResponse
from django.contrib import admin
from django.contrib.auth import logout
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.translation import gettext as _
from unfold.forms import AuthenticationForm

from tavern.accounts.actions.owners import check_password
from tavern.accounts.errors import InvalidCredentials
from tavern.accounts.models import Owner
from tavern.core.errors import RateLimited


class SignInForm(AuthenticationForm):  # type: ignore[misc]
    """The admin's login. Its failures and the API's draw on one allowance."""

    def clean(self) -> Any:
        if self.errors:
            return self.cleaned_data
        try:
            owner = check_password(
                email=self.cleaned_data["username"],
                password=self.cleaned_data["password"],
                address=self.request.META["REMOTE_ADDR"],
            )
        except InvalidCredentials:
            raise self.get_invalid_login_error() from None
        except RateLimited as error:
            raise ValidationError(
                _("Too many failed attempts. Try again in %(seconds)s seconds."),
                code="rate_limited",
                params={"seconds": error.headers["Retry-After"]},
            ) from None
        self.confirm_login_allowed(owner)
        if owner.has_two_factor:
            raise ImmediateHttpResponse(_ask_for_code(self.request, owner))
        self.user_cache = owner
        return self.cleaned_data


def _ask_for_code(request: HttpRequest, owner: Owner) -> Any:
    logout(request)  # whoever was signed in would be sent past the question
    wanted = get_next_redirect_url(request) or reverse("admin:index")
    return perform_login(request, owner, redirect_url=wanted)


def _has_permission(request: HttpRequest) -> bool:
    return isinstance(request.user, Owner) and request.user.has_staff_powers


def _login(request: HttpRequest, extra_context: Any = None) -> HttpResponse:
    if isinstance(request.user, Owner) and request.user.must_turn_on_two_factor:
        return redirect("mfa_index")  # which says why
    return _stock_login(request, extra_context)


def _change_password(request: HttpRequest, extra_context: Any = None) -> HttpResponse:
    """Django's own page would ask for no code, and count no guesses."""
    return redirect("account_change_password")


_stock_login = admin.site.login
admin.site.login_form = SignInForm
admin.site.has_permission = _has_permission  # type: ignore[method-assign]
admin.site.login = _login  # type: ignore[method-assign]
admin.site.password_change = _change_password  # type: ignore[method-assign,assignment]
