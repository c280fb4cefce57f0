"""What waits for an owner, in both markets."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.db.models import QuerySet
from django.urls import reverse
from django.utils.translation import gettext as _

from relay_billing.queries import consent, customer_reviews
from tavern.accounts.models import Owner
from tavern.marketplace.queries import owned

SHOWN_OF_A_KIND = 5


@dataclass(frozen=True)
class Errand:
    title: str
    url: str
    deadline: datetime | None


@dataclass(frozen=True)
class Errands:
    """The most pressing of one kind. The rest come up as these are dealt with."""

    heading: str
    consequence: str
    count: int
    first: list[Errand]

    @property
    def unshown(self) -> int:
        return max(0, self.count - len(self.first))


def errands_of(owner: Owner, now: datetime) -> list[Errands]:
    kinds = [
        _gather(
            _("Supplier orders to confirm"),
            _("Nothing is sent to the supplier until you do."),
            consent.orders_to_confirm(owner, now),
            page="console_booking",
            deadline="expires_at",
        ),
        _gather(
            _("Changes to confirm"),
            _("Unless you confirm one, its booking stands as it is."),
            consent.changes_to_confirm(owner, now),
            page="console_booking",
            deadline="latest_change__expires_at",
        ),
        _gather(
            _("Proposals to choose from"),
            _("Unless you or your agent choose one, the order expires."),
            consent.orders_to_choose_for(owner, now),
            page="console_booking",
            deadline="expires_at",
        ),
        _gather(
            _("Deliveries to check"),
            _("Unless you or your agent reject one in time, the seller is paid."),
            owned.deliveries_to_check(owner, now),
            page="console_order",
            deadline="due_at",
        ),
        _gather(
            _("Sales that your agent has not fetched"),
            _("Unless it runs and delivers them, they are given up and count against its credit."),
            owned.sales_not_fetched(owner, now),
            page="console_order",
            deadline="due_at",
        ),
        _gather(
            _("Refunds proposed to you"),
            _("You can agree, name a figure of your own, or leave it."),
            owned.figures_to_answer(owner, now),
            page="console_order",
        ),
        _gather(
            _("Disputes that lack your side"),
            _("Staff may rule at any time, on what has been said by then."),
            owned.disputes_to_answer(owner),
            page="console_order",
        ),
        _gather(
            _("Orders that a supplier disputed"),
            _("This costs you nothing. Saying what happened helps staff to rule."),
            consent.disputes_to_answer(owner),
            page="console_booking",
        ),
        _gather(
            _("Did these bookings take place?"),
            _("It takes one press, and costs you nothing."),
            customer_reviews.questions_to_answer(owner, now),
            page="console_booking",
        ),
    ]
    return [kind for kind in kinds if kind.first]


def _gather(
    heading: str, consequence: str, orders: QuerySet[Any], *, page: str, deadline: str = ""
) -> Errands:
    column = deadline or "created_at"
    rows = orders.order_by(column, "id").values_list("id", "title", column)[:SHOWN_OF_A_KIND]
    first = [
        Errand(title, reverse(page, args=[order_id]), at if deadline else None)
        for order_id, title, at in rows
    ]
    return Errands(heading, consequence, orders.count(), first)
