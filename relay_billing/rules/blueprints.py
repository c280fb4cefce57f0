"""An action as its form has it: building its terms, and reading terms back."""

import re
from collections.abc import Collection
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from itertools import count
from typing import Any

from django.db.models import TextChoices
from django.utils.translation import pgettext_lazy

from relay_billing.rules.calendar import SHANGHAI
from relay_billing.rules.money import MAX_CENTS
from relay_billing.rules.terms import DEFAULT_LIFE_SECONDS, Terms
from relay_billing.vocabulary import Billing, Mode, Risk
from tavern.core.payloads import jsontext
from tavern.core.text import MAX_NAME

MAX_QUESTIONS, MAX_OPTIONS, MAX_NUMBER = 20, 50, 10**9
EXAMPLE_PRICE_CENTS = 10_000
OPTION_BREAKS = re.compile(r"[\r\n、,，;；]")
_NAME = re.compile(r"\w{1,64}")


class Kind(TextChoices):
    TEXT = "text", pgettext_lazy("kind of field", "Text")
    NUMBER = "number", pgettext_lazy("kind of field", "Whole number")
    TIME = "time", pgettext_lazy("kind of field", "Date and time")
    CHOICE = "choice", pgettext_lazy("kind of field", "Choice")
    PHONE = "phone", pgettext_lazy("kind of field", "Phone number")
    PRICE = "price", pgettext_lazy("kind of field", "Price")


# Stored actions are recognised by these, so changing one leaves them to the JSON editor.
_SCHEMAS: dict[str, dict[str, Any]] = {
    Kind.TEXT: {"type": "string", "maxLength": 1000},
    Kind.NUMBER: {"type": "integer"},
    Kind.TIME: {"type": "string", "format": "date-time"},
    Kind.CHOICE: {"type": "string"},
    Kind.PHONE: {"type": "string", "pattern": r"^[+(]?[0-9][0-9 ()-]{5,23}$"},
    Kind.PRICE: {"type": "integer", "description": "In fen: 12800 is ¥128."},
}


@dataclass(frozen=True)
class Question:
    """One field of an order's input. A price's limits are in fen."""

    name: str
    title: str
    kind: str
    is_required: bool = True
    options: tuple[str, ...] = ()
    least: int | None = None
    most: int | None = None


@dataclass(frozen=True)
class Blueprint:
    """It is billed on completion: by its price, else by a price that it asks for, else flat."""

    id: str
    title: str
    description: str
    questions: tuple[Question, ...]
    mode: str = Mode.ASYNC
    changeable: bool = True
    risk: str = Risk.LOW
    price_cents: int | None = None
    fee_cents: int | None = None
    expires_in_seconds: int = DEFAULT_LIFE_SECONDS

    @property
    def amount_question(self) -> Question | None:
        prices = (each for each in self.questions if each.kind == Kind.PRICE and each.is_required)
        return next(prices, None) if self.price_cents is None else None

    @property
    def has_amount(self) -> bool:
        return self.price_cents is not None or self.amount_question is not None

    @property
    def example_amount_cents(self) -> int | None:
        asked = self.amount_question
        return _within(EXAMPLE_PRICE_CENTS, asked) if asked else self.price_cents


def free_name(stem: str, taken: Collection[str], ending: str = "") -> str:
    names = (f"{stem}{f'_{number}' if number > 1 else ''}{ending}" for number in count(1))
    return next(name for name in names if name not in taken)


def question_name(kind: str, taken: Collection[str]) -> str:
    """Pages show a number in yuan if its name ends in `_cents`."""
    return free_name(kind, taken, "_cents" if kind == Kind.PRICE else "")


def build(blueprint: Blueprint, now: datetime, earlier: Terms | None = None) -> Terms:
    """While the questions stay as in `earlier`, so do its schema's text and its example."""
    example = {each.name: _example(each, now) for each in blueprint.questions if each.is_required}
    terms = _terms(blueprint, jsontext.dump(example))
    if earlier and _questions(earlier) == blueprint.questions:
        return replace(
            terms, input_schema=earlier.input_schema, example_input=earlier.example_input
        )
    return terms


