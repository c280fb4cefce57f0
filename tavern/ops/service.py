"""Routes about the service itself."""

from django.conf import settings
from django.http import HttpResponse

from tavern.core.api import fields
from tavern.core.api.auth import PUBLIC
from tavern.core.api.document import openapi_document
from tavern.core.api.fields import Serializer
from tavern.core.api.requests import ApiRequest
from tavern.core.api.routes import Routes
from tavern.core.server import redis_link
from tavern.ops.probes import check_database

routes = Routes("service", prefix="")


class Health(Serializer):
    ok = fields.Boolean()


class Readiness(Health):
    redis = fields.Boolean(allow_null=True, help_text="Whether it answers; null when embedded.")


@routes.get("healthz", auth=PUBLIC, response=Health)
def get_health(request: ApiRequest[None]) -> dict[str, bool]:
    """Check that the process is up."""
    return {"ok": True}


@routes.get("readyz", auth=PUBLIC, response=Readiness)
def get_readiness(request: ApiRequest[None]) -> dict[str, bool | None]:
    """Check that requests can be served, which takes a writable database but not Redis."""
    check_database()
    redis = bool(redis_link.attempt(redis_link.client().ping)) if settings.REDIS_URL else None
    return {"ok": True, "redis": redis}


@routes.get("v1/openapi.json", auth=PUBLIC, response=None)
def get_openapi(request: ApiRequest[None]) -> HttpResponse:
    """Read this document."""
    return HttpResponse(openapi_document(), "application/json")
