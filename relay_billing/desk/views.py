"""The desk's page, and the request on which an open one waits for news."""

from typing import Any

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.utils.translation import gettext_lazy as _

from relay_billing.actions.edits import supplier_topic
from relay_billing.desk import queries
from relay_billing.desk.buttons import Button, Typed, press_button
from relay_billing.desk.cards import card_of
from relay_billing.desk.forms import PressForm
from relay_billing.desk.queries import Section
from relay_billing.pages.supplier.base import SupplierPage, supplier_page
from relay_billing.rules.calendar import day_of
from relay_billing.rules.roles import Permission
from tavern.core.pages.lists import browse_plain
from tavern.core.server.parking import parking_of

CARDS_ON_A_PAGE = 50
PARKED_SECONDS = 50  # within the minute that proxies commonly allow
DONE = {
    Button.CONFIRM: _("Order %s is confirmed. The customer is being told."),
    Button.DECLINE: _("Order %s has ended. The customer is being told."),
    Button.AGREE: _("Order %s is changed. The customer is being told."),
    Button.REFUSE: _("Order %s stays as it was. The customer is being told."),
    Button.ARRIVED: _("Order %s is completed."),
    Button.NO_SHOW: _("Order %s has ended as a no-show."),
    Button.OFFER: _("Your offer for order %s is with the customer."),
    Button.WITHDRAW: _("Your offer for order %s is withdrawn."),
    Button.REPLY: _("Order %s is completed."),
}


@supplier_page(Permission.WORK_DESK)
def desk(page: SupplierPage) -> HttpResponse:
    _require_desk(page)
    request, form = page.request, PressForm.of(page.request)

    def press(data: dict[str, Any]) -> str:
        typed = dict(data)
        which = {name: typed.pop(name) for name in ("order_id", "revision", "button")}
        press_button(
            supplier=page.supplier, **which, typed=Typed(**typed), by=page.person, now=page.now
        )
        messages.success(request, DONE[data["button"]] % str(data["order_id"])[:8])
        return request.get_full_path()

    if done := form.act(request, press):
        return done
    if form.errors:
        messages.error(request, " ".join(form.faults()))
    return page.show("desk", **_orders(page))


@supplier_page(Permission.WORK_DESK)
def news(page: SupplierPage) -> HttpResponse:
    """The page's orders, once they differ from the revision `?after=`, or else 204."""
    _require_desk(page)
    if parking := parking_of(page.request):
        parking.listen(supplier_topic(page.supplier.id))
    if queries.revision_of_desk(page.supplier) != page.request.GET.get("after"):
        part = page.show("desk_orders", **_orders(page))
        return HttpResponse(part.content, "text/plain; charset=utf-8")  # it is no whole page
    if parking:
        parking.park(PARKED_SECONDS)
    return HttpResponse(status=204)


def _require_desk(page: SupplierPage) -> None:
    if not page.supplier.has_desk:
        raise Http404


def _orders(page: SupplierPage) -> dict[str, Any]:
    supplier, now = page.supplier, page.now
    revision = queries.revision_of_desk(supplier)  # first, so that it is never ahead of the rows
    orders = queries.open_orders(supplier, now)
    listed = browse_plain(page.request, orders, per_page=CARDS_ON_A_PAGE).page
    cards = [card_of(order, now, page.request.POST) for order in listed]
    # When time alone next moves a card to another section.
    starts = [card.starts_at for card in cards if card.starts_at and card.starts_at > now]
    moves_at = min([day_of(now)[1], *starts])
    return {
        "revision": revision,
        "listed": listed,
        "sections": {
            section.name: [card for card in cards if card.section == section] for section in Section
        },
        "called_off": queries.called_off(supplier, now).values(
            "id", "title", "status", "starts_at"
        ),
        "fresh_seconds": int((moves_at - now).total_seconds()) + 1,
    }
