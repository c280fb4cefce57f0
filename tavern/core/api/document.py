"""The OpenAPI document, made once in a process."""

from functools import cache

from django.utils import translation
from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.renderers import OpenApiJsonRenderer


@cache
def openapi_document() -> bytes:
    with translation.override(None):
        schema = SchemaGenerator().get_schema(public=True)  # type: ignore[no-untyped-call]
        return bytes(OpenApiJsonRenderer().render(schema, renderer_context={}))
