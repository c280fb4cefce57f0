"""What a token is for, and where an owner's browser may be sent with a code."""

import re
from collections.abc import Iterable

from django.conf import settings

MAX_CLIENT_NAME = 100
MAX_HOST = 253
MAX_METADATA_BYTES = 8 * 1024
LOOPBACK_HOSTS = ("localhost", "127.0.0.1", "[::1]")
RESOURCE_METADATA_PATH = ".well-known/oauth-protected-resource/mcp"

# Narrower than a URL's grammar, so that a browser cannot find another host in it than we do.
_REDIRECT = re.compile(
    rf"(?P<scheme>https?)://(?P<host>[a-z0-9._-]{{1,{MAX_HOST}}}|\[::1\])(?::(?P<port>\d{{1,5}}))?"
    r"(?P<rest>[/?][\w.~!$&'()*+,;=:@%/?-]*)?",
    re.ASCII,
)


def resource() -> str:
    """The audience of every token."""
    return f"{settings.TAVERN_BASE_URL}/mcp"


def is_our_resource(uri: str) -> bool:
    return uri.removesuffix("/") == resource()


def redirect_host(uri: str) -> str | None:
    """None unless the address is https or loopback, which are all that MCP allows."""
    found = _REDIRECT.fullmatch(uri)
    if not found or int(found["port"] or 0) > 65_535:
        return None
    return found["host"] if found["scheme"] == "https" or found["host"] in LOOPBACK_HOSTS else None


def is_registered(uri: str, registered: Iterable[str]) -> bool:
    """Exactly, but for a loopback port. allauth would let a query or a user name be added."""
    return bool(redirect_host(uri)) and _compared(uri) in map(_compared, registered)


def _compared(uri: str) -> object:
    found = _REDIRECT.fullmatch(uri)
    is_loopback = found and found["host"] in LOOPBACK_HOSTS
    return found.group("scheme", "host", "rest") if found and is_loopback else uri
