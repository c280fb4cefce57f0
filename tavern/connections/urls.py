from collections.abc import Callable

from django.http import HttpRequest, HttpResponse
from django.urls import path
from django.views.decorators.csrf import csrf_exempt

from tavern.connections.rules import RESOURCE_METADATA_PATH
from tavern.core.loading import on_demand


def _view(name: str) -> Callable[[HttpRequest], HttpResponse]:
    """A process that nobody connects through never loads oauthlib."""
    return csrf_exempt(on_demand(f"tavern.connections.views.{name}"))


urlpatterns = [
    path(RESOURCE_METADATA_PATH, _view("resource_metadata")),
    path(".well-known/oauth-authorization-server", _view("server_metadata")),
    path("oauth/register", _view("register"), name="oauth_register"),
    path("oauth/token", _view("token"), name="oauth_token"),
    path("oauth/revoke", _view("revoke"), name="oauth_revoke"),
]
