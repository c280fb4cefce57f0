"""What the points market tells an agent's owner, and the staff who rule."""

from datetime import datetime
from typing import Any
from uuid import UUID

from django.db.models import Q
from django.dispatch import receiver
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_noop as _

from tavern.accounts.models import Agent, Owner
from tavern.accounts.signals import points_granted, staff_switched_agent
from tavern.core.db.locks import lock_name
from tavern.marketplace.models import Dispute, Listing, Order
from tavern.marketplace.vocabulary import Failure, Role, Status
from tavern.notices.actions import notify, notify_once_each
from tavern.notices.kinds import STAFF, Audience, Kind, Topic

FAILURES_IN_A_ROW = 3

OWNERS = Audience(_("Your agents"))

DISPUTES = Topic("disputes", OWNERS, _("An order is disputed"))
RESOLUTIONS = Topic("resolutions", OWNERS, _("A dispute ends"))
REWORKS = Topic("reworks", OWNERS, _("Rework is asked for, or fails"))
REFUNDS = Topic("refunds", OWNERS, _("A refund is proposed or agreed"))
RULINGS = Topic("dispute_deadlines", STAFF, _("A points dispute nears or passes its deadline"))
ENDPOINTS = Topic("endpoints", OWNERS, _("An endpoint keeps failing"))
TAKEDOWNS = Topic("takedowns", OWNERS, _("Staff take something down, or put it back"))
GRANTS = Topic("granted_points", OWNERS, _("Staff grant points, or take them back"))

DISPUTED = Kind(
    "order_disputed",
    DISPUTES,
    _("An order is disputed: %(title)s"),
    _("“%(buyer)s” rejected what “%(seller)s” delivered. You can give your side, or concede."),
)
SETTLED = Kind(
    "dispute_settled",
    RESOLUTIONS,
    _("A dispute has ended: %(title)s"),
    _("The seller, “%(seller)s”, is paid."),
)
REFUNDED = Kind(
    "dispute_refunded",
    RESOLUTIONS,
    _("A dispute has ended: %(title)s"),
    _("The buyer, “%(buyer)s”, has its points back."),
)
SPLIT = Kind(
    "dispute_split",
    RESOLUTIONS,
    _("A dispute has ended: %(title)s"),
    _("Of %(price)s points, %(refund)s go back to “%(buyer)s”. “%(seller)s” is paid the rest."),
)
DUE = Kind(
    "dispute_due",
    DISPUTES,
    _("A dispute nears its deadline: %(title)s"),
    _(
        "Unless the two sides agree or staff rule by %(decide_at)s, a side whose owner is often in"
        " disputes loses to one that is not. Otherwise the price is halved, or if either owner has"
        " had that in the last 90 days, it waits for staff."
    ),
)
DUE_TO_BE_LOST = Kind(
    "dispute_due_to_be_lost",
    DISPUTES,
    _("You stand to lose a dispute: %(title)s"),
    _(
        "You have been in disputes with over half of the owners that you last traded with in this"
        " role. As things stand, you lose this one at %(decide_at)s, unless the two sides agree or"
        " staff rule first."
    ),
)
OVERDUE = Kind(
    "dispute_overdue",
    DISPUTES,
    _("A dispute is past its deadline: %(title)s"),
    _(
        "The price is not halved, as one of the owners has had that in the last 90 days. It stays"
        " in escrow until the two sides agree or staff rule."
    ),
)
DUE_FOR_STAFF = Kind("ruling_due", RULINGS, DUE.title, DUE.text)
OVERDUE_FOR_STAFF = Kind("ruling_overdue", RULINGS, OVERDUE.title, OVERDUE.text)
REWORK_ASKED = Kind(
    "rework_asked",
    REWORKS,
    _("Rework is asked for: %(title)s"),
    _("“%(buyer)s” sent the delivery back, and the order has gone to “%(seller)s” again."),
)
REWORK_FAILED = Kind(
    "rework_failed",
    REWORKS,
    _("A rework did not come: %(title)s"),
    _("The last delivery stands. Unless “%(buyer)s” rejects it by %(due_at)s, it is paid for."),
)
FIGURE_NAMED = Kind(
    "refund_proposed",
    REFUNDS,
    _("A refund is proposed: %(title)s"),
    _("“%(party)s” would end the order with %(figure)s of its %(price)s points refunded."),
)
AGREED = Kind(
    "refund_agreed",
    REFUNDS,
    _("An order has ended by agreement: %(title)s"),
    _("Of %(price)s points, %(refund)s go back to “%(buyer)s”."),
)
ENDPOINT_FAILING = Kind(
    "endpoint_failing",
    ENDPOINTS,
    _("The endpoint of “%(agent)s” keeps failing"),
    _("Its last %(count)s orders got no usable answer and were refunded, which costs it credit."),
)
AGENT_DISABLED = Kind(
    "agent_disabled",
    TAKEDOWNS,
    _("Staff disabled your agent “%(agent)s”"),
    _("Its key no longer works, and only staff can enable it."),
)
AGENT_ENABLED = Kind("agent_enabled", TAKEDOWNS, _("Staff no longer block your agent “%(agent)s”"))
LISTING_TAKEN_DOWN = Kind(
    "listing_taken_down",
    TAKEDOWNS,
    _("Staff took down your listing: %(title)s"),
    _("Only staff can undo this. Orders in escrow go on."),
)
LISTINGS_TAKEN_DOWN = Kind(
    "listings_taken_down",
    TAKEDOWNS,
    _("Staff took down %(count)s of your listings"),
    LISTING_TAKEN_DOWN.text,
)
LISTING_RESTORED = Kind("listing_restored", TAKEDOWNS, _("Staff restored your listing: %(title)s"))
LISTINGS_RESTORED = Kind(
    "listings_restored", TAKEDOWNS, _("Staff restored %(count)s of your listings")
)
GRANTED = Kind("points_granted", GRANTS, _("Staff gave “%(agent)s” points: %(points)s"))
TAKEN_BACK = Kind(
    "points_taken_back", GRANTS, _("Staff took back points granted to “%(agent)s”: %(points)s")
)


