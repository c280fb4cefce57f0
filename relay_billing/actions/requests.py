"""What a supplier asks of the staff, and their answers. A request itself moves nothing."""

from datetime import datetime, timedelta
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models.signals import post_save
from django.dispatch import receiver
from django.utils.translation import gettext as _

from relay_billing import errors
from relay_billing.actions import staff
from relay_billing.actions.adjustments import top_up_by_voucher
from relay_billing.actions.locks import lock_in_any_status, lock_supplier
from relay_billing.actions.manifests import set_delisted
from relay_billing.actions.review import decide_supplier
from relay_billing.models import StaffAction, Supplier, SupplierRequest
from relay_billing.models.requests import RequestKind, RequestStatus
from relay_billing.notices import notify_supplier, supplier_kinds
from relay_billing.queries.requests import credited_online, standing_credits, waiting_requests
from relay_billing.rules.money import with_sign
from relay_billing.rules.vouchers import voucher_hash
from relay_billing.vocabulary import SupplierStatus
from tavern.accounts.models import Owner
from tavern.core.errors import InvalidBody
from tavern.core.text import sha256, visible
from tavern.notices.kinds import Kind

MAX_WAITING_OF_A_KIND = 5
MAX_IN_A_DAY = 20
# Whoever may do the work answers the request for it.
PERMISSIONS: dict[str, str] = {
    RequestKind.TRANSFER: "top_up_supplier",
    RequestKind.RESUMPTION: "suspend_supplier",
    RequestKind.RELISTING: "delist_action",
    RequestKind.QUESTION: "top_up_supplier",
}


@transaction.atomic
def report_transfer(
    *, supplier_id: UUID, amount_cents: int, voucher: str, note: str, now: datetime
) -> None:
    """Only the supplier's own books are consulted, so it learns nothing of another's voucher."""
    supplier, digest = lock_supplier(supplier_id), voucher_hash(voucher)
    uses = (standing_credits(digest), credited_online(voucher))
    if any(each.filter(supplier=supplier).exists() for each in uses):
        message = _("This voucher has been credited already. It is in your statement.")
        raise InvalidBody.at("voucher", code="used", message=message)
    claim = {"amount_cents": amount_cents, "voucher": visible(voucher)}
    _send(supplier, RequestKind.TRANSFER, digest, note, now, **claim)


@transaction.atomic
def ask_to_resume(*, supplier_id: UUID, note: str, now: datetime) -> None:
    supplier = lock_supplier(supplier_id)
    if supplier.status != SupplierStatus.SUSPENDED:
        raise errors.WrongStatus(_("You are not suspended, so there is nothing to resume."))
    _send(supplier, RequestKind.RESUMPTION, "", note, now)


@transaction.atomic
def ask_to_relist(*, supplier_id: UUID, key: str, note: str, now: datetime) -> None:
    supplier = lock_supplier(supplier_id)
    action = supplier.actions.filter(key=key).exclude(delisted_reason="").first()
    if action is None:
        raise errors.WrongStatus(_("This action is not delisted."))
    _send(supplier, RequestKind.RELISTING, key, note, now, action=action)


@transaction.atomic
def ask_question(*, supplier_id: UUID, note: str, now: datetime) -> None:
    """A closed supplier may ask too, as it may still have a balance."""
    _send(lock_in_any_status(supplier_id), RequestKind.QUESTION, sha256(note), note, now)


@transaction.atomic
def withdraw(*, supplier_id: UUID, request_id: UUID, now: datetime) -> None:
    request = _lock_waiting(supplier_id, request_id)
    request.status, request.ended_at = RequestStatus.WITHDRAWN, now
    request.save()


@transaction.atomic
def credit_transfer(
    *,
    request: SupplierRequest,
    amount_cents: int,
    voucher: str,
    answer: str,
    by: Owner,
    now: datetime,
) -> None:
    """Credit what the bank shows, which may not be what the supplier reported."""
    request = _take_up(request, RequestStatus.DONE, answer, by, now)
    if amount_cents != request.amount_cents and not visible(answer):
        message = _("The supplier reported %s. Check the amount, or tell it why yours differs.")
        reported = with_sign(request.amount_cents or 0)
        raise InvalidBody.at("reason", code="required", message=message % reported)
    row = top_up_by_voucher(
        supplier_id=request.supplier_id, amount_cents=amount_cents, voucher=voucher, by=by, now=now
    )
    request.credit_id = row.id
    request.save()


