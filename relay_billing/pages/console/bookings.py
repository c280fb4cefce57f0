"""A user's supplier orders: confirming, choosing, changing, cancelling, and answering a dispute."""

from datetime import datetime
from typing import Any
from uuid import UUID

from django import forms
from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone
from django.utils.text import capfirst
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from django_filters import CharFilter, ChoiceFilter, FilterSet

from relay_billing.actions import changes, disputes, ordering
from relay_billing.calendar_file import calendar_download
from relay_billing.errors import ProposalNotFound
from relay_billing.models import Dispute, Order
from relay_billing.pages.changes import change_for_user
from relay_billing.pages.console.proposals import shown_proposals
from relay_billing.pages.console.reviews import is_asking, review_card
from relay_billing.pages.console.showing import listed, shown
from relay_billing.pages.console.situation import situation
from relay_billing.pages.payloads import input_lines, output_lines
from relay_billing.queries.consent import History, history_of, refusal_of_choice, users_statements
from relay_billing.queries.orders import for_a_list, get_order, orders_of_buyer, upcoming
from relay_billing.vocabulary import DisputeStatus, Mode, Status
from tavern.accounts.models import Owner
from tavern.core.api.pagination import NEWEST_FIRST
from tavern.core.db.matching import spelling_each_word
from tavern.core.pages.forms import PageForm
from tavern.core.pages.guards import owners_page, press
from tavern.core.pages.lists import browse
from tavern.core.pages.tags import Moment
from tavern.core.phrases import reworded
from tavern.core.text import MAX_PROSE, MAX_TITLE

UPCOMING = "upcoming"


class BookingFilters(FilterSet):  # type: ignore[misc]
    q = CharFilter(
        label=_("Action or supplier"),
        method="search",
        max_length=MAX_TITLE,
        widget=forms.SearchInput,
    )
    status = ChoiceFilter(
        label=_("Status"),
        choices=[
            (UPCOMING, _("Upcoming bookings")),
            *((each.value, capfirst(each.label)) for each in Status),
        ],
        method="in_status",
        empty_label=_("All"),
    )
    disputed = ChoiceFilter(
        "dispute__status",
        label=_("Dispute"),
        choices=[(DisputeStatus.OPEN.value, _("In dispute now"))],
        empty_label=_("All"),
    )

    def search(self, orders: QuerySet[Order], _column: str, text: str) -> QuerySet[Order]:
        return orders.filter(spelling_each_word(text, "title", "supplier__name"))

    def in_status(self, orders: QuerySet[Order], _column: str, status: str) -> QuerySet[Order]:
        if status == UPCOMING:
            return upcoming(orders, timezone.now())
        return orders.filter(status=status)


class ChoiceForm(PageForm):
    # By its place in the order's list, which only grows. A browser would alter some ids.
    proposal = forms.IntegerField(min_value=0)


class ChangeForm(PageForm):
    change_id = forms.UUIDField()


class StatementForm(PageForm):
    body = forms.CharField(
        label=_("Your statement"), max_length=MAX_PROSE, widget=forms.Textarea({"rows": 4})
    )


@owners_page
def bookings(request: HttpRequest, owner: Owner) -> HttpResponse:
    orders = for_a_list(_orders(owner))
    found = browse(request, BookingFilters, orders.order_by(*NEWEST_FIRST))
    now = timezone.now()
    rows = [(listed(order, now), _is_in_dispute(order)) for order in found.page]
    return render(request, "console/bookings.html", {"found": found, "rows": rows})