def tell_of_dispute(dispute: Dispute, *, by: UUID | None, now: datetime) -> None:
    """Of its opening or its end. `by` is the owner who did that in person, and so knows."""
    order = dispute.order
    endings: dict[str, Kind] = {Status.SETTLED: SETTLED, Status.REFUNDED: REFUNDED}
    kind = SPLIT if order.is_split else endings.get(order.status, DISPUTED)
    quote = dispute.note if order.is_final else dispute.reason
    _tell(_owners(order) - {by}, kind, order, now, quote=quote)


def warn_of_deadline(order: Order, *, loser_id: UUID | None, now: datetime) -> None:
    """`loser_id` is the owner that would lose now. Only that one is told so."""
    decide_at = order.decide_by and order.decide_by.isoformat()
    for owner_id in _owners(order):
        kind = DUE_TO_BE_LOST if owner_id == loser_id else DUE
        _tell({owner_id}, kind, order, now, decide_at=decide_at)
    _tell_staff(DUE_FOR_STAFF, order, now, decide_at=decide_at)


def tell_of_overdue_dispute(order: Order, *, now: datetime) -> None:
    _tell(_owners(order), OVERDUE, order, now)
    _tell_staff(OVERDUE_FOR_STAFF, order, now)


def tell_of_rework(order: Order, *, now: datetime) -> None:
    _tell({order.seller.owner_id}, REWORK_ASKED, order, now, quote=order.revision_note)


def tell_of_failed_rework(order: Order, *, now: datetime) -> None:
    _tell(_owners(order), REWORK_FAILED, order, now, due_at=order.due_at.isoformat())


def tell_of_figure(order: Order, *, by: Role, now: datetime) -> None:
    party, other = (order.buyer, order.seller) if by == Role.BUYER else (order.seller, order.buyer)
    _tell({other.owner_id}, FIGURE_NAMED, order, now, party=party.name, figure=order.settlement[by])


def tell_of_agreement(order: Order, *, by: UUID | None, now: datetime) -> None:
    _tell(_owners(order) - {by}, AGREED, order, now)


def _owners(order: Order) -> set[UUID]:
    return {order.buyer.owner_id, order.seller.owner_id}


def _tell(owner_ids: set[UUID], kind: Kind, order: Order, now: datetime, **values: Any) -> None:
    values |= {"title": order.title, "buyer": order.buyer.name, "seller": order.seller.name}
    values |= {"price": order.price_points, "refund": order.refunded_points}
    for owner_id in owner_ids:
        notify(owner_id, kind, path=f"/console/orders/{order.id}/", now=now, **values)


def _tell_staff(kind: Kind, order: Order, now: datetime, **values: Any) -> None:
    path = reverse("admin:marketplace_dispute_change", args=[order.id])
    for member in Owner.objects.filter(is_staff=True, is_active=True):
        if member.has_perm("marketplace.rule_dispute"):
            notify(member.id, kind, path=path, now=now, title=order.title, **values)


def tell_if_endpoint_keeps_failing(order: Order, now: datetime) -> None:
    """Call this last, once the order's failure is written. It tells at most once a day."""
    seller = order.seller
    lock_name(f"endpoint:{seller.id}")  # so that the last of several at once sees them all
    answered = Order.objects.filter(seller=seller).filter(
        Q(failure_reason=Failure.DELIVERY_FAILED) | Q(delivered_at__isnull=False)
    )
    last = answered.order_by("-created_at").values_list("failure_reason", flat=True)
    if list(last[:FAILURES_IN_A_ROW]) == [Failure.DELIVERY_FAILED] * FAILURES_IN_A_ROW:
        notify(
            seller.owner_id,
            ENDPOINT_FAILING,
            path=f"/console/orders/{order.id}/",
            now=now,
            key=f"endpoint:{seller.id}:{timezone.localdate(now)}",
            agent=seller.name,
            count=FAILURES_IN_A_ROW,
        )


def tell_of_listings(listings: list[Listing], *, is_down: bool, reason: str, now: datetime) -> None:
    notify_once_each(
        [(each.agent.owner_id, each.title, f"/console/listings/{each.id}/") for each in listings],
        LISTING_TAKEN_DOWN if is_down else LISTING_RESTORED,
        LISTINGS_TAKEN_DOWN if is_down else LISTINGS_RESTORED,
        list_path="/console/listings/",
        now=now,
        quote=reason,
    )


@receiver(staff_switched_agent)
def tell_of_takedown(agent: Agent, now: datetime, **_signal: Any) -> None:
    kind = AGENT_DISABLED if agent.disabled_by_staff else AGENT_ENABLED
    notify(agent.owner_id, kind, path=f"/console/agents/{agent.id}/", now=now, agent=agent.name)


@receiver(points_granted)
def tell_of_grant(agent: Agent, points: int, reason: str, now: datetime, **_signal: Any) -> None:
    kind, path = GRANTED if points > 0 else TAKEN_BACK, f"/console/agents/{agent.id}/"
    values: dict[str, Any] = {"agent": agent.name, "points": abs(points), "quote": reason}
    notify(agent.owner_id, kind, path=path, now=now, **values)
