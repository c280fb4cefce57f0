"""A version that waits for staff or was rejected: which of its changes are not live."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from relay_billing.models import Manifest, Supplier
from relay_billing.queries.manifests import pending_manifest, rejected_manifest
from relay_billing.rules.states import ADMITTED
from relay_billing.rules.terms import Terms, part_needing_no_review
from relay_billing.terms_in_words import Term, terms_in_words


class Change(NamedTuple):
    """An action that is added, dropped, or changed from each term to the one beside it."""

    title: str
    kind: str
    terms: Sequence[tuple[Term, Term]] = ()


def review_context(supplier: Supplier, in_force: Manifest | None) -> dict[str, Any]:
    """What supplier/parts/manifest_review.html needs."""
    if in_force is None or supplier.status not in ADMITTED:
        return {}
    held = pending_manifest(supplier) or rejected_manifest(supplier)
    if held is None:
        return {}
    rest = part_needing_no_review(in_force.actions, held.actions, in_force.last_approved.actions)
    return {
        "held": held,
        "needs_staff": _changes(rest, held.actions),
        "needs_nobody": _changes(in_force.actions, rest),
    }


def _changes(old: Sequence[Terms], new: Sequence[Terms]) -> list[Change]:
    before, changes = {terms.id: terms for terms in old}, []
    for terms in new:
        was = before.pop(terms.id, None)
        if was is None:
            changes.append(Change(terms.title, "added"))
        elif was != terms:
            pairs = zip(terms_in_words(was), terms_in_words(terms), strict=True)
            changes.append(Change(was.title, "changed", [(a, b) for a, b in pairs if a != b]))
    return changes + [Change(terms.title, "dropped") for terms in before.values()]
