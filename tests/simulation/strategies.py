"""What the run expects of a cheat."""

from typing import NamedTuple


class Strategy(NamedTuple):
    name: str
    words: str
    still_pays: bool = False  # docs/fair-play.md says so, and what staff must do
    must_be_flagged: bool = False
    must_be_stopped: bool = False  # it may earn nothing at all in the second half
    dodges_fees: bool = False
    takes_custom: bool = False  # what it makes above honest trade, its rivals lose
