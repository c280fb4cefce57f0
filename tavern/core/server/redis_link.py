"""Redis only makes things sooner or fairer, so no request may fail or wait long for it."""

import logging
import ssl
import time
from collections.abc import Callable
from functools import cache
from typing import TypeVar

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from kombu.exceptions import OperationalError
from redis import ConnectionPool, Redis, RedisError
from redis.backoff import NoBackoff
from redis.retry import Retry

T = TypeVar("T")

TIMEOUT_SECONDS = 1
REST_SECONDS = 3

logger = logging.getLogger(__name__)
_resting_until = 0.0


@cache
def client() -> Redis:
    """Threads that come first may each make one. A discarded one must leave its pool open."""
    pool = ConnectionPool.from_url(
        settings.REDIS_URL,
        socket_timeout=TIMEOUT_SECONDS,
        socket_connect_timeout=TIMEOUT_SECONDS,
        retry=Retry(NoBackoff(), retries=0),
    )
    return Redis(connection_pool=pool)


def require_a_trusted_certificate() -> None:
    """A Redis that is down comes back by itself. One whose certificate fails never does."""
    try:
        client().ping()
    except RedisError as error:
        if isinstance(cause := error.__context__, ssl.SSLCertVerificationError):
            raise ImproperlyConfigured(
                f"REDIS_URL: the server's certificate is not trusted ({cause.verify_message})."
                " Name a private authority with ?ssl_ca_certs=/path/to/ca.pem"
            ) from None


def attempt(use: Callable[[], T]) -> T | None:
    """Return `use()`, or None if Redis fails. After a failure Redis is left alone for a while."""
    global _resting_until
    if time.monotonic() < _resting_until:
        return None
    try:
        return use()
    except (RedisError, OperationalError) as error:
        _resting_until = time.monotonic() + REST_SECONDS
        logger.warning("Redis is not answering, so going on without it: %s", error)
        return None
