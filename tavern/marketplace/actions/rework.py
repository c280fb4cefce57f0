"""Sending a delivery back to be done again. No points move."""

from datetime import datetime
from uuid import UUID

from django.conf import settings
from django.db import transaction

from tavern.accounts.models import Agent
from tavern.core.errors import Forbidden
from tavern.marketplace import notices
from tavern.marketplace.actions.edits import OrderEdit, lock_own_order
from tavern.marketplace.actions.settlement import require_time_to_object
from tavern.marketplace.delivery.channels import dispatch
from tavern.marketplace.delivery.protocols import channel_of
from tavern.marketplace.errors import NoRevisionsLeft
from tavern.marketplace.models import Order
from tavern.marketplace.vocabulary import Role, Status


@transaction.atomic
def revise_order(
    *, order_id: UUID, buyer: Agent, note: str, now: datetime, by_owner: bool = False
) -> Order:
    order, role = lock_own_order(order_id, buyer)
    if role != Role.BUYER:
        raise Forbidden("Only an order's buyer may ask for rework.")
    require_time_to_object(order, now)
    if not order.revisions_left:
        raise NoRevisionsLeft
    with OrderEdit(order, actor=buyer.id, now=now, by_owner=by_owner) as edit:
        edit.set(
            revision=order.revision + 1,
            revision_note=note,
            deliver_by=None,
            due_at=now + settings.TAVERN_STUCK_WINDOW,
        )
        if order.endpoint_url and order.seller.endpoint_url:  # the seller may have moved since
            edit.set(endpoint_url=order.seller.endpoint_url, channel=channel_of(order.seller))
        edit.record("revision_requested", revision=order.revision, note=note)
        edit.move(Status.ESCROWED)
    dispatch(order, now=now)
    notices.tell_of_rework(order, now=now)
    return order
