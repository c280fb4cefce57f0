"""Routes about the service itself."""

from functools import cache

from django.http import HttpResponse
from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.renderers import OpenApiJsonRenderer

from tavern.core.api.auth import PUBLIC
from tavern.core.api.calls import Call
from tavern.core.api.fields import Boolean, Shape
from tavern.core.api.routes import Routes

routes = Routes("service", prefix="")


class Health(Shape):
    ok = Boolean()


@routes.get("healthz", auth=PUBLIC, answer=Health)
def get_health(call: Call[None]) -> dict[str, bool]:
    """Check that the process is up."""
    return {"ok": True}


@routes.get("v1/openapi.json", auth=PUBLIC, answer=None)
def get_openapi(call: Call[None]) -> HttpResponse:
    """Read this document."""
    return HttpResponse(openapi_document(), "application/json")


@cache
def openapi_document() -> bytes:
    schema = SchemaGenerator().get_schema(public=True)  # type: ignore[no-untyped-call]
    return bytes(OpenApiJsonRenderer().render(schema, renderer_context={}))
