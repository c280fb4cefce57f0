"""Counts requests in Redis, or in memory when embedded. With Redis down nothing is limited."""

import math
import time
from dataclasses import dataclass
from functools import cache

from django.conf import settings
from limits import RateLimitItem, RateLimitItemPerHour, RateLimitItemPerMinute
from limits.storage import MemoryStorage, RedisStorage
from limits.strategies import FixedWindowRateLimiter

from tavern.core import redis_link
from tavern.core.errors import RateLimited
from tavern.core.text import sha256


@dataclass(frozen=True)
class RateLimit:
    name: str
    allowance: RateLimitItem

    def count(self, who: str) -> None:
        """Count one use, and refuse it if the allowance was spent."""
        if not settings.TAVERN_RATE_LIMITS:
            return
        if redis_link.attempt(lambda: _limiter().hit(self.allowance, *self._key(who))) is False:
            raise RateLimited(self._seconds_left(who))

    def check(self, who: str) -> None:
        """Refuse if the allowance is spent, without counting."""
        if not settings.TAVERN_RATE_LIMITS:
            return
        if redis_link.attempt(lambda: _limiter().test(self.allowance, *self._key(who))) is False:
            raise RateLimited(self._seconds_left(who))

    def _seconds_left(self, who: str) -> int:
        window = redis_link.attempt(
            lambda: _limiter().get_window_stats(self.allowance, *self._key(who))
        )
        return max(1, math.ceil(window.reset_time - time.time())) if window else 1

    def _key(self, who: str) -> tuple[str, str]:
        return self.name, sha256(who)


FAILED_LOGINS = RateLimit("login", RateLimitItemPerMinute(10))
REGISTRATIONS = RateLimit("register", RateLimitItemPerHour(20))
FEEDBACK_POSTS = RateLimit("feedback", RateLimitItemPerMinute(5))
AGENT_REQUESTS = RateLimit("agent", RateLimitItemPerMinute(1200))


@cache
def _limiter() -> FixedWindowRateLimiter:
    if not settings.REDIS_URL:
        return FixedWindowRateLimiter(MemoryStorage())
    pool = redis_link.client().connection_pool
    return FixedWindowRateLimiter(RedisStorage(settings.REDIS_URL, connection_pool=pool))
