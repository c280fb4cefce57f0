"""Addresses and passwords, as every form that asks for one takes them."""

from typing import Any

from django import forms
from django.http import HttpRequest
from django.utils.translation import gettext, ngettext
from django.utils.translation import gettext_lazy as _

from tavern.accounts import rules
from tavern.accounts.actions import owners
from tavern.accounts.errors import InvalidCredentials
from tavern.accounts.models import Owner
from tavern.core.errors import RateLimited
from tavern.core.pages.fields import EmailField

EMAIL_TAKEN = _("This email has an account already. Sign in, or reset its password.")


class LoginEmailField(EmailField):
    """Checked in the form that is stored, as lower case can be longer."""

    def to_python(self, value: Any) -> str:
        return rules.normal_email(super().to_python(value))


class PasswordField(forms.CharField):
    def __init__(self, *, autocomplete: str = "current-password", **options: Any) -> None:
        widget = forms.PasswordInput({"autocomplete": autocomplete})
        options.setdefault("label", _("Password"))
        super().__init__(max_length=rules.MAX_PASSWORD, strip=False, widget=widget, **options)


def new_password_field(label: object, **options: Any) -> PasswordField:
    """Call it for each form, as the help is in the language of the moment."""
    advice = rules.PasswordRule().get_help_text()
    return PasswordField(label=label, autocomplete="new-password", help_text=advice, **options)


def too_often(error: RateLimited) -> str:
    minutes = -(-int(error.headers["Retry-After"]) // 60)
    return ngettext(
        "Too many attempts. Try again in %(minutes)s minute.",
        "Too many attempts. Try again in %(minutes)s minutes.",
        minutes,
    ) % {"minutes": minutes}


def check_password(request: HttpRequest, email: str, password: str, *, wrong: str = "") -> Owner:
    """Guesses on every page draw on the same allowance as the API's."""
    try:
        return owners.check_password(
            email=email, password=password, address=request.META["REMOTE_ADDR"]
        )
    except InvalidCredentials as error:
        raise forms.ValidationError(wrong or error.message) from None
    except RateLimited as error:
        raise forms.ValidationError(too_often(error)) from None


def require_password(request: HttpRequest, owner: Owner, password: str) -> None:
    check_password(request, owner.email, password, wrong=gettext("This is not your password."))
