"""Who is calling, and whether the route takes them. Credentials come in headers, never cookies."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, ClassVar

from django.conf import settings
from django.db.models import Model
from django.urls import reverse
from rest_framework.authentication import BaseAuthentication
from rest_framework.permissions import BasePermission
from rest_framework.request import Request

from tavern.core.errors import ApiError

if TYPE_CHECKING:
    from rest_framework.views import APIView


class BearerAuthentication(BaseAuthentication):
    """One kind of bearer token, told from the others by its prefix."""

    scheme: ClassVar[str]  # its key in the OpenAPI document's `securitySchemes`
    description: ClassVar[str]
    prefix: ClassVar[str]
    model: ClassVar[type[Model]]
    errors: ClassVar[Sequence[type[ApiError]]] = ()

    @staticmethod
    def get_user(token: str, /) -> Model:
        raise NotImplementedError

    def authenticate(self, request: Request) -> tuple[Any, str] | None:
        token = _token(request)
        return (self.get_user(token), token) if token and token.startswith(self.prefix) else None

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"


class Auth:
    """The credentials that a route takes. With none, the route ignores whatever is sent."""

    def __init__(self, *classes: type[BearerAuthentication], optional: bool = False) -> None:
        self.classes, self.optional = classes, optional or not classes

    def takes(self, authenticator: BaseAuthentication) -> bool:
        """One that is not ours is tried on any route with users. `admits` checks whom it found."""
        if isinstance(authenticator, BearerAuthentication):
            return isinstance(authenticator, self.classes)
        return bool(self.classes)

    def admits(self, request: Request) -> bool:
        if request.user is None:
            return not self.classes or (self.optional and _token(request) is None)
        return isinstance(request.user, tuple(each.model for each in self.classes))


PUBLIC = Auth()


class HasRouteCredential(BasePermission):
    """The user is of a kind that the view's `auth` names. With no `auth`, any user will do."""

    def has_permission(self, request: Request, view: APIView) -> bool:
        auth: Auth | None = getattr(view, "auth", None)
        return auth.admits(request) if auth else request.user is not None


class IsStaff(BasePermission):
    message = "This route is for staff."

    def has_permission(self, request: Request, view: APIView) -> bool:
        if getattr(request.user, "must_turn_on_two_factor", False):
            page = settings.TAVERN_BASE_URL + reverse("mfa_index")
            self.message = f"Staff must first turn on two-factor sign-in, at {page}"
        return getattr(request.user, "has_staff_powers", False)


def _token(request: Request) -> str | None:
    if header := request.META.get("HTTP_AUTHORIZATION"):
        scheme, _, token = header.partition(" ")
        if scheme.lower() == "bearer":
            return str(token.strip())
    return request.META.get("HTTP_X_AGENT_KEY", "").strip() or ("" if header else None)
