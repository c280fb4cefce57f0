"""What a buyer does: order, confirm, choose a proposal, cancel."""

from datetime import datetime, timedelta
from typing import Any
from uuid import UUID

from django.conf import settings
from django.db import transaction
from django.db.models import CharField, QuerySet, Subquery

from ledger.posting import InsufficientFunds
from relay_billing import errors, links
from relay_billing.actions import billing, grants, sandbox, user_limits
from relay_billing.actions.edits import OrderEdit
from relay_billing.actions.endings import can_be_called_off, editing, end_unsold
from relay_billing.actions.locks import lock_in_any_status
from relay_billing.models import Action, Grant, Manifest, Order, Pricing
from relay_billing.queries.funds import tariff_of
from relay_billing.queries.orders import Buyer, get_order, orders_of_buyer
from relay_billing.queries.search import orderable_actions, testable_actions
from relay_billing.queries.user_limits import is_blocked
from relay_billing.rules import fees
from relay_billing.rules.calendar import SHANGHAI
from relay_billing.rules.money import with_sign
from relay_billing.vocabulary import CallKind, ManifestStatus, Status, SupplierStatus
from relay_billing.wire.manifests import read_input
from tavern.accounts.models import Agent, Owner
from tavern.core.db.hot_queries import ID, HotQuery, Slot
from tavern.core.outbound import mail

NOT_SENT_MESSAGES = {
    "insufficient_credit": "The supplier cannot take this order now. Try later, or try another.",
    "supplier_unavailable": "The supplier or this action was no longer available.",
}


def place_order(
    *,
    buyer: Agent | Owner,
    supplier_id: UUID,
    action: str,
    input: dict[str, Any],
    now: datetime,
    test: bool = False,
) -> Order:
    """Make an order at today's fee. It is sent at once unless its owner must confirm it.

    What an owner places with no agent, in the back office, is always a test.
    """
    agent, user_id = (buyer, buyer.owner_id) if isinstance(buyer, Agent) else (None, buyer.id)
    if test := test or agent is None:
        sandbox.require_tester(supplier_id, user_id)
    offered = _offered_action(supplier_id, action, user_id, test=test)
    if offered is None:
        raise errors.ActionNotFound
    terms = offered.terms
    input_text, amount_cents = read_input(terms, input)
    order = Order(
        agent=agent,
        user_id=user_id,
        supplier_id=supplier_id,
        test=test,
        manifest_id=offered.manifest_id,  # type: ignore[attr-defined]
        action=terms.id,
        title=sandbox.marked(terms.title) if test else terms.title,
        mode=terms.mode,
        read_only=terms.read_only,
        billing=terms.billing,
        changeable=terms.changeable,
        life_seconds=terms.expires_in_seconds,
        input=input_text,
        amount_cents=amount_cents,
        deal_cents=amount_cents,
        created_at=now,
        expires_at=now + settings.RELAY_CONFIRM_WINDOW,
    )
    with user_limits.counting_refusals(now), OrderEdit(order, now) as edit:
        grant = grants.lock_grant_over(order)
        grants.require_enabled(grant)
        grants.require_risk_within(grant, terms.risk)
        grants.require_amount_within(grant, amount_cents or 0, order_id=order.id, day=now)
        if test:
            sandbox.take_room(order)
        # Held while the order goes out, so that the supplier cannot be closed under it.
        order.supplier = lock_in_any_status(supplier_id)
        if _offered_action(supplier_id, action, user_id, test=test) is None:
            raise errors.ActionNotFound  # it went while the input was being checked
        if not test:
            user_limits.require_room(order)
        pricing = Pricing.current()
        tariff = tariff_of(order.supplier, pricing, now)
        quote = fees.Quote(0) if test else fees.quote(terms, amount_cents, tariff)
        user_limits.require_fee_within_limit(order, quote.fee_cents, now)
        order.fee_cents, order.rate_bp = quote
        if grant.confirm_each and not terms.read_only:
            _ask_for_confirmation(edit)
        else:
            _send(edit, pricing)
    return order


@transaction.atomic
def confirm_order(*, order_id: UUID, owner: Owner, now: datetime) -> Order:
    """Send an order as its owner saw it, whatever the grant's limits have become meanwhile."""
    grant = _lock_grant_of(order_id, owner)
    with editing(order_id, now, with_supplier=True) as edit:
        order = edit.order
        if order.status != Status.AWAITING_CONFIRMATION:
            raise errors.OrderNotAwaitingConfirmation
        if grants.is_stopped(grant.agent_id):
            end_unsold(edit, Status.CANCELLED, cause=grants.AGENT_STOPPED)
            return order
        edit.record("confirmed")
        if _offered_action(order.supplier_id, order.action, order.user_id, test=order.test):
            _send(edit, Pricing.current())
        else:
            _keep_back(edit, "supplier_unavailable", why=_why_unavailable(order))
    return order


def cancel_order(*, order_id: UUID, buyer: Buyer, now: datetime) -> Order:
    with editing(order_id, now, orders_of_buyer(buyer)) as edit:
        if not can_be_called_off(edit.order, now):
            raise errors.OrderNotCancellable
        end_unsold(edit, Status.CANCELLED, by="agent" if isinstance(buyer, Agent) else "owner")
    return edit.order


