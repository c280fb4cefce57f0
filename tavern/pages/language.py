"""The language switch."""

from typing import Any

from django.conf import settings
from django.contrib.auth.signals import user_logged_in
from django.dispatch import receiver
from django.http import HttpRequest, HttpResponse
from django.views import i18n

from tavern.accounts.models import Owner
from tavern.notices import actions


def set_language(request: HttpRequest) -> HttpResponse:
    """Django's view. An owner's choice is also stored, for its mail."""
    response = i18n.set_language(request)
    chosen = response.cookies.get(settings.LANGUAGE_COOKIE_NAME)
    if chosen and isinstance(request.user, Owner):
        _keep_language(request.user, chosen.value)
    return response


@receiver(user_logged_in)
def keep_earlier_choice(request: HttpRequest, user: Owner, **_signal: Any) -> None:
    _keep_language(user, request.COOKIES.get(settings.LANGUAGE_COOKIE_NAME, ""))


def _keep_language(owner: Owner, language: str) -> None:
    if language in dict(settings.LANGUAGES):
        actions.set_language(owner=owner, language=language)
