from uuid import UUID

from relay_billing.models import Supplier
from relay_billing.queries.search import get_shop
from tavern.moderation.models import SubjectKind
from tavern.moderation.subjects import Reportable, Subject


def _find(supplier_id: UUID, _viewers: object) -> Subject:
    shop = get_shop(supplier_id)
    return Subject(shop.owner_id, shop.name, f"/shops/{shop.id}/")


Reportable(SubjectKind.SUPPLIER, Supplier, _find, remedy="suspend")
