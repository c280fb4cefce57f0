"""Whom each owner has traded with, which says who is established and who is often in disputes."""

from datetime import datetime

from django.db.models import QuerySet

from tavern.marketplace.models import Order
from tavern.marketplace.vocabulary import Role
from tavern.trust import rules
from tavern.trust.models import Dealing
from tavern.trust.people import People, opposite, people_of


def note_trade(people: People, *, at: datetime, settled: bool = False) -> None:
    """The buyer's row is always taken first, so that two transactions cannot deadlock."""
    Dealing.objects.bulk_create(
        [Dealing(**_key(people, role), traded_at=at, settled=settled) for role in Role],
        update_conflicts=True,
        unique_fields=["owner", "other_owner", "role"],
        update_fields=["traded_at", "settled"] if settled else ["traded_at"],
    )


def count_dispute_against(role: Role, people: People) -> None:
    """For after `note_trade`."""
    Dealing.objects.filter(**_key(people, role)).update(disputed=True)


def _key(people: People, role: Role) -> dict[str, object]:
    other_id = people[opposite(role)].first_id
    return {"owner_id": people[role].owner.id, "other_owner_id": other_id, "role": role}


def is_established(role: Role, people: People, *, at: datetime) -> bool:
    """Whether that side has a history of its own, with others than the one that it now rates."""
    owner = people[role].owner
    if at - owner.created_at < rules.AGE_TO_BE_ESTABLISHED:
        return False
    partners = _with_others(people).filter(
        owner=owner, settled=True, owner__emailaddress__verified=True
    )
    needed = rules.PARTNERS_TO_BE_ESTABLISHED
    return partners.values("other_owner").distinct()[:needed].count() == needed


def habits_of(order: Order) -> dict[Role, rules.Habit]:
    """Each party's disputes in its role. It reads a few rows for each of the party's accounts."""
    people = people_of(order)
    return {role: _habit(role, people) for role in Role}


def _habit(role: Role, people: People) -> rules.Habit:
    owner_ids, in_role = people[role].owner_ids, _with_others(people).filter(role=role)
    newest = in_role.order_by("-traded_at").values_list("traded_at", "other_owner")
    last = rules.last_partners(
        trade for each in owner_ids for trade in newest.filter(owner=each)[: rules.HABIT_PARTNERS]
    )
    disputed = in_role.filter(owner__in=owner_ids, other_owner__in=last, disputed=True)
    return rules.Habit(disputed=disputed.values("other_owner").distinct().count(), of=len(last))


def _with_others(people: People) -> QuerySet[Dealing]:
    parties = [each for person in people.values() for each in person.owner_ids]
    return Dealing.objects.exclude(other_owner__in=parties)
