"""The endpoints that a client calls itself. The consent page is the console's."""

from collections.abc import Callable, Collection
from functools import wraps
from typing import Any
from uuid import UUID

from allauth.idp.oidc import views
from allauth.idp.oidc.internal.oauthlib.utils import get_validator_context, respond_json_error
from django.conf import settings
from django.db import transaction
from django.http import HttpRequest, HttpResponse, JsonResponse, QueryDict
from django.urls import reverse
from django.utils import timezone, translation
from django.views.decorators.http import require_POST, require_safe
from limits import RateLimitItemPerMinute
from mcp.shared.auth import OAuthMetadata, ProtectedResourceMetadata
from oauthlib.oauth2.rfc6749 import errors

from tavern.connections import actions, clients, rules
from tavern.core.server.ratelimits import RateLimit

View = Callable[[HttpRequest], HttpResponse]

# For each address, and all the users of a hosted assistant come from a few.
REGISTRATIONS = RateLimit("oauth-clients", RateLimitItemPerMinute(20))
TOKEN_REQUESTS = RateLimit("oauth-tokens", RateLimitItemPerMinute(600))
TOKEN_PARAMETERS = (
    *("client_id", "grant_type", "resource"),
    *("code", "code_verifier", "redirect_uri", "refresh_token"),
)


@require_safe
def resource_metadata(request: HttpRequest) -> HttpResponse:
    return _document(
        ProtectedResourceMetadata,
        resource=rules.resource(),
        authorization_servers=[settings.TAVERN_BASE_URL],
        scopes_supported=settings.IDP_OIDC_SCOPE_CHOICES,
        resource_name=str(settings.TAVERN_SITE_NAME),
    )


@require_safe
def server_metadata(request: HttpRequest) -> HttpResponse:
    """allauth's own document is OpenID's, and names endpoints that are not mounted here."""
    site = settings.TAVERN_BASE_URL
    return _document(
        OAuthMetadata,
        issuer=site,
        authorization_endpoint=site + reverse("oauth_authorize"),
        token_endpoint=site + reverse("oauth_token"),
        registration_endpoint=site + reverse("oauth_register"),
        revocation_endpoint=site + reverse("oauth_revoke"),
        scopes_supported=settings.IDP_OIDC_SCOPE_CHOICES,
        response_types_supported=["code"],
        response_modes_supported=["query"],
        grant_types_supported=clients.GRANT_TYPES,
        token_endpoint_auth_methods_supported=settings.IDP_OIDC_AUTH_METHODS,
        revocation_endpoint_auth_methods_supported=settings.IDP_OIDC_AUTH_METHODS,
        code_challenge_methods_supported=["S256"],
        client_id_metadata_document_supported=True,
        authorization_response_iss_parameter_supported=True,
    )


def _document(kind: type[OAuthMetadata | ProtectedResourceMetadata], **fields: Any) -> HttpResponse:
    return JsonResponse(kind(**fields).model_dump(mode="json", exclude_none=True))


def only(given: QueryDict, names: Collection[str]) -> QueryDict:
    """oauthlib makes an attribute of any parameter, and acts on OpenID's, such as `prompt`."""
    kept = QueryDict(mutable=True)
    for name in names:
        if values := [value for value in given.getlist(name) if value]:
            kept.setlist(name, values)
    if "%00" in kept.urlencode():
        raise errors.InvalidRequestError("A parameter holds a NUL.")
    return kept


def _endpoint(limit: RateLimit) -> Callable[[View], View]:
    def decorate(view: View) -> View:
        @wraps(view)
        def guarded(request: HttpRequest) -> HttpResponse:
            if wait := limit.hit(request.META["REMOTE_ADDR"]):
                busy = {"error": "temporarily_unavailable", "error_description": "Slow down."}
                return JsonResponse(busy, status=429, headers={"Retry-After": str(wait)})
            request.META.pop("HTTP_AUTHORIZATION", None)  # no client has a secret to check
            try:
                if len(request.body) > rules.MAX_METADATA_BYTES:
                    raise errors.InvalidRequestError("The body is over 8 KiB.", status_code=413)
                if request.META["QUERY_STRING"]:
                    raise errors.InvalidRequestError("Parameters go in the body.")
                with translation.override(None):
                    return view(request)
            except errors.OAuth2Error as error:
                refusal: HttpResponse = respond_json_error(request, error)
                return refusal

        return require_POST(guarded)

    return decorate


class Registration(views.ClientRegistrationView):  # type: ignore[misc]
    def _get_client_metadata(self) -> dict[str, Any] | None:
        metadata = clients.read_metadata(self.request.body)
        if metadata and not metadata["redirect_uris"]:
            wanted = "redirect_uris needs an https or loopback address, with no fragment."
            raise errors.CustomOAuth2Error("invalid_redirect_uri", wanted)
        return metadata

    def _form_valid(self, form: Any, **_unused: Any) -> HttpResponse:
        """allauth's would hash a secret that nobody gets, while it held SQLite's write lock."""
        return JsonResponse(self._serialize_client(form.save(), form, ""), status=201)


register = _endpoint(REGISTRATIONS)(Registration.as_view())


@_endpoint(TOKEN_REQUESTS)
def token(request: HttpRequest) -> HttpResponse:
    request.POST = only(request.POST, TOKEN_PARAMETERS)  # type: ignore[assignment]
    if request.POST.get("grant_type") not in clients.GRANT_TYPES:
        raise errors.UnsupportedGrantTypeError
    if not all(map(rules.is_our_resource, request.POST.getlist("resource"))):
        raise errors.CustomOAuth2Error(
            "invalid_target", f"Tokens are for {rules.resource()} alone."
        )
    is_refresh, now = request.POST["grant_type"] == "refresh_token", timezone.now()
    spent = request.POST.get("refresh_token", "") if is_refresh else ""
    actions.end_if_reused(refresh_token=spent, now=now)
    with transaction.atomic():
        response: HttpResponse = views.token(request)
        if response.status_code == 200:
            grant_id = UUID(get_validator_context().grant_id)
            if not actions.renew_connection(grant_id=grant_id, spent_token=spent, now=now):
                raise errors.InvalidGrantError("This connection has ended.")
    return response


@_endpoint(TOKEN_REQUESTS)
def revoke(request: HttpRequest) -> HttpResponse:
    request.POST = only(request.POST, ("client_id", "token"))  # type: ignore[assignment]
    response: HttpResponse = views.revoke(request)
    return response
