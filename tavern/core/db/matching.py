"""The every-word filter of the lists."""

import re
from collections import defaultdict
from functools import cache
from typing import Any

from django.db.models import F, Lookup, Q

from tavern.core.text import searchable, typed_words, words_of


def holding_each_word(column: str, text: str) -> Q:
    """For a column that is stored `searchable`."""
    return Q(*(Q((f"{column}__contains", word)) for word in words_of(text)))


def holding_each_character(column: str, text: str) -> Q:
    """Implied by `holding_each_word`. It lets an index find Chinese, where trigrams cannot."""
    wanted = "".join(each for each in "".join(words_of(text)) if not each.isascii())
    return Q(_HoldsCharacters(F(column), wanted)) if wanted else Q()


class _HoldsCharacters(Lookup):
    prepare_rhs = False

    def as_postgresql(self, compiler: Any, connection: Any) -> Any:
        """The left side is word for word the expression of the index `listing_characters`."""
        column, _ = self.process_lhs(compiler, connection)
        held = f"string_to_array(regexp_replace({column}, '[ -~]+', '', 'g'), NULL)"
        return f"{held} @> string_to_array(%s, NULL)", [self.rhs]

    def as_sqlite(self, compiler: Any, connection: Any) -> Any:
        return "TRUE", []


def spelling_each_word(text: str, *columns: str) -> Q:
    """For names and titles that are stored only as they were written. No index helps it."""
    patterns = dict.fromkeys("".join(map(_any_form, word)) for word in typed_words(text))
    return Q(
        *(
            Q(*((f"{column}__regex", pattern) for column in columns), _connector=Q.OR)
            for pattern in patterns
        )
    )


def _any_form(character: str) -> str:
    plain = searchable(character)
    forms = {character, *_other_forms().get(plain, ""), plain if len(plain) == 1 else character}
    return f"[{re.escape(''.join(sorted(forms)))}]"


@cache
def _other_forms() -> dict[str, str]:
    """For each searchable character, those of another case, width or script that become it."""
    forms = defaultdict[str, str](str)
    for character in map(chr, range(0x10000)):
        if (plain := searchable(character)) and plain != character:
            forms[plain] += character
    return dict(forms)
