"""An order's events in words, for its parties' owners and for staff."""

from dataclasses import dataclass
from datetime import datetime

from django.utils.translation import gettext_lazy as _

from tavern.core.phrases import ours_reworded
from tavern.marketplace.models import Order, OrderEvent
from tavern.marketplace.vocabulary import Failure, Role, Status

# By the event's type, or for a message, by the message's.
TITLES = {
    **dict(Status.choices),
    "agreed": _("the seller agreed"),
    "delivery_failed": _("a call to the seller failed"),
    "revision_requested": _("rework asked for"),
    "revision_failed": _("the rework did not come"),
    "settlement_proposed": _("a refund proposed"),
    "statement": _("statement"),
    "offer": _("offer"),
    "clarify": _("clarification"),
    "chat": _("chat"),
}
# The keys of an event's data that hold what somebody said, and those that hold a figure.
SPOKEN = ("reason", "body", "note")
FIGURES = {
    "listedPricePoints": _("listed at %s points"),
    "pricePoints": _("%s points"),
    "maxDeliveryMinutes": _("delivery within %s min of starting"),
    "refundPoints": _("%s points back to the buyer"),
    "refundedPoints": _("%s points back to the buyer"),
    "feePoints": _("platform fee of %s points"),
}
FLAGS = {
    "conceded": _("conceded the dispute"),
    "agreed": _("by agreement"),
    "halved": _("halved, as nobody had ruled by the deadline"),
    "habitual": _("nobody had ruled by the deadline, and the side that is often in disputes lost"),
    "restored": _("the last delivery stands"),
}
OWNERS = {Role.BUYER: _("the buyer’s owner"), Role.SELLER: _("the seller’s owner")}


@dataclass(frozen=True)
class Moment:
    at: datetime
    title: str
    actor: str
    words: str
    facts: str
    is_automatic: bool
    is_concession: bool


def moments_of(order: Order) -> list[Moment]:
    return [_moment(order, event) for event in order.events.order_by("seq")]


def _moment(order: Order, event: OrderEvent) -> Moment:
    data = event.data
    facts = [phrase % data[key] for key, phrase in FIGURES.items() if key in data]
    if "failureReason" in data:
        facts.append(str(Failure(data["failureReason"]).label))
    facts += [str(words) for key, words in FLAGS.items() if data.get(key)]
    if event.type == Status.CONFIRMED and not data["byAgentId"]:
        facts.append(str(_("the time to reject ran out")))
    said = "\n".join(data[key] for key in SPOKEN if data.get(key))
    return Moment(
        at=event.at,
        title=str(TITLES.get(data.get("messageType", event.type), event.type)),
        actor=str(_actor(order, event)),
        words=said or ours_reworded(data.get("cause", "")),
        facts=" · ".join(facts),
        is_automatic=not data["byAgentId"] and "conceded" not in data,
        is_concession=bool(data.get("conceded")),
    )


def _actor(order: Order, event: OrderEvent) -> object:
    data = event.data
    if "conceded" in data:
        loser = Role.BUYER if event.type == Status.SETTLED else Role.SELLER
        return OWNERS[loser] if data["conceded"] else _("the platform’s staff")
    for role, party in ((Role.BUYER, order.buyer), (Role.SELLER, order.seller)):
        if data["byAgentId"] == str(party.id):
            return OWNERS[role] if data.get("byOwner") else f"{role.label} {party}"
    is_answer = event.type == Status.DELIVERED and "restored" not in data
    return _("the seller’s endpoint") if is_answer else _("the platform")
