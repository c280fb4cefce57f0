"""What the desk says in an order's `output`. An agent is given both languages, and a page one."""

from datetime import datetime
from typing import Any

from django.db.models import Q
from django.utils.translation import gettext_noop as _

from relay_billing.models import Supplier
from relay_billing.queries.orders import orders_sent_to
from relay_billing.rules.calendar import SHANGHAI
from relay_billing.vocabulary import Mode, ResultStatus, Status
from relay_billing.wire.results import as_result
from tavern.core.phrases import phrase

_NOT_YET = phrase(
    _("The shop has not yet confirmed. It is to answer by {time}, Beijing time."),
    stored="店家尚未确认，将在北京时间 {time} 前答复。"
    " The shop has not yet confirmed, so nothing is booked. It is to answer by {time} (UTC+8).",
)
CONFIRMED = phrase(_("The shop has confirmed."), stored="店家已确认。 The shop has confirmed.")
OTHER_TIME = phrase(
    _("The shop has confirmed another time than the one asked for."),
    stored="店家确认的时间与要求的不同。"
    " The shop has confirmed another time than the one asked for.",
)
TO_CHOOSE = phrase(
    _("Nothing is booked until an offer is chosen and the shop confirms it."),
    stored="选定方案并经店家确认后才算订好。"
    " Nothing is booked until an offer is chosen and the shop confirms it.",
)
DECLINED = phrase(
    _("The shop cannot serve this order, so nothing is booked."),
    stored="店家无法接待，没有为你保留。 The shop cannot serve this order, so nothing is booked.",
)


def not_yet_confirmed(deadline: datetime) -> str:
    return _NOT_YET.format(time=f"{deadline.astimezone(SHANGHAI):%Y-%m-%d %H:%M}")


def with_confirmation(supplier: Supplier, callback: dict[str, Any]) -> dict[str, Any]:
    """A callback that confirms with no words of its own would leave "not yet" standing."""
    if not supplier.has_desk or "status" not in callback:
        return callback
    result = as_result(callback)
    unconfirmed = orders_sent_to(supplier).filter(id=callback["order_id"], starts_at=None)
    # With proposals, a time counts only once one is selected.
    unconfirmed = unconfirmed.filter(Q(mode=Mode.ASYNC) | Q(status=Status.SELECTED))
    confirms = result.starts_at or result.status == ResultStatus.COMPLETED
    if confirms and result.is_output_empty and unconfirmed.exists():
        return callback | {"output": {"text": CONFIRMED}}
    return callback
