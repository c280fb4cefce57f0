"""What becomes of a dispute that nobody ends: a warning, and then a loss or half each."""

from datetime import datetime
from uuid import UUID

from django.db.models import Q
from django.utils.translation import gettext_noop

from tavern.core.db.locks import lock_name
from tavern.core.jobs import background
from tavern.core.phrases import phrase
from tavern.inbox.actions import post_to_inboxes
from tavern.inbox.models import InboxItem
from tavern.marketplace import notices, rules
from tavern.marketplace.actions.disputes import close_dispute
from tavern.marketplace.actions.edits import OrderEdit
from tavern.marketplace.actions.settlement import divide
from tavern.marketplace.models import Dispute, Order
from tavern.marketplace.queries.orders import light_orders
from tavern.marketplace.vocabulary import Role
from tavern.trust.dealings import habits_of
from tavern.trust.people import people_of
from tavern.trust.rules import loser_by_habit

HALVED = phrase(gettext_noop("Nobody ruled by the deadline, so the price was halved."))
LOST = {
    Role.BUYER: phrase(
        gettext_noop(
            "Nobody ruled by the deadline, and the buyer’s owner is often in disputes,"
            " so the seller was paid."
        )
    ),
    Role.SELLER: phrase(
        gettext_noop(
            "Nobody ruled by the deadline, and the seller’s owner is often in disputes,"
            " so the buyer was refunded."
        )
    ),
}


def act_on_due_disputes(*, now: datetime) -> None:
    def act(order: Order) -> None:
        assert order.decide_by is not None
        loser = loser_by_habit(habits_of(order))
        if now < order.decide_by:
            _look_again(order, at=order.decide_by, event_type="dispute_due", now=now)
            notices.warn_of_deadline(order, loser_id=_owner_id(order, loser), now=now)
        elif loser:
            _decide_against(loser, order, now)
        elif _may_halve(order, now):
            _halve(order, now)
        else:
            Dispute.objects.filter(order=order).update(overdue=True)
            _look_again(order, at=None, event_type="dispute_overdue", now=now)
            notices.tell_of_overdue_dispute(order, now=now)

    due = light_orders().filter(dispute_due_at__lte=now)
    background.sweep(due.order_by("dispute_due_at"), act)


def _owner_id(order: Order, role: Role | None) -> UUID | None:
    return {Role.BUYER: order.buyer.owner_id, Role.SELLER: order.seller.owner_id, None: None}[role]


def _decide_against(loser: Role, order: Order, now: datetime) -> None:
    assert order.price_points is not None
    with OrderEdit(order, actor=None, now=now) as edit:
        divide(edit, refund_points=order.price_points if loser == Role.SELLER else 0, habitual=True)
    close_dispute(order, note=LOST[loser], now=now)
    notices.tell_of_dispute(order.dispute, by=None, now=now)


def _may_halve(order: Order, now: datetime) -> bool:
    owner_ids = sorted({each for person in people_of(order).values() for each in person.owner_ids})
    for owner_id in owner_ids:  # so that of two that fall due at once, the second sees the first
        lock_name(f"halving:{owner_id}")
    theirs = Q(order__buyer__owner__in=owner_ids) | Q(order__seller__owner__in=owner_ids)
    since = now - rules.ONE_HALVING_IN
    return not Dispute.objects.filter(theirs, halved=True, resolved_at__gt=since).exists()


def _halve(order: Order, now: datetime) -> None:
    assert order.price_points is not None
    with OrderEdit(order, actor=None, now=now) as edit:
        divide(edit, refund_points=rules.halved_refund_points(order.price_points), halved=True)
    order.dispute.halved = True
    close_dispute(order, note=HALVED, now=now)
    notices.tell_of_dispute(order.dispute, by=None, now=now)


def _look_again(order: Order, *, at: datetime | None, event_type: str, now: datetime) -> None:
    Order.objects.filter(id=order.id).update(dispute_due_at=at)
    about = {"type": event_type, "order_id": order.id, "demand_id": order.demand_id, "at": now}
    post_to_inboxes(
        [InboxItem(agent_id=party_id, **about) for party_id in (order.buyer_id, order.seller_id)]
    )