@transaction.atomic
def accept(*, request: SupplierRequest, answer: str, by: Owner, now: datetime) -> None:
    """Resume or relist as asked, or answer a question."""
    request = _take_up(request, RequestStatus.DONE, answer, by, now)
    deed: dict[str, Any] = {"supplier_id": request.supplier_id, "by": by, "now": now}
    if request.kind == RequestKind.RESUMPTION:
        decide_supplier(step="resume", reason=answer, **deed)
    elif request.kind == RequestKind.RELISTING:
        set_delisted(key=request.subject, delisted=False, reason=answer, **deed)
    else:
        _tell(request, supplier_kinds.REQUEST_ANSWERED, now)


@transaction.atomic
def decline(*, request: SupplierRequest, reason: str, by: Owner, now: datetime) -> None:
    staff.require_reason(reason)
    request = _take_up(request, RequestStatus.DECLINED, reason, by, now)
    _tell(request, supplier_kinds.REQUEST_DECLINED, now)


@receiver(post_save, sender=StaffAction)
def end_what_was_asked_for(instance: StaffAction, **_signal: Any) -> None:
    """Every door logs its deed under the supplier's lock, so none leaves the request waiting."""
    asked = {
        "top_up": (RequestKind.TRANSFER, voucher_hash(instance.reason)),
        "resume": (RequestKind.RESUMPTION, ""),
        "relist": (RequestKind.RELISTING, instance.data.get("key")),
    }
    if instance.action not in asked:
        return
    kind, subject = asked[instance.action]
    for request in waiting_requests(instance.supplier_id).filter(kind=kind, subject=subject):
        request.status, request.ended_at = RequestStatus.DONE, instance.at
        if kind == RequestKind.TRANSFER:
            request.credit = standing_credits(request.subject).get()
        request.save()


@receiver(post_save, sender=Supplier)
def withdraw_on_closing(instance: Supplier, **_signal: Any) -> None:
    """What is about money still needs an answer."""
    if instance.status == SupplierStatus.CLOSED:
        moot = waiting_requests(instance.id).filter(
            kind__in=[RequestKind.RESUMPTION, RequestKind.RELISTING]
        )
        moot.update(status=RequestStatus.WITHDRAWN, ended_at=instance.status_changed_at)


def _send(
    supplier: Supplier, kind: RequestKind, subject: str, note: str, now: datetime, **facts: Any
) -> None:
    waiting = list(
        waiting_requests(supplier.id).filter(kind=kind).values_list("subject", flat=True)
    )
    if subject in waiting:
        raise errors.RequestRefused(
            _("You have asked this already, and it is waiting. To change it, withdraw it first.")
        )
    if len(waiting) >= MAX_WAITING_OF_A_KIND:
        message = _("%d requests of this kind are waiting. Wait for an answer, or withdraw one.")
        raise errors.RequestRefused(message % len(waiting))
    if supplier.requests.filter(created_at__gt=now - timedelta(days=1)).count() >= MAX_IN_A_DAY:
        message = _("You can send %d requests in 24 hours. Try again later.")
        raise errors.RequestRefused(message % MAX_IN_A_DAY)
    supplier.requests.create(kind=kind, subject=subject, note=note, created_at=now, **facts)


def _lock_waiting(supplier_id: UUID, request_id: UUID) -> SupplierRequest:
    lock_in_any_status(supplier_id)
    request = waiting_requests(supplier_id).filter(id=request_id).first()
    if request is None:
        raise errors.RequestRefused
    return request


def _take_up(
    request: SupplierRequest, status: RequestStatus, answer: str, by: Owner, now: datetime
) -> SupplierRequest:
    staff.require_permission(by, PERMISSIONS[request.kind])
    request = _lock_waiting(request.supplier_id, request.id)
    request.status, request.answer, request.ended_at = status, answer, now
    request.save()
    return request


def _tell(request: SupplierRequest, kind: Kind, now: datetime) -> None:
    """Only where no deed follows, since a deed has its own notice."""
    notify_supplier(request.supplier, kind, page="requests/#sent", now=now, quote=request.answer)
