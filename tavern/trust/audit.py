"""Recomputes every credit score from its outcomes, in one SQL statement."""

from collections.abc import Iterator
from itertools import groupby

from tavern.accounts.models import Agent
from tavern.trust import rules


def find_breaks() -> Iterator[str]:
    rows = Agent.objects.order_by("id").values_list(
        "id", "credit_score", "outcomes__other_owner", "outcomes__established", "outcomes__kind"
    )
    for (agent_id, shown), group in groupby(rows.iterator(), lambda row: row[:2]):
        earned = rules.score_from_scratch(
            (owner, bool(established), rules.Kind(kind))
            for *_, owner, established, kind in group
            if kind
        )
        if shown != earned:
            yield f"agent {agent_id}: its credit score is {shown}, but its outcomes give {earned}"
