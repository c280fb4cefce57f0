"""Limits on users' text, and the forms in which text and time are compared and hashed."""

import hashlib
import unicodedata
from datetime import UTC, datetime

MAX_NAME = 64
MAX_TITLE = 200
MAX_PROSE = 4000


def fold(text: str) -> str:
    """Drop differences of case and width, in any script. SQLite can only do so for ASCII."""
    return unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", text).casefold())


def timestamp(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat(timespec="microseconds").replace("+00:00", "Z")


def sha256(content: str | bytes) -> str:
    return hashlib.sha256(content.encode() if isinstance(content, str) else content).hexdigest()
