"""What those with an open order are told of a block. Its reason is for the blocked owner alone."""

from datetime import datetime

from django.utils.translation import gettext_noop as _

from relay_billing.models import Order as Booking
from relay_billing.models.orders import BULKY_FIELDS
from relay_billing.notices import notify_supplier, supplier_kinds, user_kinds
from relay_billing.rules import states
from tavern.accounts.models import Owner
from tavern.marketplace import rules
from tavern.marketplace.notices import OWNERS
from tavern.marketplace.queries.owned import orders_of_owner
from tavern.marketplace.vocabulary import Status
from tavern.notices.actions import notify
from tavern.notices.kinds import Kind, Topic

_OTHER_PARTY = _("Staff block the other party to an open order")
PARTIES = Topic("blocked_parties", OWNERS, _OTHER_PARTY)
SHOPS = Topic("blocked_shops", user_kinds.USERS, _("Staff block its supplier’s owner"))
CUSTOMERS = Topic("blocked_customers", supplier_kinds.SUPPLIERS, _OTHER_PARTY)

_TITLE = _("Staff blocked the other party to an order: %(title)s")
ORDER = Kind(
    "party_blocked",
    PARTIES,
    _TITLE,
    _("“%(party)s” is stopped. The order keeps its deadlines, and you can act on it as before."),
)
TALK = Kind(
    "negotiator_blocked",
    PARTIES,
    _TITLE,
    _("“%(party)s” is stopped, so no offer can be accepted. No points are frozen."),
)
SHOP = Kind(
    "shop_blocked",
    SHOPS,
    _TITLE,
    _("“%(supplier)s” takes no new orders. Yours stands, but check that the shop will honour it."),
)
CUSTOMER = Kind(
    "customer_blocked",
    CUSTOMERS,
    _TITLE,
    _("The order stands, but its user can no longer choose, change or cancel anything here."),
)


def tell_other_parties(owner: Owner, now: datetime) -> None:
    for order in orders_of_owner(owner).exclude(status__in=rules.FINAL):
        is_buyer = order.buyer.owner_id == owner.id
        own, other = (order.buyer, order.seller) if is_buyer else (order.seller, order.buyer)
        if other.owner_id != owner.id:
            kind = TALK if order.status == Status.NEGOTIATING else ORDER
            path = f"/console/orders/{order.id}/"
            notify(other.owner_id, kind, path=path, now=now, title=order.title, party=own.name)

    sent = Booking.objects.real().filter(status__in=states.IN_FLIGHT)
    sent = sent.defer(*BULKY_FIELDS).select_related("supplier")
    for booking in sent.filter(supplier__owner=owner).exclude(user=owner):
        path, name = f"/console/bookings/{booking.id}/", booking.supplier.name
        notify(booking.user_id, SHOP, path=path, now=now, title=booking.title, supplier=name)
    for booking in sent.filter(user=owner).exclude(supplier__owner=owner).order_by("supplier_id"):
        page = f"orders/{booking.id}/"
        notify_supplier(booking.supplier, CUSTOMER, page=page, now=now, title=booking.title)
