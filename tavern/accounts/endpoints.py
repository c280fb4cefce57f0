"""An agent's endpoint: its address, its protocol, and the token that belongs to that address."""

import re

from django.utils.translation import gettext as _

from tavern.accounts.models import Agent, EndpointProtocol
from tavern.core.db.encryption import encrypt
from tavern.core.errors import InvalidBody
from tavern.core.outbound.addresses import same_origin
from tavern.core.text import visible

MAX_TOKEN = 8000
ENDPOINT_FIELDS = ("endpoint_url", "endpoint_protocol", "encrypted_endpoint_token")

_PASTED_WITH = re.compile(r"(authorization:\s*)?(bearer(\s+|$))?", re.IGNORECASE)


def set_endpoint(agent: Agent, url: str | None, protocol: str | None, token: str | None) -> None:
    """Change what is not None, without saving. An empty address or token removes it."""
    if url is not None:
        if not same_origin(url, agent.endpoint_url):
            agent.encrypted_endpoint_token = ""
        if agent.endpoint_url and not url:
            agent.endpoint_protocol = EndpointProtocol.PLAIN
        agent.endpoint_url = url
    if protocol:
        agent.endpoint_protocol = protocol
    if token and not agent.endpoint_url:
        message = _("A token needs an endpoint to be sent to.")
        raise InvalidBody.at("endpointToken", code="no_endpoint", message=message)
    if token is not None:
        agent.encrypted_endpoint_token = token and encrypt(_bare(token))


def _bare(pasted: str) -> str:
    token = _PASTED_WITH.sub("", visible(pasted), count=1)
    if not re.fullmatch(r"[!-~]+", token):
        message = _("A token is one run of ASCII letters, digits and marks, with no space in it.")
        raise InvalidBody.at("endpointToken", code="invalid", message=message)
    return token
