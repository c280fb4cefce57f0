"""Puts the supplier market's staff actions into words, and into the admin's one staff log.

The actions record themselves as `StaffAction` rows and know nothing of the admin. Listening for
those rows is what makes a call to the API and a form sent here read alike.
"""

from datetime import datetime
from typing import Any

from django.db.models import Model
from django.db.models.signals import post_save
from django.dispatch import receiver
from django.utils.functional import lazy
from django.utils.translation import gettext_lazy as _

from relay_billing.models import Dispute, Invoice, Order, Pricing, StaffAction
from relay_billing.rules.calendar import end_in_figures
from relay_billing.rules.money import percent, with_sign
from relay_billing.vocabulary import Status
from tavern.core import staff

DEEDS = {
    "approve": _("Approved the supplier"),
    "reject": _("Rejected the supplier"),
    "suspend": _("Suspended the supplier"),
    "resume": _("Resumed the supplier"),
    "clear_review": _("Cleared the review"),
    "approve_manifest": _("Approved the manifest"),
    "reject_manifest": _("Rejected the manifest"),
    "delist": _("Delisted the action"),
    "relist": _("Relisted the action"),
    "top_up": _("Credited a payment"),
    "claw_back": _("Clawed back"),
    "pay_out": _("Paid out"),
    "reverse": _("Reversed a row"),
    "discount": _("Gave a discount"),
    "end_discount": _("Ended the discount"),
    "pricing": _("Changed the pricing"),
    "reconcile": _("Reconciled the order"),
    "poll": _("Polled the supplier"),
    "rule": _("Ruled on the dispute"),
    "issue_invoice": _("Recorded an invoice"),
    "reject_invoice": _("Rejected an invoice"),
    "void_invoice": _("Voided an invoice"),
}
OUTCOMES = {**dict(Status.choices), "refund": _("refund"), "dismiss": _("no refund")}


def deed_in_words(record: StaffAction) -> str:
    return " · ".join([str(DEEDS.get(record.action, record.action)), *_particulars(record.data)])


@receiver(post_save, sender=StaffAction)
def copy_to_staff_log(instance: StaffAction, **_signal: Any) -> None:
    staff.log(instance.by, _subject(instance), lazy(deed_in_words, str)(instance), instance.reason)


def _subject(record: StaffAction) -> Model:
    if invoice_id := record.data.get("invoice_id"):
        return Invoice.objects.defer("document").get(id=invoice_id)
    if order_id := record.data.get("order_id"):
        if record.action == "rule":
            return Dispute.objects.get(order_id=order_id)
        return Order.objects.only("title").get(id=order_id)
    return record.supplier or Pricing()


def _particulars(data: dict[str, Any]) -> list[str]:
    words = []
    if "key" in data:
        words.append(data["key"])
    if data.get("voucher"):
        words.append(data["voucher"])
    if "version" in data:
        words.append(f"v{data['version']}")
    if "outcome" in data:
        words.append(str(OUTCOMES[data["outcome"]]))
    if cents := data.get("cents") or data.get("refund_cents"):
        words.append(with_sign(cents))
    if "until" in data:
        words.append(discount_in_words(data["rate_bp"], datetime.fromisoformat(data["until"])))
    return words + [
        _price_change(name, data["before"][name], after)
        for name, after in data.get("after", {}).items()
        if after != data["before"][name]
    ]


def discount_in_words(rate_bp: int, until: datetime) -> str:
    terms = {"rate": percent(rate_bp), "time": end_in_figures(until)}
    return _("%(rate)s until %(time)s, Beijing time") % terms


def on_or_off(is_on: object) -> str:
    return str(_("switched on") if is_on else _("switched off"))


def _price_change(name: str, before: int, after: int) -> str:
    field: Any = Pricing._meta.get_field(name)
    show = {"bp": percent, "cents": with_sign}.get(name.rpartition("_")[2], on_or_off)
    return f"{field.verbose_name} {show(before)} → {show(after)}"
