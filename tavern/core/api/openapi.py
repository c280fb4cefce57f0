"""Describes a route to drf-spectacular, with every error that it can give."""

import inspect
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any
from uuid import UUID

from drf_spectacular.extensions import OpenApiAuthenticationExtension
from drf_spectacular.settings import spectacular_settings
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import (
    OpenApiParameter,
    OpenApiResponse,
    PolymorphicProxySerializer,
    extend_schema,
    extend_schema_serializer,
)
from rest_framework import serializers

from tavern.core import errors
from tavern.core.api import idempotency, pagination
from tavern.core.api.auth import BearerAuthentication
from tavern.core.api.fields import Json, Serializer
from tavern.core.api.requests import MAX_WAIT_SECONDS
from tavern.core.api.routes import Route
from tavern.core.db.idempotency import IdempotencyKeyReused
from tavern.core.languages import speaking
from tavern.core.server.spool import FileTooLarge

_RAW_BYTES = {"application/octet-stream": OpenApiTypes.BINARY}


@extend_schema_serializer(component_name="Fault")
class FieldError(Serializer):
    path = serializers.ListField(child=Json(), help_text="Keys and indexes from the body's top.")
    code = serializers.CharField()
    message = serializers.CharField()


class Error(Serializer):
    error = serializers.CharField(help_text="A code to branch on.")
    message = serializers.CharField(help_text="What happened and what to do.")
    details = FieldError(many=True, required=False)
    grant_url = serializers.CharField(required=False, help_text="Where the owner raises a grant.")
    confirm_url = serializers.CharField(required=False, help_text="Where the owner can choose.")
    supplier_id = serializers.UUIDField(required=False, help_text="Where a voucher was used.")
    row_id = serializers.UUIDField(required=False, help_text="The ledger row of that use.")


class BearerScheme(OpenApiAuthenticationExtension):  # type: ignore[no-untyped-call]
    """For a view that is written by hand, and so not `documented`."""

    target_class, match_subclasses = BearerAuthentication, True

    def __init__(self, target: BearerAuthentication) -> None:
        self.target, self.name = target, target.scheme

    def get_security_definition(self, auto_schema: Any) -> Any:
        return spectacular_settings.APPEND_COMPONENTS["securitySchemes"][self.name]


def limit_parameter(name: str = "limit") -> OpenApiParameter:
    bounds = {"minimum": 1, "maximum": pagination.MAX_LIMIT, "default": pagination.DEFAULT_LIMIT}
    return OpenApiParameter(name, {"type": "integer", **bounds})


def wait_parameter(default: int) -> OpenApiParameter:
    bounds = {"minimum": 0, "maximum": MAX_WAIT_SECONDS, "default": default}
    description = "Seconds to wait when there is nothing new."
    return OpenApiParameter("wait", {"type": "number", **bounds}, description=description)


def documented(route: Route) -> Any:
    """Return a view method that carries the route's description."""
    summary, _, description = (inspect.getdoc(route.handler) or "").partition("\n\n")
    security: list[Any] = [{credential.scheme: []} for credential in route.auth.classes]
    if route.auth.optional:
        security.append({})

    @extend_schema(
        operation_id=route.handler.__name__,
        summary=summary,
        description=description or summary,
        tags=[route.tag],
        auth=security,
        parameters=list(_parameters(route)),
        filters=bool(route.filters),
        request=_RAW_BYTES if route.admit_upload else route.body,
        responses=_successes(route) | _failures(route),
    )
    def method(view: Any, request: Any, **path_values: str) -> Any:
        return view.serve(request, path_values)

    return method


def _is_repeatable(route: Route) -> bool:
    return route.method != "get" and bool(route.auth.classes)


def _parameters(route: Route) -> Iterator[OpenApiParameter]:
    for name in re.findall(r"<(\w+)>", route.path):
        yield OpenApiParameter(name, UUID if name.endswith("_id") else str, "path")
    yield from route.parameters
    if route.paged:
        yield limit_parameter()
        yield OpenApiParameter("cursor", str, description="From the page before's Link header.")
        next_page = 'The next page, as `<…>; rel="next"`, when there is one.'
        yield OpenApiParameter("Link", str, "header", description=next_page, response=[200])
    if _is_repeatable(route):
        key = {"type": "string", "minLength": 1, "maxLength": idempotency.MAX_KEY}
        promise = "For 7 days, a repeat with this key gets the first answer and does nothing."
        yield OpenApiParameter(idempotency.HEADER, key, "header", description=promise)


def _successes(route: Route) -> dict[Any, Any]:
    nothing = {204: OpenApiResponse(description="There is nothing.")}
    if route.status == 204:
        return nothing
    if route.media_type:
        return {(route.status, route.media_type): OpenApiTypes.STR}
    response: Any = route.response(many=route.many) if route.response else OpenApiTypes.OBJECT
    if route.other_media_type:
        other = {(route.status, route.other_media_type): route.other_response}
        return {(route.status, "application/json"): response, **other}
    if route.other_response:
        response = _either(route)
    return {route.status: response, **(nothing if route.may_be_empty else {})}


def _either(route: Route) -> PolymorphicProxySerializer:
    both: list[Any] = [route.response, route.other_response]
    return PolymorphicProxySerializer(
        "Or".join(each.__name__ for each in both), both, resource_type_field_name=None
    )


def overlap_alternatives(result: dict[str, Any], **_generator: Any) -> dict[str, Any]:
    """A post-processing hook: a fuller answer also fits the slimmer schema, so `oneOf` is wrong."""
    for schema in result["components"]["schemas"].values():
        if "oneOf" in schema:
            schema["anyOf"] = schema.pop("oneOf")
    return result


@speaking(None)  # the routes are loaded under the pages' language
def _failures(route: Route) -> dict[int, Any]:
    lines = defaultdict[int, list[str]](list)
    for error in dict.fromkeys(_errors(route)):
        lines[error.status].append(f"- `{error.code}`: {error.message}")
    return {status: OpenApiResponse(Error, "\n".join(lines[status])) for status in sorted(lines)}


def _errors(route: Route) -> Iterator[type[errors.ApiError]]:
    yield from route.errors
    for credential in route.auth.classes:
        yield errors.Unauthorized
        yield from credential.errors
    if route.permission_classes:
        yield errors.Forbidden
    if route.throttle_classes:
        yield errors.RateLimited
    if "_id>" in route.path:
        yield errors.InvalidId
    if route.body:
        yield from (errors.InvalidBody, errors.RequestTimeout, errors.PayloadTooLarge)
    if route.admit_upload:
        yield from (errors.RequestTimeout, FileTooLarge, errors.StorageUnavailable)
    if route.paged:
        yield from (errors.InvalidLimit, errors.InvalidCursor)
    if route.paged or route.filters or route.parameters:
        yield errors.InvalidQuery
    if route.filters and "category" in route.filters.base_filters:
        yield errors.InvalidCategory
    if _is_repeatable(route):
        yield from (errors.InvalidBody, IdempotencyKeyReused)
    yield errors.Unavailable
