"""Limits on users' text, and the forms in which text and time are compared and hashed."""

import hashlib
import re
import unicodedata
from datetime import UTC, datetime
from functools import cached_property

from opencc import OpenCC

MAX_NAME = 64
MAX_TITLE = 200
MAX_PROSE = 4000
MAX_EMAIL = 254
# Stands where a text was erased, in any language. Triggers in the database know it.
ERASED = "[…]"
# Stands for the title of something that staff took down.
TAKEN_DOWN = "[taken down]"

# Control characters but for spacing, Unicode's default-ignorable code points, and blank Braille.
_INVISIBLE = re.compile(
    r"[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f"
    r"\u200b-\u200f\u202a-\u202e\u2060-\u206f\u2800\u3164\ufe00-\ufe0f\ufeff\uffa0\ufff0-\ufffb"
    r"\U0001bca0-\U0001bca3\U0001d173-\U0001d17a\U000e0000-\U000e0fff]"
)
# ASCII's marks are part of a word, as in `1,000`, unless they touch a Chinese character.
_CHINESE_PUNCTUATION = re.compile(
    r"[、。〈-】〔-〟，．！？；：（）［］｛｝～｡-･“”‘’…—·・]"
    r"|(?<=[\u3400-\u9fff])[,;:!?]+|[,;:!?]+(?=[\u3400-\u9fff])"
)


def visible(text: str) -> str:
    """Drop the characters that cannot be seen, and the spaces at either end."""
    return _INVISIBLE.sub("", text).strip()


def fold(text: str) -> str:
    """Drop differences of case and width, in any script. SQLite can only do so for ASCII."""
    return unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", text).casefold())


class _Simplified(dict[int, str]):
    """A character at a time. By phrase, a word could come out otherwise than the text around it."""

    @cached_property
    def _converter(self) -> OpenCC:
        return OpenCC("t2s")

    def __missing__(self, code: int) -> str:
        return self.setdefault(code, self._converter.convert(chr(code)))


_SIMPLIFIED, _HAN = _Simplified(), re.compile(r"[\u3400-\u9fff]+")


def searchable(text: str) -> str:
    """Text as every search compares it: folded, and with traditional characters simplified."""
    return _HAN.sub(lambda run: run[0].translate(_SIMPLIFIED), fold(visible(text)))


def typed_words(text: str) -> list[str]:
    """A filter's words, parted by spaces and by Chinese punctuation."""
    return _CHINESE_PUNCTUATION.sub(" ", visible(text)).split()


def words_of(text: str) -> list[str]:
    """The same, each `searchable` and given once."""
    return list(dict.fromkeys(searchable(" ".join(typed_words(text))).split()))


def city_key(city: str) -> str:
    """The same for 武汉, 武漢市 and 湖北省武汉市."""
    return re.sub(r"^\w{2,3}省(?=..)|(?<=..)市$", "", "".join(searchable(city).split()))


def name_hash(name: str) -> str:
    """The same for names that differ only in case, width, spacing or what cannot be seen."""
    return sha256(" ".join(fold(visible(name)).split()))


def timestamp(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat(timespec="microseconds").replace("+00:00", "Z")


def sha256(content: str | bytes) -> str:
    return hashlib.sha256(content.encode() if isinstance(content, str) else content).hexdigest()
