"""Keeps on each agent the lowest score of its owner's, so that search need not look for it."""

from uuid import UUID

from django.db import transaction

from tavern.accounts.addresses import lowest_score, sharing_an_address, tags_count_as_one
from tavern.accounts.models import Agent
from tavern.accounts.rules import STARTING_CREDIT
from tavern.core.db.locks import locked
from tavern.core.jobs import background
from tavern.trust.models import RecordBasis, StaleRecord


def note_stale(owner_id: UUID) -> None:
    """Call it in the transaction that changes a low score, or who counts as the owner."""
    StaleRecord.objects.create(owner_id=owner_id)


def refresh_stale_records() -> None:
    """Apart from the scores, since an owner and its agents are never locked after an order."""
    if not is_on_present_basis():
        _change_basis()
    background.sweep(StaleRecord.objects.all(), _refresh)


def is_on_present_basis() -> bool:
    return RecordBasis.objects.filter(tags_count_as_one=tags_count_as_one()).exists()


@transaction.atomic
def _change_basis() -> None:
    RecordBasis.objects.update_or_create(defaults={"tags_count_as_one": tags_count_as_one()})
    low = Agent.objects.filter(credit_score__lt=STARTING_CREDIT).values_list("owner", flat=True)
    StaleRecord.objects.bulk_create(StaleRecord(owner_id=each) for each in low.distinct())


def _refresh(stale: StaleRecord) -> None:
    # Held as `create_agent` holds them, so that an agent being made is not passed over.
    owners = list(locked(sharing_an_address([stale.owner_id])).order_by("id"))
    lowest = {owner.id: lowest_score(owner) for owner in owners}
    agents = Agent.objects.filter(owner__in=owners).order_by("id")
    for agent_id, owner_id, kept in agents.values_list("id", "owner", "owners_lowest_score"):
        if kept != lowest[owner_id]:
            Agent.objects.filter(id=agent_id).update(owners_lowest_score=lowest[owner_id])
    stale.delete()
