"""What an owner does on a points order's page, in its agent's name. Each says what came of it."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest
from django.utils.translation import gettext as _

from tavern.accounts.models import Agent, Owner
from tavern.accounts.queries import acting_for
from tavern.core.errors import Forbidden
from tavern.core.pages.forms import Work
from tavern.core.pages.left_open import ChangedMeanwhile
from tavern.marketplace.actions import agreements, disputes, rework, settlement
from tavern.marketplace.actions.edits import lock_order
from tavern.marketplace.actions.messages import open_question
from tavern.marketplace.models import Order
from tavern.marketplace.vocabulary import MessageType
from tavern.negotiation.actions import send_message

Data = dict[str, Any]


@dataclass(frozen=True)
class Steps:
    request: HttpRequest
    owner: Owner
    order: Order
    now: datetime

    @property
    def parties(self) -> dict[str, Agent]:
        both = (self.order.buyer, self.order.seller)
        return {str(agent.id): agent for agent in both if agent.owner_id == self.owner.id}

    def work(self, step: Callable[[Data], str]) -> Work:
        """A form that was opened before a rework speaks of other work, and is refused."""

        @transaction.atomic
        def guarded(data: Data) -> str:
            revision = str(lock_order(self.order.id).revision)
            if self.request.POST.get("revision", revision) != revision:
                raise ChangedMeanwhile(
                    _("Nothing was done: rework was asked for after you opened this page.")
                )
            messages.success(self.request, step(data))
            return self.request.path

        return guarded

    def confirm(self, _data: Data) -> str:
        settlement.confirm_order(buyer=self._buyer(), **self._as_owner())
        return _("You accepted the delivery, and the seller is paid.")

    def cancel(self, _data: Data) -> str:
        if settlement.cancel_order(party=self._buyer(), **self._as_owner()).is_final:
            return _("You cancelled the order, at no cost.")
        return _("You cancelled the rework, and the last delivery stands.")

    def answer(self, data: Data) -> str:
        buyer, question = self._buyer(), open_question(lock_order(self.order.id))
        if not question or self.request.POST.get("question") != str(question.seq):
            raise ChangedMeanwhile(
                _("Nothing was sent: that question no longer waits for an answer.")
            )
        send_message(party=buyer, type=MessageType.CLARIFY.value, **data, **self._as_owner())
        return _("Your answer is on the record, for the seller to read.")

    def revise(self, data: Data) -> str:
        rework.revise_order(buyer=self._buyer(), **data, **self._as_owner())
        return _("The order has gone back to the seller, with your note.")

    def reject(self, data: Data) -> str:
        disputes.reject_order(party=self._buyer(), **data, **self._as_owner())
        return _("Your rejection is on the record.")

    def state(self, data: Data) -> str:
        disputes.add_statement(**self._with_party(data), **self._as_owner())
        return _("Your statement is on the record.")

    def name_figure(self, data: Data) -> str:
        if agreements.name_figure(**self._with_party(data), **self._as_owner()).is_final:
            return _("That is agreed, and the order has ended.")
        return _("Your proposal is on the record. It stops no deadline.")

    def concede(self, data: Data) -> str:
        disputes.resolve_dispute(order_id=self.order.id, by=self.owner, **data, now=self.now)
        return _("You conceded, and the dispute is over.")

    def _buyer(self) -> Agent:
        if self.order.buyer.owner_id != self.owner.id:
            raise Forbidden(_("Only the buyer’s owner may do this."))
        return acting_for(self.order.buyer)

    def _with_party(self, data: Data) -> Data:
        return data | {"party": acting_for(self.parties[data["party"]])}

    def _as_owner(self) -> Data:
        return {"order_id": self.order.id, "now": self.now, "by_owner": True}
