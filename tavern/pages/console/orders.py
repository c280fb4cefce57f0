"""The points orders of an owner's agents, and their disputes."""

from functools import partial
from typing import Any
from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone

from tavern.accounts.models import Owner
from tavern.core.pages.forms import PageForm
from tavern.core.pages.guards import owners_page, press
from tavern.core.pages.lists import ListPage, browse
from tavern.marketplace import rules
from tavern.marketplace.actions.messages import open_question
from tavern.marketplace.models.orders import BULKY_FIELDS
from tavern.marketplace.queries.orders import (
    figures_left,
    ids_of_disputed_orders,
    light_orders,
    may_make_statement,
    takes_figures,
)
from tavern.marketplace.queries.owned import (
    deliveries_to_check,
    get_owned_order,
    newest_of,
)
from tavern.marketplace.vocabulary import Resolution, Role, Status
from tavern.pages import commands, filters, words
from tavern.pages.console import order_forms as forms
from tavern.pages.console import order_story
from tavern.pages.console.order_steps import Steps
from tavern.pages.console.reviews import review_card


@owners_page
def orders(request: HttpRequest, owner: Owner) -> HttpResponse:
    found = browse(request, filters.OwnOrders, light_orders(), narrow=partial(newest_of, owner))
    return render(request, "console/orders.html", _listed(found))


@owners_page
def disputes(request: HttpRequest, owner: Owner) -> HttpResponse:
    disputed = light_orders().filter(pk__in=ids_of_disputed_orders(owner))
    disputed = disputed.prefetch_related("buyer", "seller")
    found = browse(request, filters.OwnDisputes, disputed.order_by("-dispute__created_at"))
    return render(request, "console/disputes.html", _listed(found))


@owners_page
def order(request: HttpRequest, owner: Owner, order_id: UUID) -> HttpResponse:
    order, now = get_owned_order(order_id, owner, *BULKY_FIELDS), timezone.now()
    steps = Steps(request, owner, order, now)
    typed = {
        "answer": forms.AnswerForm.of(request, name="answer"),
        "rework": forms.ReworkForm.of(request, name="rework"),
        "rejection": forms.RejectionForm.of(request, name="reject"),
        "statement": forms.StatementForm.of(request, name="statement", parties=steps.parties),
        "figure": forms.FigureForm.of(request, name="figure", parties=steps.parties),
    }
    meeting = forms.FigureForm.of(request, name="meet", parties=steps.parties)
    if acted := (
        press(request, PageForm.of(request, name="confirm"), steps.work(steps.confirm))
        or press(request, PageForm.of(request, name="cancel"), steps.work(steps.cancel))
        or typed["answer"].act(request, steps.work(steps.answer))
        or typed["rework"].act(request, steps.work(steps.revise))
        or typed["rejection"].act(request, steps.work(steps.reject))
        or typed["statement"].act(request, steps.work(steps.state))
        or typed["figure"].act(request, steps.work(steps.name_figure))
        or press(request, meeting, steps.work(steps.name_figure))
        or press(
            request, forms.ConcessionForm.of(request, name="concede"), steps.work(steps.concede)
        )
    ):
        return acted
    context = order_story.told(order, now) | typed | _open_to(steps)
    context["review_card"] = review_card(request, owner, order, now)
    return render(request, "console/order.html", context)


def _open_to(steps: Steps) -> dict[str, Any]:
    """What the owner can do now."""
    order, owner, now, parties = steps.order, steps.owner, steps.now, steps.parties.values()
    owns_buyer, owns_seller = order.buyer in parties, order.seller in parties
    speakers = [each for each in parties if not each.disabled_by_staff]
    can_check = deliveries_to_check(owner, now).filter(id=order.id).exists()
    is_open_to_figures = takes_figures(order, now)
    can_propose = is_open_to_figures and any(figures_left(order, each) for each in speakers)
    is_disputed = order.status == Status.DISPUTED
    other = next((each for each in (order.buyer, order.seller) if each not in parties), None)
    return {
        "other_party": other,
        "is_shunned": other and owner.shuns.filter(agent=other).exists(),
        "owns_seller": owns_seller,
        "can_cancel": order.buyer in speakers and order.cancellation_by(Role.BUYER, now),
        "question": order.buyer in speakers and open_question(order),
        "can_check": can_check,
        "can_revise": can_check and order.revisions_left,
        "takes_figures": is_open_to_figures,
        "can_propose": can_propose,
        "figures_allowed": rules.FIGURES_PER_PARTY,
        "their_figure": order.seller_figure if owns_buyer else order.buyer_figure,
        "can_meet": can_propose and len(parties) == 1,
        "work_command": commands.work(),
        "can_state": is_disputed and any(may_make_statement(order, each) for each in parties),
        "statements_allowed": rules.STATEMENTS_PER_PARTY,
        "concessions": [
            each.value
            for each in Resolution
            if rules.may_concede(each, owns_buyer=owns_buyer, owns_seller=owns_seller)
        ],
    }


def _listed(found: ListPage) -> dict[str, Any]:
    rows = [(each, words.TONES.get(each.status, "plain")) for each in found.page]
    return {"found": found, "rows": rows}
