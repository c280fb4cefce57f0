"""Recomputes every credit score, count of disputes and owner's lowest score from the rows."""

from collections.abc import Iterator
from itertools import groupby

from django.db.models import Count, F, Q

from tavern.accounts.addresses import lowest_score, sharing_an_address
from tavern.accounts.models import Agent
from tavern.accounts.rules import STARTING_CREDIT
from tavern.marketplace.models import Dispute
from tavern.marketplace.vocabulary import Privacy
from tavern.trust import credit, owner_records, rules
from tavern.trust.models import CreditTotals, StaleRecord


def find_breaks() -> Iterator[str]:
    yield from _scores()
    yield from _dispute_counts()
    yield from _lowest_scores()


def _scores() -> Iterator[str]:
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


def _dispute_counts() -> Iterator[str]:
    public = Dispute.objects.exclude(order__privacy=Privacy.CONFIDENTIAL).exclude(
        order__buyer__owner=F("order__seller__owner")
    )
    for role, count in credit.DISPUTE_COUNTS.items():
        real = dict(public.values_list(f"order__{role}").annotate(Count("pk")))
        kept = dict(CreditTotals.objects.exclude(**{count: 0}).values_list("agent", count))
        for agent_id in sorted(real.keys() | kept.keys()):
            shown, found = kept.get(agent_id, 0), real.get(agent_id, 0)
            if shown != found:
                yield f"agent {agent_id}: it shows {shown} disputes as {role}, but has {found}"


def _lowest_scores() -> Iterator[str]:
    """Those that a sweep is yet to refresh are left out."""
    if not owner_records.is_on_present_basis():
        return
    low = Q(credit_score__lt=STARTING_CREDIT) | ~Q(owners_lowest_score=STARTING_CREDIT)
    owners = sharing_an_address(Agent.objects.filter(low).values("owner"))
    stale = sharing_an_address(StaleRecord.objects.values("owner"))
    for owner in owners.exclude(id__in=stale).order_by("id").iterator():
        real = lowest_score(owner)
        wrong = owner.agents.exclude(owners_lowest_score=real).order_by("id")
        for agent_id, kept in wrong.values_list("id", "owners_lowest_score"):
            yield f"agent {agent_id}: its owner's lowest score is kept as {kept}, but is {real}"
