"""What an action raises when it will not do what it was asked."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import islice
from typing import TYPE_CHECKING, Any, NamedTuple

from django.utils.text import format_lazy
from django.utils.translation import gettext_lazy

from tavern.core.languages import speaking

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise

MAX_ERRORS = 100
MAX_QUOTED_KEY = 200


class ApiError(Exception):
    """A subclass sets its HTTP status, its code, and a message that says what to do next."""

    status: int
    code: str
    message: StrOrPromise

    def __init__(self, message: StrOrPromise | None = None, **extra: Any) -> None:
        self.message = message or self.message
        self.extra = extra
        self.headers: dict[str, str] = {}
        super().__init__(self.message)

    @speaking(None)  # the API speaks English whatever the pages speak
    def envelope(self) -> dict[str, Any]:
        return {"error": self.code, "message": str(self.message), **self.extra}


class FieldError(NamedTuple):
    """One thing wrong with a request's body."""

    path: tuple[str | int, ...]
    code: str
    message: str

    def __str__(self) -> str:
        return f"{'.'.join(map(str, self.path))}: {self.message}" if self.path else self.message


def _brief(error: FieldError) -> FieldError:
    """A key may be most of the body, and every error beneath it would repeat it."""
    path = (
        f"{step[:MAX_QUOTED_KEY]}…" if isinstance(step, str) and step[MAX_QUOTED_KEY:] else step
        for step in error.path
    )
    return error._replace(path=tuple(path))


class InvalidBody(ApiError):
    status, code = 400, "INVALID_BODY"
    message = "The body is not valid; `details` names each fault, up to 100."

    def __init__(self, errors: Iterable[FieldError]) -> None:
        self.errors = [_brief(error) for error in islice(errors, MAX_ERRORS + 1)]
        more = f" ({len(self.errors) - 1} more in details)" if self.errors[1:] else ""
        if len(self.errors) > MAX_ERRORS:
            self.errors.pop()
            more = f" (details has the first {MAX_ERRORS} faults, and there are more)"
        details = [error._asdict() for error in self.errors]
        super().__init__(f"{self.errors[0]}{more}", details=details)

    @classmethod
    def at(cls, *path: str | int, code: str, message: str) -> InvalidBody:
        return cls([FieldError(path, code, message)])


class InvalidId(ApiError):
    status, code = 400, "INVALID_ID"
    message = "An id in the path is not a UUID."


class InvalidLimit(ApiError):
    status, code = 400, "INVALID_LIMIT"
    message = "A limit is a whole number from 1 to 200."


class InvalidCursor(ApiError):
    status, code = 400, "INVALID_CURSOR"
    message = "The cursor did not come from this list. Start again without one."


class InvalidCategory(ApiError):
    status, code = 400, "INVALID_CATEGORY"
    message = "There is no such category."


class InvalidQuery(ApiError):
    status, code = 400, "INVALID_QUERY"
    message = "A query parameter is not valid."


class BadRequest(ApiError):
    status, code = 400, "BAD_REQUEST"
    message = "The request is malformed, or its Host is not the one in TAVERN_BASE_URL."


class Unauthorized(ApiError):
    status, code = 401, "UNAUTHORIZED"
    message = "The credential is missing, wrong or of the wrong kind."

    def __init__(self, message: str | None = None) -> None:
        super().__init__(message)
        self.headers["WWW-Authenticate"] = "Bearer"


class Forbidden(ApiError):
    status, code = 403, "FORBIDDEN"
    message: StrOrPromise = "This is not yours to do."


class NotFound(ApiError):
    status, code = 404, "NOT_FOUND"
    message = "There is no such route. /v1/openapi.json lists them all."


class MethodNotAllowed(ApiError):
    status, code = 405, "METHOD_NOT_ALLOWED"
    message = "This route does not take that method. The Allow header lists those it takes."


class RequestTimeout(ApiError):
    status, code = 408, "REQUEST_TIMEOUT"
    message = "The body took too long to arrive. Nothing was done; send it again."


class QuotaExceeded(ApiError):
    status, code = 409, "QUOTA_EXCEEDED"
    message = "No more of these are allowed on this order."


class PayloadTooLarge(ApiError):
    status, code = 413, "PAYLOAD_TOO_LARGE"
    message = "The body is over the limit: 1 MiB, or 8 MiB for a delivery."


class RateLimited(ApiError):
    status, code = 429, "RATE_LIMITED"
    message = "Too many requests. Wait for as many seconds as Retry-After says."

    def __init__(self, retry_after_seconds: int) -> None:
        message = gettext_lazy("Too many requests. Try again in {seconds} s.")
        super().__init__(format_lazy(message, seconds=retry_after_seconds))
        self.headers["Retry-After"] = str(retry_after_seconds)


class InternalError(ApiError):
    status, code = 500, "INTERNAL_ERROR"
    message = "The server failed. It is safe to retry with the same Idempotency-Key."


class Unavailable(ApiError):
    status, code = 503, "UNAVAILABLE"
    message = "The database is not answering. It is safe to retry with the same Idempotency-Key."


class StorageUnavailable(Unavailable):
    message = "The site's file storage is full or not answering. Nothing was changed; try again."