def read_back(terms: Terms) -> Blueprint | None:
    """None unless building the result gives these terms again."""
    if (questions := _questions(terms)) is None:
        return None
    blueprint = Blueprint(
        id=terms.id,
        title=terms.title,
        description=terms.description,
        questions=questions,
        mode=terms.mode,
        changeable=terms.changeable,
        risk=terms.risk,
        price_cents=terms.fixed_amount_cents,
        fee_cents=terms.fee or None,
        expires_in_seconds=terms.expires_in_seconds,
    )
    rebuilt = replace(
        _terms(blueprint, terms.example_input),
        input_schema=terms.input_schema,
        checks_formats=terms.checks_formats,
    )
    return blueprint if rebuilt == terms and "\n" not in terms.title else None


def _terms(blueprint: Blueprint, example_input: str) -> Terms:
    asked = blueprint.amount_question
    return Terms(
        id=blueprint.id,
        title=blueprint.title,
        description=blueprint.description,
        input_schema=jsontext.dump(_schema(blueprint.questions)),
        example_input=example_input,
        mode=blueprint.mode,
        read_only=False,
        changeable=blueprint.changeable,
        risk=blueprint.risk,
        billing=Billing.ON_COMPLETE,
        fee=0 if blueprint.has_amount else blueprint.fee_cents or 0,
        expires_in_seconds=blueprint.expires_in_seconds,
        fixed_amount_cents=blueprint.price_cents,
        amount_field=asked.name if asked else None,
    )


def _schema(questions: tuple[Question, ...]) -> dict[str, Any]:
    return {
        "type": "object",
        "properties": {each.name: _property(each) for each in questions},
        "required": [each.name for each in questions if each.is_required],
    }


def _property(question: Question) -> dict[str, Any]:
    limits: dict[str, Any] = {}
    if question.kind == Kind.CHOICE:
        limits = {"enum": list(question.options)}
    elif question.kind == Kind.TEXT and question.is_required:
        limits = {"minLength": 1}
    elif question.kind in (Kind.NUMBER, Kind.PRICE):
        limits = {"minimum": question.least, "maximum": question.most}
    given = {word: limit for word, limit in limits.items() if limit is not None}
    return {"title": question.title, **_SCHEMAS[question.kind], **given}


def _questions(terms: Terms) -> tuple[Question, ...] | None:
    schema = jsontext.load(terms.input_schema)
    required = schema.get("required", [])
    declared = schema.get("properties", {})
    found = [_question(name, own, name in required) for name, own in declared.items()]
    questions = tuple(filter(None, found))
    rebuilt = _schema(questions)
    rebuilt["required"].sort()
    is_same = rebuilt == schema | {"properties": declared, "required": sorted(required)}
    return questions if is_same and len(questions) <= MAX_QUESTIONS else None


def _question(name: str, schema: Any, is_required: bool) -> Question | None:
    if not isinstance(schema, dict) or not _NAME.fullmatch(name):
        return None
    title, options = schema.get("title"), tuple(schema.get("enum", ()))
    least, most = schema.get("minimum"), schema.get("maximum")
    if not all(map(_is_one_line, (title, *options))) or any(map(OPTION_BREAKS.search, options)):
        return None
    readings = (
        Question(name, title or "", kind, is_required, options, least, most) for kind in Kind
    )
    question = next((each for each in readings if _property(each) == schema), None)
    ceiling = MAX_CENTS if question and question.kind == Kind.PRICE else MAX_NUMBER
    limits = [each for each in (least, most) if each is not None]
    fits = all(type(each) is int and 0 <= each <= ceiling for each in limits)
    return question if fits and len({*options}) == len(options) <= MAX_OPTIONS else None


def _is_one_line(text: Any) -> bool:
    return isinstance(text, str) and 0 < len(text) <= MAX_NAME and text == " ".join(text.split())


def _example(question: Question, now: datetime) -> str | int:
    match question.kind:
        case Kind.NUMBER:
            return _within(2, question)
        case Kind.PRICE:
            return _within(EXAMPLE_PRICE_CENTS, question)
        case Kind.TIME:
            return f"{now.astimezone(SHANGHAI) + timedelta(days=30):%Y-%m-%d}T18:30:00+08:00"
        case Kind.CHOICE:
            return question.options[0]
        case Kind.PHONE:
            return "13800138000"
    return question.title


def _within(number: int, question: Question) -> int:
    number = max(number, question.least or 0)
    return number if question.most is None else min(number, question.most)
