"""What can be reported. Each app declares its own in a `reportable` module."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple
from uuid import UUID

from django.db.models import Model, QuerySet

from tavern.accounts.models import Agent, Owner
from tavern.accounts.queries import working_agents
from tavern.moderation.models import SubjectKind


class Subject(NamedTuple):
    """`title` and `path` are public, since reporters are shown them."""

    owner_id: UUID
    title: str
    path: str
    is_taken_down: bool = False


# Takes an id and the agents to look as. What they cannot see raises the error of a missing row.
Finder = Callable[[UUID, QuerySet[Agent]], Subject]


@dataclass(frozen=True)
class Reportable:
    kind: SubjectKind
    model: type[Model]
    find: Finder
    # The slug of the staff form that takes it down or stops it.
    remedy: str

    def __post_init__(self) -> None:
        REPORTABLE[self.kind] = self


REPORTABLE: dict[str, Reportable] = {}


def find_subject(kind: str, subject_id: UUID, *, viewer: Agent | Owner) -> Subject:
    agents = (
        working_agents(viewer) if isinstance(viewer, Owner) else Agent.objects.filter(id=viewer.id)
    )
    return REPORTABLE[kind].find(subject_id, agents)
