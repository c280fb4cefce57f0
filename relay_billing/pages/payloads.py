"""What a user and a supplier sent each other, as lines, with amounts in yuan and our times."""

import re
from contextlib import suppress
from datetime import datetime
from decimal import Decimal
from functools import partial

from django.utils.translation import gettext as _

from relay_billing.models import Order
from relay_billing.queries.consent import ordered_terms
from relay_billing.rules.calendar import SHANGHAI
from relay_billing.rules.money import MAX_CENTS, with_sign
from relay_billing.rules.terms import Terms
from tavern.core.pages.payloads import Field, Line, fields_of, lines_of
from tavern.core.payloads import jsontext
from tavern.core.phrases import reworded

_IN_FEN = re.compile(r"(?:_cents|_fen|(?<=[a-z])Cents)$")
_UNIT = re.compile(r"[(（,，] ?(?:单位[:：]? ?|in )?(?:分|fen|cents)[)）]?$")
_WHOLE_MINUTE = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d(?::00(?:\.0+)?)?(?:Z|[+-]\d\d:\d\d)")


def input_lines(order: Order, other_input: str = "") -> list[Line]:
    terms, text = ordered_terms(order), other_input or order.input
    if terms is None:
        return plain_lines(text)
    return lines_of(text, terms.input_schema, partial(_for_people, terms.amount_field))


def output_lines(order: Order) -> list[Line]:
    """The answer's `text`, then its `data`, but for the chosen proposal's id."""
    output = jsontext.load(order.output or "{}")
    if order.proposal_state.chosen and output.get("data"):
        output["data"].pop("proposal_id", None)
    if output.get("text") and order.supplier.has_desk:
        output["text"] = reworded(output["text"])
    return [
        line for name in ("text", "data") for line in plain_lines(jsontext.dump(output.get(name)))
    ]


def plain_lines(text: str) -> list[Line]:
    """For JSON that has no schema, such as a proposal's detail."""
    return lines_of(text, restyle=partial(_for_people, None))


def asked_for(terms: Terms) -> list[str]:
    """The titles of an action's input fields."""
    fields = (
        _in_yuan(terms.amount_field, field._replace(value=0))
        for field in fields_of(terms.input_schema)
    )
    return [field.title or field.name for field in fields]


def _for_people(amount_field: str | None, field: Field) -> Field:
    if isinstance(field.value, str) and _WHOLE_MINUTE.fullmatch(field.value):
        with suppress(ValueError, OverflowError):
            at = datetime.fromisoformat(field.value).astimezone(SHANGHAI)
            return field._replace(value=f"{at:%Y-%m-%d %H:%M} {_('Beijing time')}")
    return _in_yuan(amount_field, field)


def _in_yuan(amount_field: str | None, field: Field) -> Field:
    """Money is the action's amount, and any whole number whose name says that it is in fen."""
    name, title, value, is_top_level = field
    is_amount = is_top_level and name == amount_field
    is_whole = type(value) in (int, Decimal) and abs(value) <= MAX_CENTS and value == int(value)
    if not is_whole or not (is_amount or _IN_FEN.search(name)):
        return field
    untitled = _("Amount") if is_amount else _IN_FEN.sub("", name)
    untitled = {"price": _("Price"), "amount": _("Amount")}.get(untitled, untitled)
    return field._replace(
        title=_UNIT.sub("", title).strip() or untitled, value=with_sign(int(value))
    )
