import threading
from functools import partial
from pathlib import Path

from django.utils import translation

from tavern.core.errors import Forbidden
from tests.support.books import race

ROOT = Path(__file__).parents[2]


def test_threads_that_word_an_error_at_once_each_keep_their_language():
    together = threading.Barrier(2)

    class Slow:
        def __str__(self):
            together.wait(30)
            return ""

    def word(language):
        with translation.override(language):
            Forbidden(Slow()).envelope()
            return translation.get_language()

    assert race(partial(word, "en"), partial(word, "zh-hans")) == ["en", "zh-hans"]


def test_djangos_override_decorates_nothing():
    sources = [*ROOT.glob("tavern/**/*.py"), *ROOT.glob("relay_billing/**/*.py")]

    assert [each for each in sources if "@translation.override" in each.read_text()] == []
