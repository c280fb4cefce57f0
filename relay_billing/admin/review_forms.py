"""The forms by which staff admit, suspend and resume a supplier."""

from datetime import datetime

from django import forms
from django.utils.translation import gettext_lazy as _

from relay_billing.actions import quality, review
from relay_billing.models import Supplier
from relay_billing.queries.funds import onboarding_of, unpaid_onboarding_cents
from relay_billing.rules.fees import TRIAL_CREDIT_CENTS
from relay_billing.rules.money import with_sign
from tavern.accounts.models import Owner
from tavern.core.admin.forms import StaffForm
from tavern.core.admin.texts import FactField, reason_field
from tavern.core.staff import Readers


def unpaid_onboarding(supplier: Supplier) -> str:
    if not (unpaid := unpaid_onboarding_cents(supplier)):
        return ""
    fee = onboarding_of(supplier.owner_id).fee_cents(supplier.kind)
    return _(
        "It cannot be approved yet: it must top up %(unpaid)s more for the onboarding fee"
        " of %(fee)s."
    ) % {"unpaid": with_sign(unpaid), "fee": with_sign(fee)}


def _approval_in_words(supplier: Supplier) -> str:
    onboarding = onboarding_of(supplier.owner_id)
    fee = onboarding.fee_cents(supplier.kind)
    if not onboarding.is_first:
        words = _(
            "It goes live at once. Its owner has had a supplier approved before, so there is no"
            " onboarding fee and no trial credit."
        )
    elif onboarding.is_trial_taken:
        words = _(
            "It goes live at once, and its onboarding fee is %(fee)s. It gets no trial credit:"
            " another account with its owner’s email address has had that."
        )
    elif fee:
        words = _(
            "It goes live at once, pays the onboarding fee of %(fee)s, and gets %(trial)s of trial"
            " credit."
        )
    else:
        words = _(
            "It goes live at once and gets %(trial)s of trial credit. The onboarding fee is waived."
        )
    return words % {"fee": with_sign(fee), "trial": with_sign(TRIAL_CREDIT_CENTS)}


class Step(StaffForm):
    """A step of the supplier's state machine, named by the slug."""

    @classmethod
    def applies_to(cls, row: Supplier) -> bool:
        return row.may_take(cls.slug)

    def perform(self, row: Supplier, *, by: Owner, now: datetime) -> None:
        given = {name: self.cleaned_data[name] for name in {"reason", "revision"} & {*self.fields}}
        review.decide_supplier(supplier_id=row.id, step=self.slug, by=by, now=now, **given)


class Approve(Step):
    slug, permission = "approve", "relay_billing.review_supplier"
    title = _("Approve this supplier")

    reason = reason_field(Readers.STAFF)
    revision = forms.CharField(required=False, widget=forms.HiddenInput)

    def prepare(self, row: Supplier) -> None:
        self.initial["revision"] = row.revision
        self.consequence = unpaid_onboarding(row) or _approval_in_words(row)


class Reject(Step):
    slug, permission, is_drastic = "reject", "relay_billing.review_supplier", True
    title = _("Reject this supplier")
    consequence = _("Nothing is charged. It may mend what you name and submit again.")

    reason = reason_field(Readers.SUPPLIER)


class Suspend(Step):
    slug, permission = "suspend", "relay_billing.suspend_supplier"
    is_drastic = is_occasional = True
    title = _("Suspend this supplier")
    consequence = _("It leaves search and gets no new orders. Orders already sent run on.")

    reason = reason_field(Readers.SUPPLIER)


class Resume(Step):
    slug, permission = "resume", "relay_billing.suspend_supplier"
    title = _("Resume this supplier")
    consequence = _(
        "It takes the orders that its credit covers, and its quality is measured afresh from now."
    )

    since = FactField(_("Suspended since"))
    reason = reason_field(Readers.STAFF)

    def prepare(self, row: Supplier) -> None:
        self.initial["since"] = row.status_changed_at


class ClearReview(StaffForm):
    slug, permission = "clear", "relay_billing.clear_review"
    title = _("Clear the review")
    consequence = _(
        "It leaves the queue, and returns only for new orders "
        "or after 30 more days of many disputes."
    )

    since = FactField(_("Under review since"))
    reason = reason_field(Readers.STAFF)

    @staticmethod
    def applies_to(row: Supplier) -> bool:
        return row.quality.under_review

    def prepare(self, row: Supplier) -> None:
        self.initial["since"] = row.quality.under_review_since

    def perform(self, row: Supplier, *, by: Owner, now: datetime) -> None:
        quality.clear_review(supplier_id=row.id, by=by, now=now, reason=self.cleaned_data["reason"])
