"""The pages for leaving: the export, and closing an account."""

from typing import Any

from django import forms
from django.contrib import messages
from django.contrib.auth import logout
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _

from tavern.accounts.models import Owner
from tavern.closing import actions as closing
from tavern.closing import export
from tavern.core.errors import RateLimited
from tavern.core.pages.forms import PageForm
from tavern.core.pages.guards import owners_page
from tavern.pages.accounts.fields import PasswordField, require_password
from tavern.pages.accounts.two_factor import AlsoAsksForCode


class ClosingForm(AlsoAsksForCode, PageForm):
    password = PasswordField()
    seen = forms.CharField(required=False, widget=forms.HiddenInput)

    def __init__(self, *posted: Any, asker: HttpRequest, owner: Owner, **options: Any) -> None:
        super().__init__(*posted, **options)
        self.asker, self.owner = asker, owner
        self.ask_for_code_of(owner)

    def clean_password(self) -> None:
        require_password(self.asker, self.owner, self.cleaned_data["password"])


@owners_page
def close_account(request: HttpRequest, owner: Owner) -> HttpResponse:
    def close(data: dict[str, Any]) -> str:
        seen = set(data["seen"].split()) if "seen" in request.POST else None
        closing.close_account(owner=owner, now=timezone.now(), seen=seen)
        logout(request)
        messages.success(request, _("Your account is closed and erased. Its agents are stopped."))
        return reverse("home")

    form = ClosingForm.of(request, asker=request, owner=owner)
    if closed := form.act(request, close):
        return closed
    ends = closing.loose_ends(owner, timezone.now())
    form.initial["seen"] = " ".join(ends.marks)
    form.data = {**dict(form.data.items()), **form.initial}
    return render(request, "accounts/close.html", {"form": form, "ends": ends})


@owners_page
def export_account(request: HttpRequest, owner: Owner) -> Any:
    if request.method != "POST":
        return render(request, "accounts/export.html")
    try:
        return export.download(owner, now=timezone.now())
    except RateLimited:
        messages.error(request, _("You can download your data 5 times an hour. Try again later."))
        return redirect("account_export")
