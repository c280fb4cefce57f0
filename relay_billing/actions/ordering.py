"""What a buyer does: order, confirm, choose a proposal, cancel."""

from datetime import datetime, timedelta
from typing import Any
from uuid import UUID

from django.conf import settings
from django.db import transaction

from ledger.posting import InsufficientFunds
from relay_billing import errors, notes
from relay_billing.actions import billing, grants
from relay_billing.actions.change import Change
from relay_billing.actions.endings import can_be_called_off, changing, end_unsold
from relay_billing.models import Grant, Order, Pricing, Supplier
from relay_billing.queries.orders import get_order, orders_of_buyer
from relay_billing.queries.search import orderable_actions
from relay_billing.queries.suppliers import tariff_of
from relay_billing.rules import fees, states
from relay_billing.rules.money import SHANGHAI, with_sign
from relay_billing.rules.terms import Terms
from relay_billing.vocabulary import CallKind, Status
from relay_billing.wire.manifests import read_amount
from tavern.accounts.models import Agent, Owner
from tavern.core import jsontext, mail, schemas
from tavern.core.errors import InvalidBody
from tavern.core.locks import locked

NOT_SENT_MESSAGES = {
    "insufficient_credit": "The supplier cannot take this order now. Try later, or try another.",
    "supplier_unavailable": "The supplier or this action was no longer available.",
}


def place_order(
    *, agent: Agent, supplier_id: UUID, action: str, input: dict[str, Any], now: datetime
) -> Order:
    """Make an order at today's fee. It is sent at once unless its owner must confirm it."""
    terms = _orderable_terms(supplier_id, action)
    if terms is None:
        raise errors.ActionNotFound
    input_text = jsontext.dump(input)
    if faults := schemas.value_faults(terms.input_schema, input_text, path=("input",)):
        raise InvalidBody(faults)
    amount_cents = read_amount(terms, input, path=("input",))
    order = Order(
        agent=agent,
        user_id=agent.owner_id,
        action=terms.id,
        title=terms.title,
        mode=terms.mode,
        read_only=terms.read_only,
        billing=terms.billing,
        life_seconds=terms.expires_in_seconds,
        input=input_text,
        amount_cents=amount_cents,
        deal_cents=amount_cents,
        created_at=now,
        expires_at=now + settings.RELAY_CONFIRM_WINDOW,
    )
    with transaction.atomic(), Change(order, now) as change:
        grant = grants.lock_grant(agent.id)
        grants.require_risk_within(grant, terms.risk)
        grants.require_amount_within(grant, amount_cents or 0, order_id=order.id, day=now)
        order.supplier = _lock_supplier(supplier_id)
        if _orderable_terms(supplier_id, action) is None:
            raise errors.ActionNotFound  # it went while the input was being checked
        _require_room(order)
        pricing = Pricing.current()
        tariff = tariff_of(order.supplier, pricing, now)
        order.fee_cents, order.rate_bp = fees.quote(terms, amount_cents, tariff)
        if grant.confirm_each and not terms.read_only:
            _ask_for_confirmation(change)
        else:
            _send(change, pricing)
    return order


def confirm_order(*, order_id: UUID, owner: Owner, now: datetime) -> Order:
    with changing(order_id, now, orders_of_buyer(owner)) as change:
        order = change.order
        if order.status != Status.AWAITING_CONFIRMATION:
            raise errors.OrderNotAwaitingConfirmation
        change.record("confirmed")
        _lock_supplier(order.supplier_id)
        if _orderable_terms(order.supplier_id, order.action):
            _send(change, Pricing.current())
        else:
            _keep_back(change, "supplier_unavailable")
    return order


def cancel_order(*, order_id: UUID, buyer: Agent | Owner, now: datetime) -> Order:
    with changing(order_id, now, orders_of_buyer(buyer)) as change:
        if not can_be_called_off(change.order, now):
            raise errors.OrderNotCancellable
        end_unsold(change, Status.CANCELLED)
    return change.order


