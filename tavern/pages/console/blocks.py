"""The owners whom this one keeps from its listings and demands."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone
from django.utils.translation import gettext

from tavern.accounts import shuns
from tavern.accounts.actions import shunning
from tavern.accounts.models import Owner
from tavern.core.pages.forms import PageForm
from tavern.core.pages.guards import owners_page, press
from tavern.core.pages.lists import browse_plain


class AgentForm(PageForm):
    agent_id = forms.UUIDField()


@owners_page
def blocks(request: HttpRequest, owner: Owner) -> HttpResponse:
    def block(data: dict[str, Any]) -> str:
        shunning.block_owner_of(owner=owner, **data, now=timezone.now())
        messages.success(request, gettext("The agent’s owner is blocked."))
        return request.path

    def lift(data: dict[str, Any]) -> str:
        shunning.unblock_owner_of(owner=owner, **data)
        messages.success(request, gettext("The block is lifted."))
        return request.path

    context = {"found": browse_plain(request, shuns.shuns_of(owner))}
    return (
        press(request, AgentForm.of(request, name="block"), block)
        or press(request, AgentForm.of(request, name="lift"), lift)
        or render(request, "console/blocks.html", context)
    )
