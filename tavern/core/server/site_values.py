"""Converters for the settings that make a market the operator's own."""

import mimetypes
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any
from unicodedata import normalize
from urllib.parse import urlsplit

from django.utils.functional import lazy
from django.utils.translation import get_language


def bilingual(text: str) -> Any:
    """`中文|English`, or one text for both, as a lazy string in the reader's language."""
    names = [each.strip() for each in re.split("[|｜]", text)]
    if len(names) > 2 or not all(each and each.isprintable() for each in names):
        raise ValueError("must be one line: a name, or 中文|English")
    return lazy(lambda: names[0] if str(get_language()).startswith("zh") else names[-1], str)()


def categories(text: str) -> dict[str, Any]:
    found = {}
    for item in filter(str.strip, re.split("[,，]", text)):
        code, _, label = map(str.strip, item.partition("="))
        if not re.fullmatch("[a-z][a-z0-9_]{0,15}", code) or code in found:
            raise ValueError(
                "must be like `legal=法律|Legal, video`: each code once, in up to 16 small"
                " letters, digits or underscores"
            )
        found[code] = bilingual(label or code)
    return found


def between(least: int, most: int) -> Callable[[str], int]:
    def convert(text: str) -> int:
        if not text.isdecimal() or not least <= int(text) <= most:
            raise ValueError(f"must be a whole number from {least} to {most}")
        return int(text)

    return convert


def basis_points(text: str) -> int:
    found = re.fullmatch(r"(\d\d?)(?:\.(\d\d?))? ?%?", normalize("NFKC", text))
    if not found:
        raise ValueError("must be a percentage from 0 to 99.99, such as 5 or 2.5")
    return int(found[1] + (found[2] or "").ljust(2, "0"))


def link(text: str) -> str:
    url = urlsplit(text)
    if text and not (url.scheme in ("http", "https") and url.hostname):
        raise ValueError("must be a whole address, such as https://example.org/terms")
    return text


def picture(text: str) -> Path | None:
    if not text:
        return None
    path = Path(text).expanduser().resolve()
    if not (mimetypes.guess_type(path)[0] or "").startswith("image/") or not path.is_file():
        raise ValueError("must be the path of a picture, such as a .png or .svg file")
    return path
