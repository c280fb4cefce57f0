"""Logs: one JSON object a line, with the id of the request that wrote it and no secret."""

import re
from contextvars import ContextVar
from logging import LogRecord
from typing import Any

from pythonjsonlogger.json import JsonFormatter

request_id: ContextVar[str | None] = ContextVar("request_id", default=None)

# Nothing logs these on purpose, but an exception's message can quote anything. Callers choose some
# of that text, so no branch may scan far and then fail at many places: that takes quadratic time.
_SECRETS = re.compile(
    r"(?P<escape>\\.)"  # stepped over whole, so that the line stays JSON
    r"|(?:tv2_|rsk_|whsec_|inv_)[\w+/=-]{16,}"  # keys, signing secrets and invitations
    r"|eyJ[\w-]{4,}(?:\.[\w-]+){0,2}"  # owners' tokens
    r"|(?<=/)[0-9a-z]{6,7}-[0-9a-f]{32}"  # the token in a password reset link
    r"|(?<=/)[\w-]+(?::|%3A)\w{6}(?::|%3A)[\w-]{43}"  # a signed key in a mailed link
    r"|(?<=://)[^/\s\"\\:]*:[^/\s\"\\]+(?=@)"  # a password in a URL
)


class Formatter(JsonFormatter):
    def __init__(self) -> None:
        super().__init__(
            ["levelname", "name", "message"],
            rename_fields={"levelname": "level", "name": "logger"},
            timestamp="time",
            json_ensure_ascii=False,
        )

    def add_fields(
        self, log_data: dict[str, Any], record: LogRecord, message_dict: dict[str, Any]
    ) -> None:
        super().add_fields(log_data, record, message_dict)
        # Django attaches the request, and Celery a task's arguments.
        for bulky in ("request", "data", "color_message"):
            log_data.pop(bulky, None)
        log_data["request_id"] = request_id.get()

    def format(self, record: LogRecord) -> str:
        return _SECRETS.sub(lambda found: found["escape"] or "[secret]", super().format(record))
