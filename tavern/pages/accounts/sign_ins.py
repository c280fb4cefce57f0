"""The page of an owner's sessions and tokens."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone
from django.utils.translation import gettext as _

from tavern.accounts import queries, sessions
from tavern.accounts.actions import sign_ins
from tavern.accounts.models import Owner
from tavern.core.pages.forms import PageForm
from tavern.core.pages.guards import owners_page, press
from tavern.core.pages.lists import browse_plain


class EndForm(PageForm):
    sign_in = forms.UUIDField()


@owners_page
def sessions_and_tokens(request: HttpRequest, owner: Owner) -> HttpResponse:
    def end(data: dict[str, Any]) -> str:
        sign_ins.end(owner, data["sign_in"])
        messages.success(request, _("It has ended."))
        return request.path

    def end_others(_data: object) -> str:
        sessions.end_others(request, owner)
        messages.success(request, _("Your other sessions and your tokens have ended."))
        return request.path

    rows = queries.sign_ins_of(owner, sessions.current_id(request), timezone.now())
    return (
        press(request, EndForm.of(request, name="one"), end)
        or press(request, PageForm.of(request, name="others"), end_others)
        or render(request, "accounts/sessions.html", {"found": browse_plain(request, rows)})
    )
