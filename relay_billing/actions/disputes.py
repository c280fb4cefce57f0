"""A supplier's objection to a fee, the two sides' statements, and the ruling."""

from datetime import datetime
from uuid import UUID

from django.utils.translation import gettext as _

from relay_billing import errors, notes
from relay_billing.actions import billing, staff
from relay_billing.actions.endings import editing
from relay_billing.actions.locks import lock_supplier
from relay_billing.actions.results import Outcome, require_callbacks
from relay_billing.models import Dispute, Order, Supplier
from relay_billing.queries.orders import (
    get_order,
    orders_of_buyer,
    orders_of_supplier,
    orders_sent_to,
)
from relay_billing.rules.money import with_sign
from relay_billing.vocabulary import DisputeStatus, RowKind
from tavern.accounts.models import Owner
from tavern.core.errors import InvalidBody, QuotaExceeded

STATEMENTS_PER_SIDE = 20


def open_dispute(
    *, supplier: Supplier, order_id: UUID, reason: str, now: datetime, by: Owner | None = None
) -> Dispute:
    with editing(order_id, now, orders_of_supplier(supplier), with_supplier=True, by=by) as edit:
        order = edit.order
        if Dispute.objects.filter(order=order).exists():
            raise errors.DisputeExists
        if not order.refundable_cents:
            raise errors.NothingToDispute
        if order.dispute_by is None or now >= order.dispute_by:
            raise errors.DisputeWindowExpired
        lock_supplier(supplier.id)
        edit.record("dispute_opened", reason=reason)
        return Dispute.objects.create(order=order, supplier=supplier, reason=reason, created_at=now)


def dispute_by_callback(
    *, supplier: Supplier, order_id: UUID, reason: str, now: datetime
) -> tuple[Outcome, Dispute]:
    """As with any callback, a repeat is harmless: it gets the dispute that is there."""
    require_callbacks(supplier, order_id)
    order = get_order(order_id, orders_sent_to(supplier).only("status", "supplier"))
    try:
        dispute = open_dispute(supplier=supplier, order_id=order_id, reason=reason, now=now)
    except errors.DisputeExists:
        return Outcome(False, order.status), Dispute.objects.get(order=order)
    return Outcome(True, order.status), dispute


def add_statement(
    *, order_id: UUID, author: Supplier | Owner, body: str, now: datetime, by: Owner | None = None
) -> None:
    """Add to the supplier's or the user's side. Saying the same thing again adds nothing."""
    if isinstance(author, Supplier):
        side, orders = "supplier", orders_of_supplier(author)
    else:
        side, orders = "user", orders_of_buyer(author)
    with editing(order_id, now, orders, by=by) as edit:
        _open_dispute_of(edit.order)
        said = edit.order.events.filter(type="statement", data__side=side)
        earlier = [event.data["body"] for event in said]
        if len(earlier) >= STATEMENTS_PER_SIDE:
            raise QuotaExceeded(_("Each side may make %d statements.") % STATEMENTS_PER_SIDE)
        if body not in earlier:
            edit.record("statement", side=side, body=body)


def rule_on_dispute(
    *,
    dispute_id: UUID,
    outcome: str,
    reason: str,
    by: Owner,
    now: datetime,
    amount_cents: int | None = None,
) -> Dispute:
    """`refund` some or, by default, all that is left of the charge; or `dismiss`."""
    staff.require_permission(by, "rule_dispute")
    order_id = Dispute.objects.filter(id=dispute_id).values_list("order_id", flat=True).first()
    if order_id is None:
        raise errors.DisputeNotFound
    with editing(order_id, now) as edit:
        order, dispute = edit.order, _open_dispute_of(edit.order)
        dispute.status, dispute.ruling, dispute.ruled_at = DisputeStatus.DISMISSED, reason, now
        if outcome == "refund":
            dispute.status = DisputeStatus.REFUNDED
            dispute.refund_cents = amount_cents or order.refundable_cents
        if dispute.refund_cents > order.refundable_cents:
            message = _("At most %s is left to refund.") % with_sign(order.refundable_cents)
            raise InvalidBody.at("amount_cents", code="max_value", message=message)
        dispute.save()
        facts = {"outcome": outcome, "refund_cents": dispute.refund_cents}
        edit.record("dispute_ruled", reason=reason, **facts)
        note = notes.DISPUTE_REFUND.format(reason=reason)
        billing.refund(edit, RowKind.DISPUTE_REFUND, dispute.refund_cents, note)
        facts["order_id"] = str(order.id)
        staff.log(by, "rule", supplier_id=order.supplier_id, reason=reason, now=now, **facts)
    return dispute


def _open_dispute_of(order: Order) -> Dispute:
    dispute = Dispute.objects.filter(order=order).first()
    if dispute is None:
        raise errors.DisputeNotFound
    if dispute.status != DisputeStatus.OPEN:
        raise errors.DisputeAlreadyResolved
    return dispute
