"""Which endpoints the platform may call."""

import socket
from ipaddress import IPv4Address, IPv6Address, IPv6Network, ip_address

from django.conf import settings
from django.utils.translation import gettext as _
from yarl import URL

MAX_URL = 2000

_NAT64 = IPv6Network("64:ff9b::/96")


def is_public(address: IPv4Address | IPv6Address) -> bool:
    if isinstance(address, IPv6Address):
        if address in _NAT64:
            return is_public(IPv4Address(address.packed[-4:]))
        if inner := address.ipv4_mapped or address.sixtofour:
            return is_public(inner)
        if address.is_site_local:
            return False
    return address.is_global and not (address.is_multicast or address.is_reserved)


def may_connect_to(address: str) -> bool:
    return settings.TAVERN_ALLOW_PRIVATE_ENDPOINTS or is_public(ip_address(address))


def endpoint_error(text: str) -> str | None:
    """Say why `text` cannot be saved as an endpoint. Names are not looked up until a call."""
    try:
        url = URL(text)  # the parser that the call will use
        host = (url.raw_host or "").rstrip(".")
    except (ValueError, IndexError):  # yarl raises the latter for misplaced brackets
        return _("This is not a URL. Check its host and port.")
    if url.scheme not in ("http", "https") or not host or text != "".join(text.split()):
        return _("An endpoint is an http:// or https:// URL with no spaces.")
    if url.raw_user is not None or url.raw_password is not None:
        return _("An endpoint may not hold a user name or password. Check the webhook signature.")
    if not settings.TAVERN_ALLOW_PRIVATE_ENDPOINTS and _is_plainly_private(host):
        return _("The host is not public. The operator can set TAVERN_ALLOW_PRIVATE_ENDPOINTS=1.")
    return None


def same_origin(one: str, other: str) -> bool:
    first, second = URL(one), URL(other)
    return (first.scheme, first.host, first.port) == (second.scheme, second.host, second.port)


def _is_plainly_private(host: str) -> bool:
    if host == "localhost" or host.endswith(".localhost"):
        return True
    try:
        # inet_aton also reads the short, octal and hex spellings that resolvers accept.
        return not is_public(ip_address(host if ":" in host else socket.inet_aton(host)))
    except (OSError, ValueError):
        return False
