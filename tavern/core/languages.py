from collections.abc import Iterator
from contextlib import contextmanager

from django.utils import translation


@contextmanager
def speaking(language: str | None) -> Iterator[None]:
    """For use as a decorator, where Django's own would give one thread another's language back."""
    with translation.override(language):
        yield
