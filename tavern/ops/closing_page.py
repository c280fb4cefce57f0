"""The page that closes an account."""

from typing import Any

from django.contrib import messages
from django.contrib.auth import logout
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.translation import gettext as _

from tavern.accounts.models import Owner
from tavern.core.pages.forms import PageForm
from tavern.core.pages.guards import owners_page
from tavern.ops import closing
from tavern.pages.accounts import PasswordField, require_password


class ClosingForm(PageForm):
    password = PasswordField()

    def __init__(self, *posted: Any, asker: HttpRequest, owner: Owner, **options: Any) -> None:
        super().__init__(*posted, **options)
        self.asker, self.owner = asker, owner

    def clean_password(self) -> None:
        require_password(self.asker, self.owner, self.cleaned_data["password"])


@owners_page
def close_account(request: HttpRequest, owner: Owner) -> HttpResponse:
    def close(_data: dict[str, Any]) -> str:
        closing.close_account(owner=owner)
        logout(request)
        messages.success(request, _("Your account is closed, and its agents are stopped."))
        return reverse("home")

    form = ClosingForm.of(request, asker=request, owner=owner)
    context = {"form": form, "suppliers": closing.unclosed_suppliers(owner)}
    return form.act(request, close) or render(request, "accounts/close.html", context)
