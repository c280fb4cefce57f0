"""The page on which an owner lets an assistant act as one of its agents."""

from typing import Any
from uuid import UUID

from allauth.core.internal.httpkit import add_query_params
from allauth.idp.oidc.forms import AuthorizationForm
from allauth.idp.oidc.internal.oauthlib.utils import get_validator_context
from allauth.idp.oidc.models import Client
from allauth.idp.oidc.views import AuthorizationView
from csp.decorators import csp_replace
from django import forms
from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from oauthlib.oauth2 import OAuth2Error

from relay_billing.models import Grant
from tavern.accounts.models import Owner
from tavern.accounts.queries import working_agents
from tavern.connections import actions, clients, rules
from tavern.connections.views import only
from tavern.core.errors import ApiError, BadRequest
from tavern.core.pages.guards import owners_page
from tavern.pages.console.agents import NewAgentForm, create_from_form

PARAMETERS = (
    *("client_id", "redirect_uri", "response_type", "state", "resource"),
    *("code_challenge", "code_challenge_method"),
)


class ConsentForm(AuthorizationForm):  # type: ignore[misc]
    agent = forms.UUIDField(error_messages={"required": _("Choose an agent.")})

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.fields["scopes"].widget = forms.MultipleHiddenInput()  # there is only one


class BriefAgentForm(NewAgentForm):
    endpoint_url = endpoint_protocol = endpoint_token = None  # type: ignore[assignment]


class Consent(AuthorizationView):  # type: ignore[misc]
    form_class, template_name = ConsentForm, "console/consent.html"

    def get(self, request: HttpRequest) -> HttpResponse:
        """allauth would send a faulty request straight on, to wherever its client chose."""
        response: HttpResponse = super().get(request)
        if "Location" in response:
            return _refusal(request, way_back=_from_us(response)["Location"])
        return response if hasattr(response, "context_data") else _refusal(request)

    def post(self, request: HttpRequest) -> HttpResponse:
        if not request.POST.get("request"):  # it is the other form, to be shown with its errors
            request.method = "GET"
            return self.get(request)
        return _from_us(super().post(request))

    def get_initial(self) -> dict[str, Any]:
        self._request_info["resources"] = [rules.resource()]  # older clients name none
        initial: dict[str, Any] = super().get_initial()
        return initial

    def form_valid(self, form: ConsentForm) -> HttpResponse:
        try:
            with transaction.atomic():
                response: HttpResponse = super().form_valid(form)
                if grant_id := get_validator_context().grant_id:
                    actions.open_connection(
                        grant_id=UUID(grant_id),
                        agent_id=form.cleaned_data["agent"],
                        owner=self.request.user,
                        client=Client.objects.get(id=self._request_info["client_id"]),
                        host=self._host(),
                        now=timezone.now(),
                    )
        except ApiError as error:
            form.add_error(None, str(error.message))
            response = self.form_invalid(form)
        return response

    def get_context_data(self, **given: Any) -> dict[str, Any]:
        agents = working_agents(self.request.user).select_related("account", "grant")
        context: dict[str, Any] = super().get_context_data(**given)
        return context | {
            "host": self._host(),
            "is_local": self._host() in rules.LOOPBACK_HOSTS,
            "publisher": rules.redirect_host(context["client"].id),
            "rows": [
                (agent, getattr(agent, "grant", None) or Grant())
                for agent in agents.order_by("-created_at")
            ],
        }

    def _host(self) -> str:
        return str(rules.redirect_host(self._request_info["redirect_uri"]))


# Browsers hold every redirect that follows a form to `form-action`, the client's own ones too.
@csp_replace({"form-action": None})
@owners_page
def consent(request: HttpRequest, owner: Owner) -> HttpResponse:
    def create(data: dict[str, Any]) -> str:
        return f"{request.get_full_path()}&agent={create_from_form(owner, data).agent.id}"

    chosen = request.GET.get("agent")
    try:
        request.GET = only(request.GET, PARAMETERS)  # type: ignore[assignment]
        request.META["QUERY_STRING"] = request.GET.urlencode()
        _check_client(request, owner)
    except OAuth2Error:
        return _refusal(request)
    except ApiError as error:
        return _refusal(request, str(error.message), status=error.status)
    except ValidationError:
        return _refusal(request, gettext("The assistant’s published description cannot be used."))
    form = BriefAgentForm.of(request, name="new_agent")
    page = Consent.as_view(extra_context={"new_agent_form": form, "chosen": chosen})
    return form.act(request, create) or page(request)


def _check_client(request: HttpRequest, owner: Owner) -> None:
    client_id = request.GET.get("client_id", "")
    clients.fetch_if_published(client_id, owner)
    client = Client.objects.filter(id=client_id).first()
    if client is None:
        raise BadRequest(
            gettext("We do not know this assistant. Remove this site from it, and add it again.")
        )
    if not rules.is_registered(request.GET.get("redirect_uri", ""), client.get_redirect_uris()):
        raise BadRequest(
            gettext("The assistant asks to send you to an address that it has not registered.")
        )
    if not all(map(rules.is_our_resource, request.GET.getlist("resource"))):
        raise BadRequest(
            gettext("The assistant asks for another address than %s.") % rules.resource()
        )


def _from_us(response: HttpResponse) -> HttpResponse:
    """Name the issuer, so that a client of several servers cannot mistake one for another."""
    if "Location" in response:
        issuer = {"iss": settings.TAVERN_BASE_URL}
        response["Location"] = add_query_params(response["Location"], issuer)
    return response


def _refusal(
    request: HttpRequest, reason: str = "", *, way_back: str = "", status: int = 400
) -> HttpResponse:
    context = {"reason": reason, "way_back": way_back, "host": rules.redirect_host(way_back)}
    return render(request, "console/consent_refused.html", context, status=status)
