"""The assistants that act as an owner's agents."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext

from tavern.accounts.models import Owner
from tavern.connections import rules
from tavern.connections.actions import revoke_connection
from tavern.connections.queries import connections_of
from tavern.core.pages.forms import PageForm
from tavern.core.pages.guards import owners_page, press
from tavern.core.pages.lists import browse_plain


class RevokeForm(PageForm):
    connection_id = forms.UUIDField()


@owners_page
def connections(request: HttpRequest, owner: Owner) -> HttpResponse:
    def revoke(data: dict[str, Any]) -> str:
        revoke_connection(owner=owner, **data)
        messages.success(request, gettext("The connection is revoked."))
        return request.path

    context = {"found": browse_plain(request, connections_of(owner)), "address": rules.resource()}
    return press(request, RevokeForm.of(request), revoke) or render(
        request, "console/connections.html", context
    )
