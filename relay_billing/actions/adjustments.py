"""Staff move a supplier's money by hand, and undo such a move when it was a mistake."""

from datetime import datetime
from uuid import UUID, uuid4

from django.db import transaction
from django.utils.translation import gettext as _

from ledger import chart
from ledger.models import Account, Entry
from ledger.posting import Transfer
from relay_billing import errors, notes
from relay_billing.actions import staff
from relay_billing.actions.alerts import review_alert
from relay_billing.actions.funding import credit_payment, post_row
from relay_billing.actions.invoices import require_invoices_covered
from relay_billing.actions.locks import lock_in_any_status, lock_supplier, lock_voucher
from relay_billing.models import Adjustment
from relay_billing.queries.finance import payable_cents
from relay_billing.queries.requests import credited_online
from relay_billing.rules.calendar import SHANGHAI
from relay_billing.rules.money import with_sign
from relay_billing.rules.vouchers import voucher_hash
from relay_billing.vocabulary import RowKind
from tavern.accounts.models import Owner
from tavern.core.db.locks import locked


@transaction.atomic
def top_up_by_voucher(
    *, supplier_id: UUID, amount_cents: int, voucher: str, by: Owner, now: datetime
) -> Entry:
    """Credit a payment made outside the platform."""
    staff.require_permission(by, "top_up_supplier")
    supplier = lock_supplier(supplier_id)
    key = _claim(voucher)
    if credited_online(voucher).exists():
        raise errors.VoucherUsed(_("This is an online top-up, which has been credited already."))
    row = credit_payment(supplier, key, amount_cents, notes.TOPUP.format(voucher=voucher), now)
    _kept(row, voucher)  # before the log, on which a request for this voucher is ended with it
    staff.log(by, "top_up", supplier_id=supplier.id, reason=voucher, now=now, cents=amount_cents)
    return row


@transaction.atomic
def claw_back(
    *, supplier_id: UUID, amount_cents: int, reason: str, by: Owner, now: datetime
) -> Entry:
    """Take from a balance, even past the overdraft. No cash moves."""
    staff.require_permission(by, "claw_back_supplier")
    supplier = lock_supplier(supplier_id)
    transfer = Transfer(supplier.id, chart.FEN_CLAWBACKS.id, amount_cents, RowKind.CLAWBACK)
    row = post_row(f"supplier:{supplier.id}:clawback:{uuid4()}", transfer, supplier, reason, now)
    staff.log(by, "claw_back", supplier_id=supplier.id, reason=reason, now=now, cents=amount_cents)
    review_alert(supplier.id, now)
    return _kept(row)


@transaction.atomic
def pay_out(
    *, supplier_id: UUID, amount_cents: int, voucher: str, reason: str, by: Owner, now: datetime
) -> Entry:
    """Record cash that was paid back to the supplier, whatever its status."""
    staff.require_permission(by, "pay_out_supplier")
    supplier = lock_in_any_status(supplier_id)
    key = _claim(voucher)
    supplier.account = locked(Account.objects.all()).get(id=supplier.id)  # against a new hold
    if amount_cents > (most := payable_cents(supplier)):
        raise errors.PayoutTooLarge(_("At most %s can be paid out now.") % with_sign(most))
    transfer = Transfer(supplier.id, chart.FEN_CASH.id, amount_cents, RowKind.PAYOUT)
    note = notes.PAYOUT.format(voucher=voucher, reason=reason)
    row = post_row(key, transfer, supplier, note, now)
    _kept(row, voucher)
    require_invoices_covered(supplier.id)
    facts = {"cents": amount_cents, "voucher": voucher}
    staff.log(by, "pay_out", supplier_id=supplier.id, reason=reason, now=now, **facts)
    review_alert(supplier.id, now)
    return row


@transaction.atomic
def reverse(*, supplier_id: UUID, row_id: UUID, reason: str, by: Owner, now: datetime) -> Entry:
    """Undo an adjustment by a row of today's date. Its voucher is then free again."""
    staff.require_permission(by, "reverse_adjustment")
    supplier = lock_in_any_status(supplier_id)
    mistake = supplier.adjustments.filter(id=row_id, reversal=None).first()
    if mistake is None:
        raise errors.NotReversible
    row, cents = mistake.entry, abs(mistake.entry.delta)
    other = chart.FEN_CLAWBACKS if row.reason == RowKind.CLAWBACK else chart.FEN_CASH
    source, target = (supplier.id, other.id) if row.delta > 0 else (other.id, supplier.id)
    day = row.created_at.astimezone(SHANGHAI).date()
    note = notes.REVERSAL.format(day=day, amount=with_sign(row.delta), reason=reason)
    transfer = Transfer(source, target, cents, RowKind.REVERSAL)
    mistake.reversal = post_row(f"reversal:{row.id}", transfer, supplier, note, now)
    mistake.save(update_fields=["reversal"])
    if row.reason == RowKind.TOPUP:
        supplier.topups_cents -= cents
        supplier.save(update_fields=["topups_cents"])
        require_invoices_covered(supplier.id)
    facts = {"cents": cents, "voucher": mistake.voucher, "row_id": str(row.id)}
    staff.log(by, "reverse", supplier_id=supplier.id, reason=reason, now=now, **facts)
    review_alert(supplier.id, now)
    return mistake.reversal


def _claim(voucher: str) -> str:
    """Return the posting key of a voucher that is free. Each use after a reversal has its own."""
    digest = voucher_hash(voucher)
    lock_voucher(digest)
    uses = Adjustment.objects.filter(voucher_hash=digest)
    if use := uses.filter(reversal=None).first():
        where = {
            "what": use,
            "supplier": use.supplier.name,
            "day": use.entry.created_at.astimezone(SHANGHAI).date(),
        }
        raise errors.VoucherUsed(
            _("This voucher was used on %(day)s for %(supplier)s: %(what)s.") % where,
            supplier_id=use.supplier_id,
            row_id=use.id,
        )
    return f"voucher:{digest}:{uses.count()}"


def _kept(row: Entry, voucher: str = "") -> Entry:
    Adjustment.objects.create(
        id=row.id,
        supplier_id=row.account_id,
        entry=row,
        voucher=voucher,
        voucher_hash=voucher and voucher_hash(voucher),
    )
    return row
