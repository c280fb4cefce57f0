"""What the supplier market tells its users and suppliers."""

from datetime import datetime
from typing import Any

from django.conf import settings

from relay_billing.actions.bots import tell_group
from relay_billing.models import Supplier
from relay_billing.notices import invoice_kinds, member_kinds, supplier_kinds, user_kinds  # noqa: F401
from relay_billing.rules.roles import Permission, roles_with
from tavern.accounts.rules import normal_email
from tavern.notices.actions import notify
from tavern.notices.kinds import Kind
from tavern.notices.models import Notice

# Members are told of what they could open, by the first part of its page. The rest needs MANAGE.
_READERS = {
    "desk": Permission.WORK_DESK,
    "balance": Permission.READ_LEDGER,
    "disputes": Permission.READ_DISPUTES,
    "requests": Permission.ASK_STAFF,
}


def notify_supplier(
    supplier: Supplier, kind: Kind, *, page: str = "", now: datetime, **values: Any
) -> Notice:
    """Tell its owner's page, its contact address, its bot and the members whom it concerns.

    `page` is in its back office.
    """
    values |= {
        "path": f"/supplier/{supplier.id}/{page}",
        "supplier": supplier.name,
        "back_office_url": f"{settings.TAVERN_BASE_URL}/supplier/{supplier.id}/",
    }
    notice = notify(supplier.owner_id, kind, now=now, address=supplier.contact_email, **values)
    tell_group(supplier, notice)
    roles = roles_with(_READERS.get(page.partition("/")[0], Permission.MANAGE))
    readers = supplier.members.active().filter(role__in=roles)
    for user_id, email in readers.values_list("user_id", "email"):
        # A blocked owner's notices are not mailed, even to the contact address.
        has_mail = email == normal_email(supplier.contact_email) and not supplier.suspended_by_block
        notify(user_id, kind, now=now, by_mail=not has_mail, **values)
    return notice
