"""What a user is shown in order to confirm, choose or answer. None of it tells the fee."""

from datetime import datetime
from typing import Any, NamedTuple

from django.db.models import Exists, F, OuterRef, QuerySet

from relay_billing.models import Action, Order, OrderEvent
from relay_billing.queries.orders import orders_of_buyer
from relay_billing.rules.terms import Terms
from relay_billing.vocabulary import ChangeStatus, DisputeStatus, ResultStatus, Status
from tavern.accounts.models import Owner


class History(NamedTuple):
    """The data of the events that explain an order's status. Each is empty if there was none."""

    reconciled: dict[str, Any]
    cancelled: dict[str, Any]
    is_acknowledged: bool

    @property
    def note_for_user(self) -> str:
        """Only a note that is marked as shown was written for the user."""
        return self.reconciled["note"] if self.reconciled.get("shown_to_user") else ""


def history_of(order: Order) -> History:
    events = order.events.filter(type__in=("reconciled", "cancelled", "cancellation_received"))
    data = dict(events.values_list("type", "data"))
    return History(
        data.get("reconciled", {}), data.get("cancelled", {}), "cancellation_received" in data
    )


def refusal_of_choice(order: Order) -> str:
    """What the supplier said when it turned down the latest choice."""
    latest = order.proposal_state.selections[-1:]
    if not latest or latest[0].answer != ResultStatus.FAILED:
        return ""
    event = order.events.filter(type="selection_answered", data__answer=ResultStatus.FAILED).last()
    return event.data["message"] if event else ""


def orders_to_confirm(owner: Owner, now: datetime) -> QuerySet[Order]:
    return orders_of_buyer(owner).filter(status=Status.AWAITING_CONFIRMATION, expires_at__gt=now)


def changes_to_confirm(owner: Owner, now: datetime) -> QuerySet[Order]:
    return orders_of_buyer(owner).filter(
        latest_change__status=ChangeStatus.AWAITING_CONFIRMATION,
        latest_change__expires_at__gt=now,
        latest_change__order=F("pk"),  # always so, and an index leads from the change to its order
    )


def orders_to_choose_for(owner: Owner, now: datetime) -> QuerySet[Order]:
    """An order whose choice is with the supplier wakes at that choice's deadline, not its own."""
    return orders_of_buyer(owner).filter(
        status=Status.AWAITING_SELECTION, expires_at__gt=now, wake_at=F("expires_at")
    )


def disputes_to_answer(owner: Owner) -> QuerySet[Order]:
    said = OrderEvent.objects.filter(order=OuterRef("pk"), type="statement", data__side="user")
    return orders_of_buyer(owner).filter(~Exists(said), dispute__status=DisputeStatus.OPEN)


def ordered_terms(order: Order) -> Terms | None:
    """The action as it was ordered, so that a supplier cannot relabel what awaits confirmation."""
    if order.manifest:
        return next(terms for terms in order.manifest.actions if terms.id == order.action)
    action = Action.objects.filter(supplier_id=order.supplier_id, key=order.action).first()
    return action.terms if action else None


def users_statements(order: Order) -> QuerySet[OrderEvent]:
    return order.events.filter(type="statement", data__side="user")