def select_proposal(*, order_id: UUID, buyer: Buyer, proposal_id: str, now: datetime) -> Order:
    """Choose a proposal, which reprices the order and asks the supplier for its answer."""
    with user_limits.counting_refusals(now):
        grant = _lock_grant_of(order_id, buyer)
        with editing(order_id, now, with_supplier=True) as edit:
            _select(edit, proposal_id, grant, is_owner=not isinstance(buyer, Agent))
    return edit.order


def _select(edit: OrderEdit, proposal_id: str, grant: Grant, *, is_owner: bool) -> None:
    order, state, now = edit.order, edit.order.proposal_state, edit.now
    _require_selectable(order, proposal_id, now)
    selection = state.select(
        proposal_id, grace_ends_at=now + settings.RELAY_SELECT_GRACE, by_owner=is_owner
    )
    price_cents = state.price_cents(selection, order.amount_cents)
    _require_consent(order, price_cents or 0, grant, is_owner=is_owner)
    user_limits.require_fee_within_limit(order, billing.fee_at(order, price_cents), now)
    edit.record("selection_made", proposal_id=proposal_id, price_cents=price_cents)
    try:
        overdraft_cents = billing.overdraft_to_test(Pricing.current())
        billing.reprice(edit, price_cents, overdraft_cents=overdraft_cents)
    except InsufficientFunds:
        raise errors.SupplierCreditShort from None
    edit.call(CallKind.SELECT, selection_number=selection.number)


def _lock_grant_of(order_id: UUID, buyer: Buyer) -> Grant:
    orders = orders_of_buyer(buyer).only("agent", "user", "supplier", "test")
    return grants.lock_grant_over(get_order(order_id, orders))


def _look_up_among(actions: QuerySet[Action]) -> HotQuery[Action]:
    in_force = Manifest.objects.filter(supplier_id=ID, status=ManifestStatus.IN_FORCE)
    actions = actions.filter(supplier_id=ID, key=Slot("key", CharField()))
    # Not the account, which is to be read under its lock.
    actions = actions.select_related(None).select_related("supplier")
    return HotQuery(actions.annotate(manifest_id=Subquery(in_force.values("id"))).order_by("id"))


_TESTABLE, _ORDERABLE = _look_up_among(testable_actions()), _look_up_among(orderable_actions())


def _offered_action(supplier_id: UUID, key: str, user_id: UUID, *, test: bool) -> Action | None:
    """The action, with its `manifest_id`, if this user can order it."""
    action = (_TESTABLE if test else _ORDERABLE).first(id=supplier_id, key=key)
    return action if action and (test or not is_blocked(action.supplier, user_id)) else None


def _why_unavailable(order: Order) -> str:
    """For the supplier and the staff. A user is not told that it is blocked."""
    if order.test:
        return "action_gone"
    if order.supplier.status != SupplierStatus.LIVE:
        return "not_live"
    if order.supplier.paused:
        return "paused"
    return "blocked" if is_blocked(order.supplier, order.user_id) else "action_gone"


def _require_selectable(order: Order, proposal_id: str, now: datetime) -> None:
    if order.status != Status.AWAITING_SELECTION:
        raise errors.OrderNotSelectable
    if proposal_id not in order.proposal_state.proposals:
        raise errors.ProposalNotFound
    if order.proposal_state.proposals[proposal_id].withdrawn:
        raise errors.ProposalWithdrawn
    if order.proposal_state.counting(now):
        raise errors.SelectionPending


def _require_consent(order: Order, price_cents: int, grant: Grant, *, is_owner: bool) -> None:
    if not is_owner:
        grants.require_enabled(grant)
    grants.require_amount_within(grant, price_cents, order_id=order.id, day=order.created_at)
    is_over_budget = not order.read_only and price_cents > (order.amount_cents or 0)
    if is_over_budget and grant.confirm_each and not is_owner:
        raise errors.ConfirmationRequired(confirm_url=links.confirm_url(order.id))


def _ask_for_confirmation(edit: OrderEdit) -> None:
    order = edit.order
    edit.move(Status.AWAITING_CONFIRMATION)
    facts = {
        "agent": str(order.agent),
        "supplier": order.supplier.name,
        "title": order.title,
        "amount": None if order.amount_cents is None else with_sign(order.amount_cents),
        "deadline": f"{order.expires_at.astimezone(SHANGHAI):%Y-%m-%d %H:%M}",
        "url": links.confirm_url(order.id),
    }
    mail.queue("mail/confirm_order.txt", facts, to=order.user.email)


def _send(edit: OrderEdit, pricing: Pricing) -> None:
    order = edit.order
    if not billing.hold_fee(edit, overdraft_cents=billing.overdraft_to_test(pricing)):
        _keep_back(edit, "insufficient_credit")
        return
    order.sent_at = edit.now
    order.expires_at = edit.now + timedelta(seconds=order.life_seconds)
    edit.move(Status.SENT, fee_cents=order.fee_cents)
    edit.call(CallKind.INVOKE)


def _keep_back(edit: OrderEdit, code: str, **facts: str) -> None:
    edit.order.error_code, edit.order.error_message = code, NOT_SENT_MESSAGES[code]
    edit.move(Status.NOT_SENT, code=code, **facts)
