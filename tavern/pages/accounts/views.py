from contextlib import suppress
from typing import Any

from allauth.account import views as allauth
from allauth.account.utils import complete_signup
from django import forms
from django.conf import settings
from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils import timezone
from django.utils.decorators import method_decorator
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters

from tavern.accounts.actions import emails, passwords, registering
from tavern.accounts.models import Owner
from tavern.core.db.slow_work import outside_transaction
from tavern.core.errors import ApiError, InvalidBody, Unauthorized
from tavern.core.outbound.mail import sends_mail
from tavern.core.pages.forms import PageForm
from tavern.core.pages.guards import owners_page, press
from tavern.core.server.ratelimits import REGISTRATIONS
from tavern.pages.accounts.fields import check_password
from tavern.pages.accounts.forms import (
    ChangeEmailForm,
    ChoosePasswordForm,
    LimitedForm,
    SignUpForm,
)


class SignUp(allauth.SignupView):  # type: ignore[misc]
    def dispatch(self, request: HttpRequest, *args: Any, **values: Any) -> Any:
        if request.user.is_authenticated:
            return redirect(self.get_authenticated_redirect_url())
        return super().dispatch(request, *args, **values)

    def closed(self) -> Any:
        page = super().closed()
        page.status_code, page.context_data = 403, {"contact": settings.TAVERN_CONTACT}
        return page

    def form_valid(self, form: SignUpForm) -> Any:
        request, data, owner = self.request, form.cleaned_data, None

        def register(_data: object) -> str:
            nonlocal owner
            outside_transaction(REGISTRATIONS.count, request.META["REMOTE_ADDR"])
            owner = registering.register_owner(
                email=data["email"],
                password=data["password1"],
                display_name=data["display_name"],
                accept_terms=data.get("accept_terms", False),
                now=timezone.now(),
            )
            messages.success(request, _("Welcome. Your account is ready."))
            return reverse("account_login")

        if not (to_sign_in := form.act(request, register)):
            return self.form_invalid(form)
        if owner is None:  # a repeat, whose browser missed the cookie
            with suppress(forms.ValidationError):
                owner = check_password(request, data["email"], data["password1"])
        return (
            complete_signup(request, owner, None, self.get_success_url()) if owner else to_sign_in
        )


class AskForReset(allauth.PasswordResetView):  # type: ignore[misc]
    def post(self, request: HttpRequest, *args: Any, **values: Any) -> Any:
        """A form that is sent twice mails once, and is counted once."""
        form = self.get_form()

        def send(_data: object) -> str:
            if not outside_transaction(form.is_valid):
                raise InvalidBody.at(code="invalid", message="The form shows why.")
            return str(self.form_valid(form).url)

        return PageForm.of(request).act(request, send) or self.form_invalid(form)


class ResetSent(allauth.PasswordResetDoneView):  # type: ignore[misc]
    def get_context_data(self, **values: Any) -> Any:
        return super().get_context_data(sends_mail=sends_mail(), **values)


@method_decorator([never_cache, sensitive_post_parameters()], name="dispatch")
class ChoosePassword(allauth.PasswordResetFromKeyView):  # type: ignore[misc]
    def form_valid(self, form: ChoosePasswordForm) -> HttpResponse:
        """allauth's own would hash the password inside a transaction."""
        owner, from_a_stranger = self.reset_user, form.cleaned_data.get("from_a_stranger", False)
        if not passwords.reset_password(
            owner=owner,
            token=self.key,
            hashed=form.hashed(),
            accept_terms=form.cleaned_data.get("accept_terms", False),
            from_a_stranger=from_a_stranger,
            now=timezone.now(),
        ):
            return redirect(self.request.path)
        done = _("Your password is set, and all older sessions and tokens have ended.")
        messages.success(self.request, done)
        holds_keys = owner.agents.exists() or owner.suppliers.exists()
        if owner.unverified_under and holds_keys and not from_a_stranger:
            advice = _(
                "If someone else made this account with your email, they still hold the keys of"
                " its agents and suppliers. Sign in and replace those keys, or close the account."
            )
            messages.warning(self.request, advice)
        return redirect("account_login")


class ChangePassword(allauth.PasswordChangeView):  # type: ignore[misc]
    def form_valid(self, form: forms.Form) -> Any:
        try:
            changed = super().form_valid(form)
        except Unauthorized:
            return redirect("account_login")
        done = _("Your password is changed, and all other sessions and tokens have ended.")
        messages.success(self.request, done)
        return changed


class ConfirmEmail(allauth.ConfirmEmailView):  # type: ignore[misc]
    def post(self, *args: Any, **values: Any) -> Any:
        try:
            return super().post(*args, **values)
        except Http404:  # pressed twice, or left open
            return redirect(self.request.path)


@method_decorator(never_cache, name="dispatch")
class Email(allauth.EmailView):  # type: ignore[misc]
    def post(self, request: HttpRequest, *args: Any, **values: Any) -> Any:
        """allauth's other buttons are left out, as one makes an unverified address primary."""
        if "form" in request.POST:
            return self._send_link() or self._cancel() or redirect("account_email")
        form = self.get_form()
        return self.form_valid(form) if form.is_valid() else self.form_invalid(form)

    def form_valid(self, form: ChangeEmailForm) -> Any:
        try:
            done = super().form_valid(form)
        except ApiError as error:
            form.add_api_error(error)
            return self.form_invalid(form)
        self._say_sent(form.cleaned_data["email"])
        return done

    def get_context_data(self, **values: Any) -> Any:
        pending = emails.pending_change(self.request.user).first()
        return super().get_context_data(pending=pending, sends_mail=sends_mail(), **values)

    def _send_link(self) -> HttpResponse | None:
        def send(_data: object) -> str:
            owner = self.request.user
            for address in (emails.present_address(owner), *emails.pending_change(owner)):
                if address.email == self.request.POST.get("email") and not address.verified:
                    emails.ask_for_link(address)
                    self._say_sent(address.email)
            return reverse("account_email")

        return press(self.request, LimitedForm.of(self.request, name="link"), send)

    def _cancel(self) -> HttpResponse | None:
        def cancel(_data: object) -> str:
            emails.cancel_change(self.request.user)
            return reverse("account_email")

        return press(self.request, LimitedForm.of(self.request, name="cancel"), cancel)

    def _say_sent(self, email: str) -> None:
        if sends_mail():
            messages.success(self.request, _("A link is on its way to %s.") % email)
        else:
            messages.info(self.request, _("A link for %s is kept on the server.") % email)


@owners_page
def account(request: HttpRequest, owner: Owner) -> HttpResponse:
    return render(request, "accounts/account.html")
