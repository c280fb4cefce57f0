from typing import Any

from allauth.account.adapter import DefaultAccountAdapter
from allauth.account.models import EmailAddress
from allauth.core import context
from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest
from django.urls import reverse
from django.utils import timezone
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext as _

from relay_billing.queries.members import suppliers_of
from tavern.accounts import mailing
from tavern.accounts.actions import emails, passwords, registering
from tavern.accounts.errors import EmailExists, InvalidVerificationKey
from tavern.accounts.models import Owner
from tavern.accounts.rules import MailKind
from tavern.pages.accounts.fields import EMAIL_TAKEN, check_password, require_password


class AccountAdapter(DefaultAccountAdapter):  # type: ignore[misc]
    def is_open_for_signup(self, request: HttpRequest) -> bool:
        return registering.is_open()

    def is_ajax(self, request: HttpRequest) -> bool:
        """Programs have the API, so these pages never answer in JSON."""
        return False

    def is_safe_url(self, url: str) -> bool:
        """allauth would allow every host in ALLOWED_HOSTS, which has the visitor's own machine."""
        request = context.request
        return url_has_allowed_host_and_scheme(url, request.get_host(), request.is_secure())

    def get_client_ip(self, request: HttpRequest) -> str:
        return str(request.META["REMOTE_ADDR"])

    def authenticate(self, request: HttpRequest, **credentials: str) -> Owner:
        return check_password(request, credentials["email"], credentials["password"])

    def pre_login(self, request: HttpRequest, user: Owner, **options: Any) -> Any:
        """allauth's later steps, such as asking for a code, turn away whoever is signed in."""
        if request.user.is_authenticated and user.has_two_factor:
            self.logout(request)
        return super().pre_login(request, user, **options)

    def reauthenticate(self, user: Owner, password: str) -> bool:
        require_password(context.request, user, password)
        return True

    def get_reauthentication_methods(self, user: Any) -> list[dict[str, Any]]:
        """With two-factor on, a password does not do."""
        methods: list[dict[str, Any]] = super().get_reauthentication_methods(user)
        return [each for each in methods if each["id"] == "mfa_reauthenticate"] or methods

    def get_login_redirect_url(self, request: Any) -> str:
        """Someone with a shop and no agent has nothing to do in the console."""
        if not request.user.agents.exists() and suppliers_of(request.user).exists():
            return reverse("supplier:list")
        return reverse(settings.LOGIN_REDIRECT_URL)

    def get_password_change_redirect_url(self, request: HttpRequest) -> str:
        return reverse("account")

    def get_reset_password_from_key_url(self, key: str) -> str:
        return passwords.reset_url(*key.split("-", 1))

    def send_password_reset_mail(self, user: Owner, email: str, context: dict[str, Any]) -> None:
        """One that the cap holds back is not missed: an earlier link of that day still works."""
        hours = 24 if user.unverified_under else settings.PASSWORD_RESET_TIMEOUT // 3600
        facts = {"url": context["password_reset_url"], "hours": hours}
        mailing.send("mail/password_reset.txt", facts, to=user.email, kind=MailKind.RESET)

    def confirm_email(self, request: HttpRequest, email_address: EmailAddress) -> bool:
        try:
            owner = emails.verify(email_address, now=timezone.now())
        except EmailExists:
            messages.error(request, EMAIL_TAKEN)
        except InvalidVerificationKey:
            messages.error(request, _("This link no longer works"))
        else:
            messages.success(request, _("%s is verified.") % owner.email)
            return True
        return False

    def add_message(self, *args: Any, **options: Any) -> None:
        """The pages say what happened in our own words."""
