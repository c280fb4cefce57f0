"""Money that comes to a supplier apart from orders: payments, and its first approval."""

from datetime import datetime

from django.utils.translation import gettext as _

from ledger import chart
from ledger.models import Entry, Unit
from ledger.posting import Subject, Transfer, post
from relay_billing import notes
from relay_billing.actions.alerts import review_alert
from relay_billing.errors import OnboardingFeeUnpaid
from relay_billing.models import FirstApproval, Pricing, Supplier
from relay_billing.queries.funds import Onboarding
from relay_billing.rules import fees
from relay_billing.rules.money import with_sign
from relay_billing.vocabulary import RowKind
from tavern.accounts.addresses import lock_addresses


def credit_payment(
    supplier: Supplier, key: str, amount_cents: int, note: str, now: datetime
) -> Entry:
    """Add cash to a locked supplier's balance, once for `key`."""
    transfer = Transfer(chart.FEN_CASH.id, supplier.id, amount_cents, RowKind.TOPUP)
    row = post_row(key, transfer, supplier, note, now)
    supplier.topups_cents += amount_cents
    supplier.save(update_fields=["topups_cents"])
    review_alert(supplier.id, now, topped_up=True)
    return row


def settle_first_approval(supplier: Supplier, now: datetime) -> None:
    """At an owner's first approval, take the onboarding fee and then give the trial credit."""
    approval = FirstApproval.objects.get_or_create(
        owner_id=supplier.owner_id, defaults={"supplier": supplier}
    )
    if not approval[1]:
        return
    lock_addresses(supplier.owner)
    is_waived = Pricing.current().onboarding_fee_waived
    onboarding = Onboarding(is_first=True, is_waived=is_waived, owner_id=supplier.owner_id)
    if fee_cents := onboarding.fee_cents(supplier.kind):
        supplier.onboarding_fee_cents = fee_cents
        if missing := onboarding.unpaid_cents(supplier):
            raise OnboardingFeeUnpaid(
                _("The supplier must top up %s more for the onboarding fee.") % with_sign(missing)
            )
        fee = Transfer(supplier.id, chart.FEN_FEES.id, fee_cents, RowKind.ONBOARDING_FEE)
        post_row(f"owner:{supplier.owner_id}:onboarding", fee, supplier, notes.ONBOARDING_FEE, now)
    if not onboarding.is_trial_taken:
        cents = supplier.trial_credit_cents = fees.TRIAL_CREDIT_CENTS
        gift = Transfer(chart.FEN_TRIALS.id, supplier.id, cents, RowKind.TRIAL_CREDIT)
        post_row(f"owner:{supplier.owner_id}:trial", gift, supplier, notes.TRIAL_CREDIT, now)
    supplier.save(update_fields=["onboarding_fee_cents", "trial_credit_cents"])


def post_row(key: str, transfer: Transfer, supplier: Supplier, note: str, now: datetime) -> Entry:
    """Return the supplier's own row of the posting."""
    subject = Subject("supplier", supplier.id)
    post(key, [transfer], unit=Unit.FEN, subject=subject, at=now, note=note)
    return Entry.objects.get(key=key, account_id=supplier.id)
