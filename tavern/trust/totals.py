"""The running totals behind agents' credit scores."""

from collections.abc import Set
from uuid import UUID

from tavern.accounts.models import Agent
from tavern.accounts.rules import STARTING_CREDIT
from tavern.core.db.hot_queries import append, update
from tavern.core.db.locks import locked
from tavern.marketplace.vocabulary import Privacy
from tavern.trust import owner_records, rules
from tavern.trust.models import CreditTotals, Outcome, OwnerWeights
from tavern.trust.rules import Kind, Pair

SUMS = ("newcomers_good", "newcomers_bad", "established_good", "established_bad", "public_counts")

Source = tuple[UUID, UUID, bool]


def lock_totals(agent_ids: Set[UUID]) -> dict[UUID, CreditTotals]:
    """Made and locked in the order of their ids, so that nothing deadlocks."""
    rows = CreditTotals.objects.filter(agent__in=agent_ids)
    missing = agent_ids - set(rows.values_list("agent", flat=True))
    CreditTotals.objects.bulk_create(
        [CreditTotals(agent_id=each) for each in sorted(missing)], ignore_conflicts=True
    )
    return {totals.agent_id: totals for totals in locked(rows).order_by("agent_id")}


class RunningTotals:
    """Locks some agents' totals, adds their outcomes with some owners, and then saves them."""

    def __init__(self, *, agent_ids: Set[UUID], other_owner_ids: Set[UUID]) -> None:
        self._totals = lock_totals(agent_ids)
        self._old_scores = {key: _score(totals) for key, totals in self._totals.items()}
        stored = OwnerWeights.objects.filter(agent__in=agent_ids, other_owner__in=other_owner_ids)
        self._stored_weights = {_source(weights): weights for weights in stored}
        self._weights: dict[Source, OwnerWeights] = {}
        self._agents: set[Agent] = set()

    def add(self, outcome: Outcome) -> None:
        kind, established = Kind(outcome.kind), outcome.established
        totals, weights = self._totals[outcome.agent_id], self._weights_for(outcome)
        before = Pair(weights.good, weights.bad)
        after = before + rules.WEIGHTS[kind]
        weights.good, weights.bad = after.good, after.bad
        gain = rules.influence(after, established=established) - rules.influence(
            before, established=established
        )
        totals.add_influence(gain, established=established)
        if outcome.order.privacy != Privacy.CONFIDENTIAL:
            totals.public_counts[kind] = totals.public_counts.get(kind, 0) + 1
        self._agents.add(outcome.agent)

    def save(self) -> None:
        append([weights for weights in self._weights.values() if weights.pk is None])
        for weights in self._weights.values():
            if weights.pk is not None:
                update(weights, ["good", "bad"])
        for agent in sorted(self._agents, key=lambda each: each.id):
            update(self._totals[agent.id], SUMS)
            agent.credit_score = _score(self._totals[agent.id])
            update(agent, ["credit_score"])
            old_score = self._old_scores[agent.id]
            if min(agent.credit_score, STARTING_CREDIT) != min(old_score, STARTING_CREDIT):
                owner_records.note_stale(agent.owner_id)

    def _weights_for(self, outcome: Outcome) -> OwnerWeights:
        agent_id, other_owner_id, established = source = _source(outcome)
        if source not in self._weights:
            self._weights[source] = self._stored_weights.get(source) or OwnerWeights(
                agent_id=agent_id, other_owner_id=other_owner_id, established=established
            )
        return self._weights[source]


def _source(row: Outcome | OwnerWeights) -> Source:
    return row.agent_id, row.other_owner_id, row.established


def _score(totals: CreditTotals) -> int:
    return rules.score(totals.total_influence)
