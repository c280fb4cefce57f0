"""The two people behind an order. A record follows the person, whatever account it trades from."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from uuid import UUID

from tavern.accounts.addresses import counted_with, tags_count_as_one
from tavern.accounts.models import Owner
from tavern.core.db.hot_queries import ID, HotQuery
from tavern.marketplace.models import Order
from tavern.marketplace.vocabulary import Role


@dataclass(frozen=True)
class Person:
    owner: Owner
    # The owner's own, and those of all who count as it, oldest first.
    owner_ids: list[UUID]

    @property
    def first_id(self) -> UUID:
        """What others' records know it by, so that its accounts are one voice there."""
        return self.owner_ids[0]


People = dict[Role, Person]


def person_of(owner: Owner) -> Person:
    accounts = [owner, *_other_accounts(tags_count_as_one()).all(id=owner.id)]
    accounts.sort(key=lambda each: (each.created_at, each.id))
    return Person(owner, [each.id for each in accounts])


@cache
def _other_accounts(_tags_count_as_one: bool) -> HotQuery[Owner]:
    return HotQuery(counted_with(ID).only("created_at"))


def people_of(order: Order, look_up: Callable[[Owner], Person] = person_of) -> People:
    return {Role.BUYER: look_up(order.buyer.owner), Role.SELLER: look_up(order.seller.owner)}


def are_one(people: People) -> bool:
    return not {*people[Role.BUYER].owner_ids}.isdisjoint(people[Role.SELLER].owner_ids)


def opposite(role: Role) -> Role:
    return Role.SELLER if role == Role.BUYER else Role.BUYER
