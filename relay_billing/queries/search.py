"""The actions that agents can find."""

from collections.abc import Callable
from datetime import datetime
from uuid import UUID

from django.db.models import Case, Expression, F, Func, Q, QuerySet, Value, When

from relay_billing.errors import SupplierNotFound
from relay_billing.models import Action, Pricing, Supplier
from relay_billing.queries.funds import funds_of
from relay_billing.rules.credit import shortfall_cents
from relay_billing.vocabulary import SupplierStatus
from tavern.core.text import words_of
from tavern.reviews.ratings import with_rating

BEST_FIRST = ("-match", "-rank", "-pk")


def orderable_actions() -> QuerySet[Action]:
    """These can be ordered even when, for want of credit, they cannot be found.

    Each comes with all that `is_funded` reads.
    """
    return (
        Action.objects.filter(
            in_force=True,
            delisted_reason="",
            supplier__status=SupplierStatus.LIVE,
            supplier__paused=False,
        )
        .select_related("supplier__account", "supplier__quality")
        .defer("folded_title", "folded_text", "supplier__description", "supplier__hours")
    )


def rated_actions() -> QuerySet[Action]:
    """The same, with all that a row in a list shows."""
    return with_rating(orderable_actions(), "supplier_id", "key")


def testable_actions() -> QuerySet[Action]:
    """A supplier may try what it has yet to launch, or is mending."""
    return Action.objects.filter(in_force=True).exclude(supplier__status=SupplierStatus.CLOSED)


def get_shop(supplier_id: UUID) -> Supplier:
    """A supplier as the public may ask for it."""
    supplier = with_rating(
        Supplier.objects.filter(id=supplier_id, status=SupplierStatus.LIVE)
    ).first()
    if supplier is None:
        raise SupplierNotFound
    return supplier


def listed_actions(supplier: Supplier, now: datetime) -> list[Action]:
    """Those that search shows now. They are of one manifest, which bounds their number and size."""
    actions = rated_actions().filter(supplier=supplier).order_by("id")
    return list(filter(is_funded(now), actions))


def ranked(actions: QuerySet[Action], words: str) -> QuerySet[Action]:
    """Keep the actions that hold every word, with the figures that BEST_FIRST sorts by.

    A word counts double in the title, and once in the supplier's name.
    """
    scores: list[Expression] = [Value(0), Value(0)]  # one would read as a position in ORDER BY
    for word in words_of(words):
        in_name = Q(supplier__folded_name__contains=word)
        actions = actions.filter(Q(folded_text__contains=word) | in_name)
        in_title = Q(folded_title__contains=word)
        scores.append(Case(When(in_title, then=2), When(in_name, then=1), default=0))
    # One flat sum: `+` would nest a bracket for each word, and SQLite's parser takes under 100.
    match = Func(*scores, template="(%(expressions)s)", arg_joiner=" + ")
    return actions.annotate(match=match, rank=F("supplier__quality__rank"))


def is_funded(now: datetime) -> Callable[[Action], bool]:
    """A test of whether an action's supplier has the funds for it to be listed."""
    pricing = Pricing.current()
    return lambda action: not shortfall_cents(action.terms, funds_of(action.supplier, pricing, now))
