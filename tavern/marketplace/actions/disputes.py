"""Rejecting an order, and what follows when it had been delivered."""

from datetime import datetime
from uuid import UUID

from django.conf import settings
from django.db import transaction
from django.utils.functional import lazy
from django.utils.translation import gettext as _

from tavern.accounts.models import Agent, Owner
from tavern.core import staff
from tavern.core.errors import Forbidden, InvalidBody, QuotaExceeded
from tavern.marketplace import notices, rules
from tavern.marketplace.actions.edits import OrderEdit, lock_order, lock_own_order
from tavern.marketplace.actions.settlement import divide, fail, require_time_to_object
from tavern.marketplace.errors import DisputeAlreadyResolved, OrderNotDisputed
from tavern.marketplace.models import Dispute, Order, OrderEvent
from tavern.marketplace.queries.orders import may_make_statement
from tavern.marketplace.signals import dispute_opened
from tavern.marketplace.vocabulary import Failure, Resolution, Role, Status


@transaction.atomic
def reject_order(
    *, order_id: UUID, party: Agent, now: datetime, reason: str = "", by_owner: bool = False
) -> Order:
    """Walk away from terms not yet agreed, or as the buyer, dispute a delivery."""
    order = lock_order(order_id)
    role = order.role_of(party.id)
    with OrderEdit(order, actor=party.id, now=now, by_owner=by_owner) as edit:
        if role and (order.status == Status.NEGOTIATING or order.awaiting_seller):
            fail(edit, Failure.DECLINED, reason=reason)
        elif role == Role.BUYER:
            _open_dispute(edit, reason)
        else:
            raise Forbidden("Once an order is agreed, only its buyer may reject it.")
    return order


@transaction.atomic
def add_statement(
    *, order_id: UUID, party: Agent, body: str, now: datetime, by_owner: bool = False
) -> OrderEvent:
    order, _role = lock_own_order(order_id, party)
    if order.status != Status.DISPUTED:
        raise OrderNotDisputed
    if not may_make_statement(order, party):
        raise QuotaExceeded(_("Each party may make %d statements.") % rules.STATEMENTS_PER_PARTY)
    with OrderEdit(order, actor=party.id, now=now, by_owner=by_owner) as edit:
        edit.record("statement", body=body)
    return order.events.get(seq=order.event_count)


@transaction.atomic
def resolve_dispute(
    *,
    order_id: UUID,
    by: Owner,
    resolution: str,
    now: datetime,
    note: str = "",
    refund_points: int | None = None,
) -> Dispute:
    """Rule on a dispute as staff, who may split the price, or concede it as a party's owner."""
    order = lock_order(order_id)
    concedes = refund_points is None and rules.may_concede(
        resolution,
        owns_buyer=order.buyer.owner_id == by.id,
        owns_seller=order.seller.owner_id == by.id,
    )
    is_staff = by.has_perm("marketplace.rule_dispute")
    if not (concedes or is_staff):
        raise Forbidden(
            _("An owner may only concede: the seller's may refund, and the buyer's may settle.")
        )
    if not hasattr(order, "dispute"):
        raise OrderNotDisputed
    if order.dispute.resolution:
        raise DisputeAlreadyResolved
    refund = _ruled_refund(order, resolution, refund_points)
    with OrderEdit(order, actor=None, now=now) as edit:
        divide(edit, refund_points=refund, note=note, conceded=concedes)
    close_dispute(order, by=by, note=note, now=now)
    notices.tell_of_dispute(order.dispute, by=by.id, now=now)
    if is_staff:
        staff.log(by, order.dispute, lazy(ruling_in_words, str)(resolution, refund_points), note)
    return order.dispute


def ruling_in_words(resolution: str, refund_points: int | None) -> str:
    if refund_points:
        return _("Ruled to refund %s points and pay the seller the rest") % refund_points
    return _("Ruled to %s") % Resolution(resolution).label


def close_dispute(order: Order, *, note: str, now: datetime, by: Owner | None = None) -> None:
    """Note on its dispute how a locked order has just ended."""
    dispute = order.dispute
    dispute.resolution, dispute.note, dispute.overdue = order.status, note, False
    dispute.resolved_by, dispute.resolved_at = by, now
    dispute.save()


def _ruled_refund(order: Order, resolution: str, refund_points: int | None) -> int:
    assert order.price_points is not None
    if refund_points is None:
        return order.price_points if resolution == Resolution.REFUNDED else 0
    if resolution != Resolution.SETTLED:
        message = _("A part is refunded only when the seller is paid the rest.")
    elif not 0 < refund_points < order.price_points:
        message = _("A split refunds from 1 to %d points.") % (order.price_points - 1)
    else:
        return refund_points
    raise InvalidBody.at("refundPoints", code="range", message=message)


def _open_dispute(edit: OrderEdit, reason: str) -> None:
    order, now = edit.order, edit.now
    require_time_to_object(order, now)
    if window := settings.TAVERN_DISPUTE_WINDOW:
        warn_at = rules.warning_time(opened_at=now, decide_by=now + window)
        edit.set(decide_by=now + window, dispute_due_at=warn_at)
    edit.move(Status.REJECTED, reason=reason)
    edit.move(Status.DISPUTED)
    dispute = Dispute.objects.create(order=order, reason=reason, created_at=now)
    dispute_opened.send(Dispute, order=order, now=now)
    notices.tell_of_dispute(dispute, by=order.buyer.owner_id if edit.by_owner else None, now=now)
