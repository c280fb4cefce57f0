"""JSON in which a `Decimal` keeps all its digits."""

import json
import re
from decimal import Decimal
from typing import Any, NoReturn
from uuid import uuid4


def dump(value: Any, *, indent: int | None = None) -> str:
    # The encoder has no hook for numbers, so a Decimal goes through it as a marked string.
    mark = uuid4().hex

    def marked(number: Any) -> str:
        if not isinstance(number, Decimal) or not number.is_finite():
            raise TypeError(f"JSON cannot hold {number!r}.")
        return f"{mark}{number}"

    text = json.dumps(
        value,
        ensure_ascii=False,
        allow_nan=False,
        indent=indent,
        default=marked,
        separators=(",", ": " if indent else ":"),
    )
    return re.sub(f'"{mark}([^"]*)"', r"\1", text)


def load_exactly(text: str | bytes) -> Any:
    """Read JSON with its fractions as `Decimal`. Raises ValueError for anything else."""
    try:
        return json.loads(text, parse_float=Decimal, parse_constant=_refuse)
    except (RecursionError, ArithmeticError):
        raise ValueError("it is nested too deeply or holds too large a number") from None


def _refuse(constant: str) -> NoReturn:
    raise ValueError(f"{constant} is not a JSON number")
