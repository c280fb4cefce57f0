"""What a developer names in REST_FRAMEWORK, or writes as a plain DRF view, takes effect."""

import pytest
from django.urls import include, path
from limits import RateLimitItemPerMinute
from rest_framework import generics, serializers
from rest_framework.authentication import BaseAuthentication
from rest_framework.pagination import LimitOffsetPagination
from rest_framework.permissions import AllowAny, BasePermission
from rest_framework.renderers import JSONRenderer
from rest_framework.response import Response
from rest_framework.settings import api_settings
from rest_framework.throttling import BaseThrottle
from rest_framework.views import APIView

from tavern.accounts.credentials import AGENT_OR_OWNER
from tavern.accounts.models import Agent, Owner
from tavern.core.api.auth import IsStaff
from tavern.core.api.routes import Routes
from tavern.core.api.throttling import UserThrottle
from tavern.core.api.views import RouteView, url_patterns
from tavern.core.server.ratelimits import RateLimit
from tests.support.api import answer, refusal

pytestmark = pytest.mark.runs_once

ROUTES = ["/healthz", "/v1/listings", "/v1/me", "/v1/orders", "/v1/relay/orders"]


@pytest.mark.parametrize(
    ("attribute", "setting"),
    [
        ("authentication_classes", "DEFAULT_AUTHENTICATION_CLASSES"),
        ("permission_classes", "DEFAULT_PERMISSION_CLASSES"),
        ("throttle_classes", "DEFAULT_THROTTLE_CLASSES"),
        ("parser_classes", "DEFAULT_PARSER_CLASSES"),
        ("renderer_classes", "DEFAULT_RENDERER_CLASSES"),
        ("filter_backends", "DEFAULT_FILTER_BACKENDS"),
        ("pagination", "DEFAULT_PAGINATION_CLASS"),
    ],
)
def test_routes_run_on_the_classes_in_the_settings(attribute, setting):
    assert RouteView.dispatch is APIView.dispatch
    assert getattr(RouteView, attribute) == getattr(api_settings, setting)


def unchecked(client, url, **options):
    """These answers are not in the OpenAPI document."""
    client.http.event_hooks["response"].clear()
    return client.request(options.pop("method", "GET"), url, **options)


def test_a_permission_that_denies_all_closes_every_route(buyer, monkeypatch):
    class DenyAll(BasePermission):
        def has_permission(self, request, view):
            return False

    monkeypatch.setattr(APIView, "permission_classes", [DenyAll])

    assert {refusal(unchecked(buyer, url)) for url in ROUTES} == {(403, "FORBIDDEN")}


def test_a_throttle_that_denies_all_closes_every_route(buyer, monkeypatch):
    class Never(BaseThrottle):
        def allow_request(self, request, view):
            return False

        def wait(self):
            return 6.5

    monkeypatch.setattr(APIView, "throttle_classes", [Never])

    answers = [unchecked(buyer, url) for url in ROUTES]

    assert {(*refusal(each), each.headers["Retry-After"]) for each in answers} == {
        (429, "RATE_LIMITED", "7")
    }


def test_another_authentication_class_admits_only_the_routes_kind_of_user(
    market, buyer, monkeypatch
):
    class ByName(BaseAuthentication):
        def authenticate(self, request):
            model = {"agent": Agent, "owner": Owner}[request.headers["X-Kind"]]
            return model.objects.get(), None

    monkeypatch.setattr(APIView, "authentication_classes", [ByName])

    as_agent, as_owner = (
        unchecked(market, "/v1/me", headers={"X-Kind": kind}) for kind in ("agent", "owner")
    )

    assert answer(as_agent)["id"] == buyer.id
    assert refusal(as_owner) == (403, "FORBIDDEN")


def test_the_renderer_pagination_and_exception_handler_can_be_replaced(buyer, seller, monkeypatch):
    class Wrapping(JSONRenderer):
        def render(self, data, *args):
            return super().render({"wrapped": data}, *args)

    class ByOffset(LimitOffsetPagination):
        pass

    monkeypatch.setattr(APIView, "renderer_classes", [Wrapping])
    monkeypatch.setattr(RouteView, "pagination", ByOffset)
    monkeypatch.setattr(api_settings, "EXCEPTION_HANDLER", lambda *_: Response("handled", 418))

    page = unchecked(buyer, "/v1/agents?limit=1").json()["wrapped"]

    assert (page["count"], len(page["results"])) == (2, 1)
    assert answer(unchecked(buyer, "/v1/orders/x"), 418) == {"wrapped": "handled"}


class Named(serializers.ModelSerializer):
    class Meta:
        model, fields = Agent, ["name"]


class Thrice(UserThrottle):
    limit = RateLimit("thrice", RateLimitItemPerMinute(3))


class Names(generics.ListCreateAPIView):
    queryset, serializer_class, throttle_classes = Agent.objects.all(), Named, [Thrice]


class SortedNames(Names):
    ordering = "name"


for_staff = Routes("trial", auth=AGENT_OR_OWNER, permission_classes=[IsStaff])


@for_staff.under("staff/", errors=[]).get("only", response=None, permission_classes=[AllowAny])
def do_nothing(request):
    return None


urlpatterns = [
    path("v1/names", Names.as_view()),
    path("v1/sorted", SortedNames.as_view()),
    *url_patterns(for_staff),
    path("", include("tavern.urls")),
]


@pytest.mark.urls(__name__)
def test_a_routes_own_permissions_add_to_its_groups(buyer, staff):
    callers = buyer, buyer.owner, staff

    assert [unchecked(each, "/v1/staff/only").status_code for each in callers] == [403, 403, 204]


@pytest.mark.urls(__name__)
def test_a_plain_drf_view_may_name_one_column_to_order_by(buyer, seller):
    first = unchecked(buyer, "/v1/sorted?limit=1")
    second = unchecked(buyer, first.links["next"]["url"])

    assert {each["name"] for each in answer(first) + answer(second)} == {buyer.name, seller.name}


@pytest.mark.urls(__name__)
def test_a_plain_drf_view_keeps_the_conventions(market, buyer, seller, settings):
    settings.TAVERN_RATE_LIMITS = True

    first = unchecked(buyer, "/v1/names?limit=1")
    second = unchecked(buyer, first.links["next"]["url"])
    invalid = unchecked(buyer, "/v1/names", method="POST", body={})

    assert [answer(first), answer(second)] == [[{"name": each.name}] for each in (seller, buyer)]
    assert answer(invalid, 400)["details"] == [
        {"path": ["name"], "code": "required", "message": "This field is required."}
    ]
    assert refusal(unchecked(buyer, "/v1/names")) == (429, "RATE_LIMITED")
    assert unchecked(seller, "/v1/names").status_code == 200
    assert refusal(unchecked(market, "/v1/names")) == (401, "UNAUTHORIZED")


@pytest.mark.parametrize("accept", ["text/html", "application/xml", "nonsense"])
def test_the_answer_is_json_whatever_is_asked_for(market, accept):
    response = market.request("GET", "/v1/listings?format=api", headers={"Accept": accept})

    assert (answer(response), response.headers["Content-Type"]) == ([], "application/json")
