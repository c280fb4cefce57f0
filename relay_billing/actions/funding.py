"""Money that moves apart from orders: top-ups, clawbacks, the onboarding fee and trial credit."""

from datetime import datetime
from uuid import UUID, uuid4

from django.db import transaction
from django.utils.translation import gettext as _

from ledger import chart
from ledger.models import Entry, Unit
from ledger.posting import AlreadyPosted, Subject, Transfer, post
from relay_billing import notes
from relay_billing.actions import staff
from relay_billing.actions.alerts import review_alert
from relay_billing.actions.suppliers import lock_supplier
from relay_billing.errors import OnboardingFeeUnpaid, VoucherUsed
from relay_billing.models import FirstApproval, Pricing, Supplier
from relay_billing.rules import fees
from relay_billing.rules.money import with_sign
from relay_billing.vocabulary import RowKind
from tavern.accounts.models import Owner
from tavern.core.text import fold, sha256


@transaction.atomic
def top_up_by_voucher(
    *, supplier_id: UUID, amount_cents: int, voucher: str, by: Owner, now: datetime
) -> Entry:
    """Credit a payment made outside the platform. A voucher counts once, however it is typed."""
    staff.require_permission(by, "top_up_supplier")
    supplier = lock_supplier(supplier_id)
    key = f"voucher:{sha256(''.join(fold(voucher).split()))}"
    try:
        row = credit_payment(supplier, key, amount_cents, notes.TOPUP.format(voucher=voucher), now)
    except AlreadyPosted:
        raise VoucherUsed from None
    staff.log(by, "top_up", supplier_id=supplier.id, reason=voucher, now=now, cents=amount_cents)
    return row


def credit_payment(
    supplier: Supplier, key: str, amount_cents: int, note: str, now: datetime
) -> Entry:
    """Add cash to a locked supplier's balance, once for `key`."""
    transfer = Transfer(chart.FEN_CASH.id, supplier.id, amount_cents, RowKind.TOPUP)
    row = _post(key, transfer, supplier, note, now)
    supplier.topups_cents += amount_cents
    supplier.save(update_fields=["topups_cents"])
    review_alert(supplier.id, now, topped_up=True)
    return row


@transaction.atomic
def claw_back(
    *,
    supplier_id: UUID,
    amount_cents: int,
    reason: str,
    by: Owner,
    now: datetime,
    request_id: UUID | None = None,
) -> Entry:
    """Take money back, even past the overdraft. A repeated `request_id` gets the first row."""
    staff.require_permission(by, "claw_back_supplier")
    supplier = lock_supplier(supplier_id)
    key = f"supplier:{supplier.id}:clawback:{request_id or uuid4()}"
    if earlier := Entry.objects.filter(key=key, account_id=supplier.id).first():
        return earlier
    transfer = Transfer(supplier.id, chart.FEN_CLAWBACKS.id, amount_cents, RowKind.CLAWBACK)
    row = _post(key, transfer, supplier, reason, now)
    staff.log(by, "claw_back", supplier_id=supplier.id, reason=reason, now=now, cents=amount_cents)
    review_alert(supplier.id, now)
    return row


def settle_first_approval(supplier: Supplier, now: datetime) -> None:
    """At an owner's first approval, take the onboarding fee and then give the trial credit."""
    approval = FirstApproval.objects.get_or_create(
        owner_id=supplier.owner_id, defaults={"supplier": supplier}
    )
    if not approval[1]:
        return
    if not Pricing.current().onboarding_fee_waived:
        fee_cents = supplier.onboarding_fee_cents = fees.ONBOARDING_FEE_CENTS[supplier.kind]
        if (missing := fee_cents - (supplier.account.balance or 0)) > 0:
            raise OnboardingFeeUnpaid(
                _("The supplier must top up %s more for the onboarding fee.") % with_sign(missing)
            )
        fee = Transfer(supplier.id, chart.FEN_FEES.id, fee_cents, RowKind.ONBOARDING_FEE)
        _post(f"owner:{supplier.owner_id}:onboarding", fee, supplier, notes.ONBOARDING_FEE, now)
    supplier.trial_credit_cents = fees.TRIAL_CREDIT_CENTS
    gift = Transfer(chart.FEN_TRIALS.id, supplier.id, fees.TRIAL_CREDIT_CENTS, RowKind.TRIAL_CREDIT)
    _post(f"owner:{supplier.owner_id}:trial", gift, supplier, notes.TRIAL_CREDIT, now)
    supplier.save(update_fields=["onboarding_fee_cents", "trial_credit_cents"])


def _post(key: str, transfer: Transfer, supplier: Supplier, note: str, now: datetime) -> Entry:
    """Return the supplier's own row of the posting."""
    subject = Subject("supplier", supplier.id)
    post(key, [transfer], unit=Unit.FEN, subject=subject, at=now, note=note)
    return Entry.objects.get(key=key, account_id=supplier.id)
