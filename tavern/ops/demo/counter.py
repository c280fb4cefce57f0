"""A shop with no server, whose desk has orders waiting."""

from datetime import datetime, timedelta
from typing import Any

from django.conf import settings
from django.utils import timezone, translation

from relay_billing.actions import adjustments, calls, manifests, ordering, review, suppliers
from relay_billing.desk.buttons import Button, Typed, press_button, revision_of
from relay_billing.models import Order
from relay_billing.pages.supplier.action_templates import Template, start_from
from relay_billing.rules import blueprints
from relay_billing.rules.calendar import day_of
from relay_billing.vocabulary import Channel
from tavern.accounts.models import Agent, Owner
from tavern.core.payloads import jsontext
from tavern.ops.demo import wares
from tavern.ops.demo.cast import Cast


class Counter:
    def __init__(self, cast: Cast, staff: Owner, now: datetime) -> None:
        facts, self.keeper = wares.DESK_SHOP, cast.new_owner("desk", now)
        self.shop = suppliers.open_supplier(
            owner=self.keeper,
            name=facts.name,
            kind="individual",
            contact_email=self.keeper.email,
            channel=Channel.DESK,
            now=now,
            **facts.details,
        ).supplier
        with translation.override(settings.LANGUAGE_CODE):
            self.table = blueprints.build(start_from(Template.TABLE, self.shop), now)
        manifests.put_action(
            supplier=self.shop, terms=self.table, replaces=None, by=self.keeper, now=now
        )
        by: dict[str, Any] = {"supplier_id": self.shop.id, "now": now}
        adjustments.top_up_by_voucher(amount_cents=20_000, voucher="DEMO-DESK", by=staff, **by)
        suppliers.submit_for_review(**by)
        review.decide_supplier(step="approve", by=staff, **by)

    def take_orders(self, agent: Agent) -> None:
        """One is confirmed for tomorrow, and two wait for an answer."""
        evening = day_of(timezone.now())[1] + timedelta(hours=18)
        confirmed = self._order(agent, evening, guests=4)
        press_button(
            supplier=self.shop,
            order_id=confirmed.id,
            revision=revision_of(confirmed),
            button=Button.CONFIRM,
            typed=Typed(starts_at=evening),
            by=self.keeper,
            now=timezone.now(),
        )
        self._order(agent, evening + timedelta(minutes=30), guests=2)
        self._order(agent, evening + timedelta(days=1), guests=6)

    def _order(self, agent: Agent, at: datetime, guests: int) -> Order:
        given = jsontext.load(self.table.example_input) | {"time": at.isoformat(), "guests": guests}
        order = ordering.place_order(
            buyer=agent,
            supplier_id=self.shop.id,
            action=self.table.id,
            input=given,
            now=timezone.now(),
        )
        while answer := calls.supplier_calls.lease_next(self.shop.id, timezone.now()):
            answer()
        return Order.objects.get(id=order.id)
