"""Django's error handlers: the JSON envelope under /v1, and pages elsewhere."""

from django.http import HttpRequest, HttpResponse
from django.views import defaults

from tavern.core.api.views import refuse
from tavern.core.errors import BadRequest, InternalError, NotFound


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    return refuse(BadRequest()) if _is_api(request) else defaults.bad_request(request, exception)


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    return refuse(NotFound()) if _is_api(request) else defaults.page_not_found(request, exception)


def server_error(request: HttpRequest) -> HttpResponse:
    return refuse(InternalError()) if _is_api(request) else defaults.server_error(request)


def _is_api(request: HttpRequest) -> bool:
    return f"{request.path}/".startswith("/v1/")
