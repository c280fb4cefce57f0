"""allauth's forms, with our fields, and calling our actions."""

from typing import Any, ClassVar

from allauth.account import forms as allauth
from allauth.core import context
from django import forms
from django.conf import settings
from django.contrib.auth.hashers import make_password
from django.contrib.auth.password_validation import validate_password
from django.http import HttpRequest
from django.utils.html import format_html_join
from django.utils.http import urlsafe_base64_decode
from django.utils.translation import gettext as _

from tavern.accounts.actions import emails, passwords, registering
from tavern.accounts.errors import EmailExists
from tavern.accounts.models import Owner
from tavern.core.errors import ApiError, RateLimited
from tavern.core.pages.forms import PageForm
from tavern.core.text import MAX_NAME
from tavern.pages.accounts.fields import (
    EMAIL_TAKEN,
    LoginEmailField,
    PasswordField,
    new_password_field,
    require_password,
    too_often,
)
from tavern.pages.accounts.two_factor import AlsoAsksForCode

OLD_UID_LENGTH = 48


class PostedAs(forms.Form):
    """Keeps the names that password managers and scripts know our fields by."""

    posted_as: ClassVar[dict[str, str]] = {}

    def add_prefix(self, field_name: str) -> str:
        return self.posted_as.get(field_name, field_name)


class LimitedForm(PageForm):
    def add_api_error(self, error: ApiError) -> None:
        if isinstance(error, RateLimited):
            self.add_error(None, too_often(error))
        elif isinstance(error, EmailExists):
            self.add_error("email", EMAIL_TAKEN)
        else:
            super().add_api_error(error)


class SignInForm(PostedAs, allauth.LoginForm):  # type: ignore[misc]
    posted_as = {"login": "username"}
    password = PasswordField()

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        widget = forms.EmailInput({"autocomplete": "username"})
        self.fields["login"] = forms.CharField(label=_("Email"), widget=widget)


class SignUpForm(PostedAs, allauth.SignupForm, LimitedForm):  # type: ignore[misc]
    posted_as = {"password1": "password"}

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        name = forms.TextInput({"autocomplete": "name"})
        self.fields = {
            "display_name": forms.CharField(label=_("Your name"), max_length=MAX_NAME, widget=name),
            "email": LoginEmailField(label=_("Email")),
            "password1": new_password_field(_("Password")),
        }
        if registering.terms_to_accept():
            self.fields["accept_terms"] = _terms_field()

    def validate_unique_email(self, value: str) -> str:
        """The action sees to that, so that a form sent twice is not refused for its own account."""
        return value


def _terms_field() -> forms.BooleanField:
    texts = [
        (settings.TAVERN_TERMS_URL, _("Terms of service")),
        (settings.TAVERN_PRIVACY_URL, _("Privacy notice")),
    ]
    link = '<a href="{}" target="_blank" rel="noopener">{}</a>'
    return forms.BooleanField(
        label=_("I have read and accept:"),
        help_text=format_html_join(" · ", link, (text for text in texts if text[0])),
        error_messages={"required": _("To register, you must accept this.")},
    )


class ResetForm(allauth.ResetPasswordForm):  # type: ignore[misc]
    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self.fields["email"] = LoginEmailField(label=_("Email"))

    def clean_email(self) -> str:
        """allauth would also mail an address that an owner has only asked to change to."""
        email: str = self.cleaned_data["email"]
        try:
            passwords.RESETS_FROM_AN_ADDRESS.count(context.request.META["REMOTE_ADDR"])
        except RateLimited as error:
            raise forms.ValidationError(too_often(error)) from None
        if wait := passwords.RESETS_FOR_AN_EMAIL.hit(email):
            advice = _("If this email has an account, use the last link that was mailed to it.")
            raise forms.ValidationError([too_often(RateLimited(wait)), advice])
        owner = Owner.objects.with_email(self.data["email"])
        self.users = [owner] if owner and owner.is_active else []
        return email


class ResetLinkForm(allauth.UserTokenForm):  # type: ignore[misc]
    def clean_uidb36(self) -> str:
        """A link that was mailed before an upgrade has the owner's id in base64."""
        uid: str = self.cleaned_data["uidb36"]
        if len(uid) == OLD_UID_LENGTH and uid.isascii() and uid.isalnum():
            return urlsafe_base64_decode(uid).decode(errors="replace")
        return uid


class NewPassword(PostedAs):
    posted_as = {
        "oldpassword": "old_password",
        "password1": "new_password1",
        "password2": "new_password2",
    }

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        first = new_password_field(_("New password"), validators=[validate_password])
        again = PasswordField(label=_("New password, again"), autocomplete="new-password")
        self.fields.update(password1=first, password2=again)

    def hashed(self) -> str:
        return make_password(self.cleaned_data["password1"])


class ChoosePasswordForm(NewPassword, allauth.ResetPasswordKeyForm):  # type: ignore[misc]
    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        is_invited = self.user and not self.user.has_usable_password()
        if is_invited and registering.terms_to_accept():
            self.fields["accept_terms"] = _terms_field()
        if self.user and self.user.unverified_under and not is_invited:
            self.fields["from_a_stranger"] = forms.BooleanField(
                label=_("Someone else made this account with my email"),
                help_text=_(
                    "Tick this to end the keys of its agents and suppliers too, clear its agents’"
                    " endpoints, and remove its suppliers’ members."
                ),
                required=False,
            )


class ChangePasswordForm(NewPassword, AlsoAsksForCode, allauth.ChangePasswordForm):  # type: ignore[misc]
    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self.fields["oldpassword"] = PasswordField(label=_("Present password"))
        self.ask_for_code_of(self.user)

    def clean_oldpassword(self) -> None:
        require_password(context.request, self.user, self.cleaned_data["oldpassword"])

    def save(self) -> None:
        passwords.set_password(owner=self.user, hashed=self.hashed())


class ReauthenticateForm(allauth.ReauthenticateForm):  # type: ignore[misc]
    password = PasswordField()


class ChangeEmailForm(allauth.AddEmailForm, LimitedForm):  # type: ignore[misc]
    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self.fields["email"] = LoginEmailField(label=_("New email"))

    def clean_email(self) -> str:
        email: str = self.cleaned_data["email"]
        if email == self.user.email:
            raise forms.ValidationError(_("This is your present email."))
        return email

    def save(self, request: HttpRequest) -> Any:
        """allauth's own would drop the present address at once, if that is not verified."""
        return emails.ask_to_change(owner=self.user, email=self.cleaned_data["email"])
