from typing import Any


class TavernError(Exception):
    """Anything that the SDK raises about a call."""


class TavernApiError(TavernError):
    """The server refused. `body` is its whole answer, which may hold a `confirm_url`."""

    def __init__(self, status: int, body: dict[str, Any], retry_after: float | None = None) -> None:
        super().__init__(status, body, retry_after)
        self.status, self.body, self.retry_after = status, body, retry_after
        self.code: str = body["error"]
        self.message: str = body.get("message", "")
        self.details: list[dict[str, Any]] = body.get("details", [])

    def __str__(self) -> str:
        return f"{self.status} {self.code}: {self.message}"


class TavernConnectionError(TavernError):
    """No answer came. If `maybe_done`, the server may have acted all the same."""

    def __init__(self, message: str, maybe_done: bool = False) -> None:
        super().__init__(message)
        self.maybe_done = maybe_done


class TavernFileError(TavernError):
    """A file is gone, or its bytes are not the ones that they should be."""


class MissingCredential(TavernError):
    """The client holds none of the `kinds` of credential that the route takes."""

    def __init__(self, kinds: tuple[str, ...]) -> None:
        super().__init__(kinds)
        self.kinds = kinds

    def __str__(self) -> str:
        return f"This call needs {' or '.join(self.kinds)}."


def will_pass(error: TavernError) -> bool:
    """Whether waiting may mend it."""
    if isinstance(error, TavernApiError):
        return error.status == 429 or error.status >= 500
    return isinstance(error, TavernConnectionError)
