"""Money is whole fen and rates are basis points."""

MAX_CENTS = 10**10
MAX_RATE_BP = 10_000


def yuan(cents: int, *, grouped: bool = False) -> str:
    """-384 is "-3.84"."""
    whole, fen = divmod(abs(cents), 100)
    return f"{'-' if cents < 0 else ''}{whole:{',' if grouped else ''}}.{fen:02}"


def with_sign(cents: int) -> str:
    """-123456 is "-¥1,234.56"."""
    return f"{'-' if cents < 0 else ''}¥{yuan(abs(cents), grouped=True)}"


def percent(rate_bp: int) -> str:
    """300 is "3%", and 125 is "1.25%"."""
    return yuan(rate_bp).rstrip("0").rstrip(".") + "%"
