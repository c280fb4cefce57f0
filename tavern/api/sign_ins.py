from typing import Any
from uuid import UUID

from tavern.accounts import credentials, queries
from tavern.accounts.actions import sign_ins
from tavern.accounts.errors import SignInNotFound
from tavern.accounts.models import Owner, SignIn
from tavern.core.api import fields
from tavern.core.api.fields import CamelCaseSerializer
from tavern.core.api.requests import ApiRequest
from tavern.core.api.routes import Routes

routes = Routes("owners", auth=credentials.OWNER)


class SignInDetail(CamelCaseSerializer):
    id = fields.Id()
    kind = fields.Choice(SignIn.Kind.values, help_text="A browser's session, or an API token.")
    current = fields.Boolean(help_text="It is the token of this request.")
    address = fields.Text(help_text="The IP address that signed in.")
    user_agent = fields.Text()
    created_at = fields.Time()
    expires_at = fields.Time()


class SignInList(CamelCaseSerializer):
    sessions = SignInDetail(many=True)


@routes.get("owner/sessions", response=SignInList, paged=True)
def list_sessions(request: ApiRequest[Owner]) -> dict[str, Any]:
    """List your browser sessions and your tokens."""
    current = credentials.id_of_token(str(request.auth))
    return {"sessions": request.page(queries.sign_ins_of(request.user, current, request.now))}


@routes.post("owner/sessions/end-others", response=None, status=204)
def end_other_sessions(request: ApiRequest[Owner]) -> None:
    """End all your sessions and tokens but this one. Agents' keys keep working.

    A token that is older than the list is ended too, even if it makes this call.
    """
    sign_ins.end_all(request.user, but=credentials.id_of_token(str(request.auth)))


@routes.delete("owner/sessions/<session_id>", response=None, status=204, errors=[SignInNotFound])
def end_session(request: ApiRequest[Owner], session_id: UUID) -> None:
    """End one of your sessions or tokens, which may be this one."""
    sign_ins.end(request.user, session_id)
