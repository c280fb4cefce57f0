"""Reads settings from the environment. A bad one raises an error that names it."""

import math
import os
import secrets
import ssl
import tempfile
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta
from email.utils import parseaddr
from ipaddress import ip_network
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

from django.core.exceptions import ImproperlyConfigured
from environ import Env
from redis.connection import to_bool

T = TypeVar("T")

_TEN_YEARS = timedelta(days=3650)
_SWITCHES = dict.fromkeys(("1", "on", "true", "yes"), True) | dict.fromkeys(
    ("0", "off", "false", "no"), False
)


def read(name: str, default: str, convert: Callable[[str], T]) -> T:
    """An empty variable counts as unset. The value is never shown: it may hold a password."""
    try:
        return convert(os.environ.get(name, "").strip() or default)
    except (ValueError, OSError) as error:
        raise ImproperlyConfigured(f"{name}: {error}") from None


def switch(text: str) -> bool:
    if text.lower() not in _SWITCHES:
        raise ValueError("must be 1 or 0 (or on or off)")
    return _SWITCHES[text.lower()]


def log_level(text: str) -> str:
    if text.lower() not in ("info", "warning", "error"):
        raise ValueError("must be info, warning or error")
    return text.upper()


def signup(text: str) -> str:
    if text.lower() not in ("open", "verified", "closed"):
        raise ValueError("must be open, verified or closed")
    return text.lower()


def count(text: str) -> int:
    if not text.isdecimal():
        raise ValueError("must be a whole number, 0 or more")
    return int(text)


def positive(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise ValueError("must be a whole number, 1 or more")
    return int(text)


def duration(text: str) -> timedelta:
    try:
        seconds = float(text)
    except ValueError:
        seconds = math.nan
    if not 0.001 <= seconds <= _TEN_YEARS.total_seconds():
        raise ValueError("must be a number of seconds, from 0.001 to ten years")
    return timedelta(seconds=seconds)


def duration_or_never(text: str) -> timedelta | None:
    return None if text.strip() == "0" else duration(text)


def networks(text: str) -> list[str]:
    return [str(ip_network(each, strict=False)) for each in text.replace(",", " ").split()]


def folder(text: str) -> Path:
    path = Path(text).expanduser().resolve()
    path.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not os.access(path, os.W_OK):
        raise ValueError(f"{path} cannot be written to")
    return path


def base_url(text: str) -> str:
    url = urlsplit(_url(text, "http", "https"))
    if not url.hostname or url.path.strip("/") or url.query or url.fragment or url.username:
        raise ValueError("must be a scheme and a host, such as https://tavern.example.com")
    return f"{url.scheme}://{url.netloc.lower()}"


def redis_url(text: str) -> str:
    """Spell out the TLS options, for which Celery and redis-py have different defaults."""
    if not text:
        return ""
    url = urlsplit(_url(text, "redis", "rediss"))
    options = dict(parse_qsl(url.query))
    if url.scheme == "redis":
        if any(name.startswith("ssl_") for name in options):
            raise ValueError("must start with rediss:// to take ssl_ options")
        return text
    checking = options.get("ssl_cert_reqs", "required").lower().removeprefix("cert_")
    if checking not in ("required", "optional", "none"):
        raise ValueError("ssl_cert_reqs must be required, optional or none")
    options["ssl_cert_reqs"] = checking
    checks_name = to_bool(options.get("ssl_check_hostname", "1"))  # type: ignore[no-untyped-call]
    options["ssl_check_hostname"] = str(checks_name)
    _ca_file(text)
    return url._replace(query=urlencode(options)).geturl()


def database(text: str) -> dict[str, Any]:
    if not text:
        return {}
    return dict(Env.db_url_config(_url(text, "postgres", "postgresql", "sqlite")))


def mail_server(text: str) -> dict[str, Any]:
    if not text:
        return {}
    return {
        **Env.email_url_config(_url(text, "smtp", "smtp+tls", "smtp+ssl")),
        "EMAIL_BACKEND": "tavern.core.outbound.smtp.EmailBackend",
        "EMAIL_CA_FILE": _ca_file(text),
    }


def bucket(text: str) -> dict[str, Any]:
    """The options of django-storages' S3 back end."""
    if not text:
        return {}
    url = urlsplit(_url(text, "s3"))
    options = dict(parse_qsl(url.query))
    if not url.hostname or url.port or bool(url.username) != bool(url.password):
        raise ValueError("must be like s3://key:secret@bucket/prefix, the secret percent-encoded")
    if options.keys() - {"endpoint_url", "region"}:
        raise ValueError("takes only the options endpoint_url and region")
    if not options.get("endpoint_url", "http://").startswith(("http://", "https://")):
        raise ValueError("endpoint_url must start with http:// or https://")
    return {
        "bucket_name": url.hostname,
        "location": unquote(url.path).strip("/"),
        "endpoint_url": options.get("endpoint_url"),
        "region_name": options.get("region"),
        **(
            {"access_key": unquote(url.username), "secret_key": unquote(url.password)}
            if url.username and url.password
            else {}
        ),
    }


def mail_address(text: str) -> str:
    if "@" not in parseaddr(text)[1] or not text.isprintable():
        raise ValueError("must be an address, such as Reef Tavern <tavern@example.com>")
    return text


def secret_key(text: str) -> str:
    if text and (len(text) < 32 or len(text.split()) > 1):
        raise ValueError("must be at least 32 characters, with no space or line break")
    return text


def generated_secrets(path: Path) -> list[str]:
    """Read the secrets in `path`, making one first if need be. Racing processes get the same."""
    if not path.exists():
        with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft:  # mode 0600
            draft.write(secrets.token_urlsafe(48))
            draft.flush()
            os.fsync(draft.fileno())
            with suppress(FileExistsError):
                os.link(draft.name, path)
    if not (found := path.read_text().strip().splitlines()):
        raise ImproperlyConfigured(f"TAVERN_SECRET_KEY: it is not set, and {path} is empty")
    return found


def _ca_file(url: str) -> str:
    """The private certificate authority that a URL names, if any."""
    if path := dict(parse_qsl(urlsplit(url).query)).get("ssl_ca_certs", ""):
        try:
            ssl.create_default_context(cafile=path)
        except OSError:
            raise ValueError("ssl_ca_certs must name a readable file of PEM certificates") from None
    return path


def _url(text: str, *schemes: str) -> str:
    try:
        url = urlsplit(text)
        _ = url.port
    except ValueError:
        raise ValueError("has a bad host or port; percent-encode any password") from None
    if url.scheme not in schemes:
        raise ValueError(f"must start with {' or '.join(f'{each}://' for each in schemes)}")
    return text
