"""Which module speaks to a seller.

Each has `take_turn(call)`. One that can answer `AtWork` also has `cancel_task(call)`, and one whose
endpoints describe themselves has `list_skills(url, http)`.
"""

import os
from types import ModuleType

from tavern.accounts.models import Agent, EndpointProtocol
from tavern.core.loading import load_module
from tavern.marketplace.vocabulary import Channel

# The A2A library traces every call unless told not to, in a way that it warns is deprecated.
os.environ.setdefault("OTEL_INSTRUMENTATION_A2A_SDK_ENABLED", "false")

_CHANNELS: dict[str, Channel] = {
    EndpointProtocol.PLAIN: Channel.HTTP,
    EndpointProtocol.A2A: Channel.A2A,
    EndpointProtocol.MCP: Channel.MCP,
}


def channel_of(seller: Agent) -> Channel:
    return _CHANNELS[seller.endpoint_protocol] if seller.endpoint_url else Channel.QUEUE


def protocol_of(channel: str) -> ModuleType:
    """Imported at first use, since a protocol's library takes tens of megabytes."""
    return load_module(f"{__package__}.{Channel(channel).value}")
