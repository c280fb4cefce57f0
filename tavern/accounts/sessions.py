"""Ties each browser session to the row that its owner sees, and may end."""

from datetime import timedelta
from typing import Any
from uuid import UUID

from allauth.account.authentication import get_authentication_records
from django.conf import settings
from django.contrib import auth
from django.contrib.auth import middleware
from django.contrib.auth.models import AnonymousUser
from django.core.exceptions import PermissionDenied
from django.dispatch import receiver
from django.http import HttpRequest
from django.utils import timezone
from django.utils.functional import SimpleLazyObject

from tavern.accounts.actions import sign_ins
from tavern.accounts.models import Owner, SignIn

SESSION_KEY = "sign_in"


class AuthenticationMiddleware(middleware.AuthenticationMiddleware):
    def process_request(self, request: HttpRequest) -> None:
        super().process_request(request)
        request.user = SimpleLazyObject(lambda: _user(request))  # type: ignore[assignment]


def current_id(request: HttpRequest) -> UUID:
    return UUID(request.session[SESSION_KEY])


def end_others(request: HttpRequest, owner: Owner) -> None:
    sign_ins.end_all(owner, but=current_id(request))
    auth.update_session_auth_hash(request, owner)


@receiver(auth.user_logged_in)
def _signed_in(request: HttpRequest, user: Owner, **_signal: Any) -> None:
    """A view that skips allauth's steps fails here, rather than let a password alone in."""
    _forget(request)
    steps = {step["method"] for step in get_authentication_records(request, user)}
    if user.has_two_factor and "mfa" not in steps:
        request.session.flush()
        raise PermissionDenied
    _record(request, user)


@receiver(auth.user_logged_out)
def _forget(request: HttpRequest, **_signal: Any) -> None:
    if SESSION_KEY in request.session:
        SignIn.objects.filter(id=current_id(request)).delete()


def _record(request: HttpRequest, owner: Owner) -> None:
    now = timezone.now()
    expires_at = now + timedelta(seconds=settings.SESSION_COOKIE_AGE)
    row = sign_ins.start(owner, SignIn.Kind.SESSION, request, now=now, expires_at=expires_at)
    request.session[SESSION_KEY] = str(row.id)


def _user(request: HttpRequest) -> Owner | AnonymousUser:
    owner = auth.get_user(request)
    if not isinstance(owner, Owner):
        return AnonymousUser()
    if SESSION_KEY not in request.session:  # it was started by a version that kept no rows
        _record(request, owner)
        return owner
    row = owner.sign_ins.filter(id=current_id(request), expires_at__gt=timezone.now())
    mark = row.values_list("mark", flat=True).first()
    if mark is None:
        request.session.flush()
        return AnonymousUser()
    if mark != owner.sign_in_mark:  # Django has kept it through a change of password
        row.update(mark=owner.sign_in_mark)
    return owner