@owners_page
def booking(request: HttpRequest, owner: Owner, order_id: UUID) -> HttpResponse:
    order, now = get_order(order_id, _orders(owner)), timezone.now()

    def confirm(_data: object) -> str:
        ordering.confirm_order(order_id=order_id, owner=owner, now=now)
        return request.path

    def cancel(_data: object) -> str:
        ordering.cancel_order(order_id=order_id, buyer=owner, now=now)
        return request.path

    def choose(data: dict[str, Any]) -> str:
        chosen = dict(enumerate(order.proposal_state.proposals)).get(data["proposal"])
        if chosen is None:
            raise ProposalNotFound
        ordering.select_proposal(order_id=order_id, buyer=owner, proposal_id=chosen, now=now)
        return request.path

    def confirm_change(data: dict[str, Any]) -> str:
        changes.confirm_change(order_id=order_id, owner=owner, change_id=data["change_id"], now=now)
        return request.path

    def decline_change(data: dict[str, Any]) -> str:
        changes.decline_change(order_id=order_id, owner=owner, change_id=data["change_id"], now=now)
        return request.path

    def state(data: dict[str, Any]) -> str:
        disputes.add_statement(order_id=order_id, author=owner, body=data["body"], now=now)
        messages.success(request, gettext("Your statement is on the record."))
        return request.path

    statement = StatementForm.of(request, name="statement")
    card = review_card(request, owner, order, now)
    parts = {"statement": statement, "review_card": card, "is_asking": is_asking(card, order, now)}
    return (
        press(request, PageForm.of(request, name="confirm"), confirm)
        or press(request, PageForm.of(request, name="cancel"), cancel)
        or press(request, ChoiceForm.of(request, name="choose"), choose)
        or press(request, ChangeForm.of(request, name="confirm_change"), confirm_change)
        or press(request, ChangeForm.of(request, name="decline_change"), decline_change)
        or statement.act(request, state)
        or card.answer(request)
        or render(request, "console/booking.html", _story(order, now) | parts)
    )


@owners_page
def calendar(_request: HttpRequest, owner: Owner, order_id: UUID) -> HttpResponse:
    return calendar_download(get_order(order_id, _orders(owner).exclude(starts_at=None)))


def _orders(owner: Owner) -> QuerySet[Order]:
    return orders_of_buyer(owner).select_related("supplier", "agent", "dispute")


def _dispute_of(order: Order) -> Dispute | None:
    return getattr(order, "dispute", None)


def _is_in_dispute(order: Order) -> bool:
    dispute = _dispute_of(order)
    return dispute is not None and dispute.status == DisputeStatus.OPEN


def _story(order: Order, now: datetime) -> dict[str, Any]:
    booking, history = shown(order, now), history_of(order)
    is_open = order.is_open and booking.status != Status.EXPIRED
    change = change_for_user(order, now) if is_open else None
    is_choosing = booking.status == Status.AWAITING_SELECTION
    can_choose = is_choosing and not order.proposal_state.counting(now)
    is_telling = order.status == Status.CANCELLED and order.sent_at and not history.is_acknowledged
    return {
        "booking": booking,
        "order": booking.facts,
        "situation": situation(order, booking.status, history, change, now),
        "change": change,
        "is_to_come": is_open and order.starts_at and order.starts_at > now,
        "reconciled": history.reconciled,
        "note": history.note_for_user,
        "failure": _failure(order, history),
        "refusal": is_open and refusal_of_choice(order),
        "is_open": is_open,
        "may_change": is_open or (is_telling and now < order.expires_at),
        "was_sent": order.sent_at is not None,
        "is_budget": order.mode == Mode.PROPOSALS and not order.proposal_state.chosen,
        "inputs": input_lines(order),
        "answer": output_lines(order) if _has_an_answer(order) else [],
        "proposals": shown_proposals(order, now, is_open=is_open, can_choose=can_choose),
        "in_dispute": _is_in_dispute(order),
        "dispute": _dispute_moments(order),
    }


def _failure(order: Order, history: History) -> str:
    """Why it failed, unless staff decided that. A code stands in for a missing message."""
    if order.status != Status.FAILED or history.reconciled.get("outcome") == Status.FAILED:
        return ""
    return reworded(order.error_message) or ("" if order.missed else order.error_code)


def _dispute_moments(order: Order) -> list[Moment]:
    """The supplier's reason and the user's answers. The ruling is about the fee, so is left out."""
    dispute = _dispute_of(order)
    if dispute is None:
        return []
    moments = [
        Moment(dispute.created_at, _("The supplier’s reason"), quote=dispute.reason, tone="warn"),
        *(
            Moment(each.at, _("Your statement"), quote=each.data["body"])
            for each in users_statements(order)
        ),
    ]
    if dispute.ruled_at:
        moments.append(Moment(dispute.ruled_at, _("Staff have ruled"), tone="good"))
    return moments


def _has_an_answer(order: Order) -> bool:
    """Before a booking stands and after it falls, what the desk last said may be out of date."""
    return order.is_confirmed or order.status == Status.COMPLETED or not order.supplier.has_desk
