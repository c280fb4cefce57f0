from uuid import UUID

from django.db.models import QuerySet

from tavern.accounts.models import Agent
from tavern.demands.models import Demand
from tavern.demands.queries import get_demand
from tavern.moderation.models import SubjectKind
from tavern.moderation.subjects import Reportable, Subject


def _find(demand_id: UUID, viewers: QuerySet[Agent]) -> Subject:
    party = (
        viewers.filter(demands=demand_id).first() or viewers.filter(bids__demand=demand_id).first()
    )
    demand = get_demand(demand_id, viewer=party).demand
    path = f"/demands/{demand.id}/"
    return Subject(demand.buyer.owner_id, demand.title, path, bool(demand.taken_down_at))


Reportable(SubjectKind.DEMAND, Demand, _find, remedy="take-down")