@transaction.atomic
def select_proposal(
    *, order_id: UUID, buyer: Agent | Owner, proposal_id: str, now: datetime
) -> Order:
    """Choose a proposal, which reprices the order and asks the supplier for its answer."""
    grant = grants.lock_grant(get_order(order_id, orders_of_buyer(buyer).only("agent")).agent_id)
    with changing(order_id, now) as change:
        order, board = change.order, change.order.board
        _require_selectable(order, proposal_id, now)
        selection = board.select(proposal_id, grace_ends_at=now + settings.RELAY_SELECT_GRACE)
        price_cents = board.price_cents(selection, order.amount_cents)
        _require_consent(order, price_cents or 0, grant, is_owner=isinstance(buyer, Owner))
        change.record("selection_made", proposal_id=proposal_id, price_cents=price_cents)
        try:
            overdraft_cents = billing.overdraft_to_test(Pricing.current())
            billing.reprice(change, price_cents, overdraft_cents=overdraft_cents)
        except InsufficientFunds:
            raise errors.SupplierCreditShort from None
        change.call(CallKind.SELECT, selection_number=selection.number)
    return order


def _orderable_terms(supplier_id: UUID, key: str) -> Terms | None:
    action = orderable_actions().filter(supplier_id=supplier_id, key=key).first()
    return action.terms if action else None


def _lock_supplier(supplier_id: UUID) -> Supplier:
    """Held while an order goes out, so that the supplier cannot be closed or suspended under it."""
    return locked(Supplier.objects.all()).get(id=supplier_id)


def _require_room(order: Order) -> None:
    open_orders = order.supplier.orders.filter(user_id=order.user_id, status__in=states.OPEN)
    if open_orders.count() >= settings.RELAY_OPEN_ORDERS_PER_USER:
        raise errors.TooManyOpenOrders


def _require_selectable(order: Order, proposal_id: str, now: datetime) -> None:
    if order.status != Status.AWAITING_SELECTION:
        raise errors.OrderNotSelectable
    if proposal_id not in order.board.proposals:
        raise errors.ProposalNotFound
    if order.board.proposals[proposal_id].withdrawn:
        raise errors.ProposalWithdrawn
    if order.board.counting(now):
        raise errors.SelectionPending


def _require_consent(order: Order, price_cents: int, grant: Grant, *, is_owner: bool) -> None:
    grants.require_amount_within(grant, price_cents, order_id=order.id, day=order.created_at)
    is_over_budget = not order.read_only and price_cents > (order.amount_cents or 0)
    if is_over_budget and grant.confirm_each and not is_owner:
        raise errors.ConfirmationRequired(confirm_url=notes.confirm_url(order.id))


def _ask_for_confirmation(change: Change) -> None:
    order = change.order
    change.move(Status.AWAITING_CONFIRMATION)
    facts = {
        "agent": order.agent.name,
        "supplier": order.supplier.name,
        "title": order.title,
        "amount": None if order.amount_cents is None else with_sign(order.amount_cents),
        "deadline": f"{order.expires_at.astimezone(SHANGHAI):%Y-%m-%d %H:%M}",
        "url": notes.confirm_url(order.id),
    }
    mail.queue("mail/confirm_order.txt", facts, to=order.user.email)


def _send(change: Change, pricing: Pricing) -> None:
    order = change.order
    if not billing.hold_fee(change, overdraft_cents=billing.overdraft_to_test(pricing)):
        _keep_back(change, "insufficient_credit")
        return
    order.sent_at = change.now
    order.expires_at = change.now + timedelta(seconds=order.life_seconds)
    change.move(Status.SENT, fee_cents=order.fee_cents)
    change.call(CallKind.INVOKE)


def _keep_back(change: Change, code: str) -> None:
    change.order.error_code, change.order.error_message = code, NOT_SENT_MESSAGES[code]
    change.move(Status.NOT_SENT, code=code)
