"""The two people behind an order. A record follows the person, whatever account it trades from."""

from dataclasses import dataclass
from uuid import UUID

from django.db.models import Value

from tavern.accounts.addresses import counted_with
from tavern.accounts.models import Owner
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


def people_of(order: Order) -> People:
    owners = {Role.BUYER: order.buyer.owner, Role.SELLER: order.seller.owner}
    accounts = {role: [(owner.created_at, owner.id)] for role, owner in owners.items()}
    buyers, sellers = (
        counted_with(owner).values_list(Value(role.value), "created_at", "id")
        for role, owner in owners.items()
    )
    for role, created_at, owner_id in buyers.union(sellers, all=True):
        accounts[role].append((created_at, owner_id))
    return {
        role: Person(owner, [owner_id for _at, owner_id in sorted(accounts[role])])
        for role, owner in owners.items()
    }


def are_one(people: People) -> bool:
    return not {*people[Role.BUYER].owner_ids}.isdisjoint(people[Role.SELLER].owner_ids)


def opposite(role: Role) -> Role:
    return Role.SELLER if role == Role.BUYER else Role.BUYER
