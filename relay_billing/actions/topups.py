"""Online top-ups. A provider is called between transactions, and a payment is credited once."""

import logging
import re
import threading
from collections.abc import Mapping
from datetime import datetime
from uuid import UUID, uuid4

from django.db import InterfaceError, OperationalError, transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from relay_billing.actions.funding import credit_payment
from relay_billing.actions.suppliers import lock_supplier
from relay_billing.models import Supplier
from relay_billing.models.topups import Channel, TopUp, TopUpStatus
from relay_billing.payments import channels, errors, schedule
from relay_billing.payments.provider import Payment, Unpaid
from relay_billing.queries.topups import open_channels
from relay_billing.rules.money import MAX_CENTS, with_sign
from tavern.core import background
from tavern.core.errors import InvalidBody, Refusal
from tavern.core.locks import locked

MAX_PENDING = 10
NOTES: dict[str, str] = {
    Channel.WECHAT: "在线充值,微信支付单号:{}",
    Channel.ALIPAY: "在线充值,支付宝交易号:{}",
}

# A slow provider may keep only half of a web process's request threads waiting.
_waiting_requests = threading.BoundedSemaphore(4)

logger = logging.getLogger(__name__)


def start_topup(
    *,
    supplier: Supplier,
    amount_cents: int,
    channel: str,
    now: datetime,
    topup_id: UUID | None = None,
) -> TopUp:
    """Get a code to pay. This calls the provider, so it must not be inside a transaction.

    A repeated `topup_id` gets the same top-up, and another try if that has no code yet.
    """
    topup = _record(supplier.id, topup_id or uuid4(), amount_cents, channel, now)
    if not _needs_code(topup, now):
        return topup
    codeless = TopUp.objects.filter(id=topup.id, code_url="").exclude(status=TopUpStatus.PAID)
    try:
        code_url = _request_code(topup)
    except Refusal:
        codeless.update(status=TopUpStatus.CLOSED)  # with no code, nobody can pay it
        raise
    first_query_at = schedule.next_query_at(created_at=topup.created_at, now=now)
    codeless.update(code_url=code_url, status=TopUpStatus.PENDING, next_query_at=first_query_at)
    topup.refresh_from_db()
    return topup


@transaction.atomic
def _record(
    supplier_id: UUID, topup_id: UUID, amount_cents: int, channel: str, now: datetime
) -> TopUp:
    supplier = lock_supplier(supplier_id)
    earlier = TopUp.objects.filter(id=topup_id).first()
    if earlier and earlier.supplier_id != supplier.id:
        raise errors.TopUpNotFound
    if earlier and not _needs_code(earlier, now):
        return earlier
    if (earlier.channel if earlier else channel) not in open_channels():
        raise errors.OnlineTopUpOff
    if not 1 <= amount_cents <= MAX_CENTS:
        message = _("A top-up is from ¥0.01 to %s.") % with_sign(MAX_CENTS)
        raise InvalidBody.at("amount_cents", code="range", message=message)
    pending = TopUp.objects.filter(
        supplier=supplier, status=TopUpStatus.PENDING, expires_at__gt=now
    )
    if pending.exclude(id=topup_id).count() >= MAX_PENDING:
        raise errors.TooManyPendingTopUps
    return earlier or TopUp.objects.create(
        supplier=supplier,
        id=topup_id,
        channel=channel,
        amount_cents=amount_cents,
        created_at=now,
        expires_at=now + schedule.PAYMENT_WINDOW,
    )


def _needs_code(topup: TopUp, now: datetime) -> bool:
    return not topup.code_url and topup.status != TopUpStatus.PAID and now < topup.expires_at


def _request_code(topup: TopUp) -> str:
    if not _waiting_requests.acquire(blocking=False):
        raise errors.ProviderUnavailable
    try:
        provider = channels.provider_of(topup.channel)
        return provider.create(topup.order_number, topup.amount_cents, topup.expires_at)
    finally:
        _waiting_requests.release()


def take_notification(
    *, channel: str, headers: Mapping[str, str], body: bytes, now: datetime
) -> None:
    """Credit the payment that a provider reports, whatever has been closed or switched off."""
    payment = channels.provider_of(channel).read_notification(headers, body, now)
    if payment is None:
        return
    is_ours = re.fullmatch("[0-9a-f]{32}", payment.order_number)
    topup = is_ours and TopUp.objects.filter(id=payment.order_number, channel=channel).first()
    if not topup:
        logger.error("%s reports %s, which is for no top-up", channel, payment)
        raise errors.TopUpNotFound
    _credit(topup, payment, now)


@transaction.atomic
def _credit(topup: TopUp, payment: Payment, now: datetime) -> None:
    if (payment.order_number, payment.amount_cents) != (topup.order_number, topup.amount_cents):
        logger.error("Top-up %s of %s fen does not match %s", topup, topup.amount_cents, payment)
        raise errors.PaymentMismatch
    supplier = locked(Supplier.objects.all()).get(id=topup.supplier_id)
    unpaid = TopUp.objects.filter(id=topup.id).exclude(status=TopUpStatus.PAID)
    if unpaid.update(
        status=TopUpStatus.PAID, paid_at=now, payment_id=payment.id, next_query_at=None
    ):
        note = NOTES[topup.channel].format(payment.id)
        credit_payment(supplier, topup.posting_key, topup.amount_cents, note, now)


def close_expired_topups(*, now: datetime) -> None:
    """Stop offering the code. This needs no provider, and the queries go on."""
    expired = TopUp.objects.filter(status=TopUpStatus.PENDING, expires_at__lte=now)
    background.sweep(
        expired, lambda row: expired.filter(id=row.id).update(status=TopUpStatus.CLOSED)
    )


def query_due_topups(*, now: datetime) -> None:
    """Find payments whose notification was lost. A provider that is down costs one time-out."""
    for channel in channels.with_keys():
        due = TopUp.objects.filter(channel=channel, next_query_at__lte=now)
        for topup in list(due.order_by("next_query_at")[: background.BATCH_ROWS]):
            try:
                if _claim(due, topup):
                    _query(topup)
            except errors.ProviderUnavailable:
                break
            except Refusal:
                continue  # it was logged where it was raised, and will be asked about again
            except (OperationalError, InterfaceError):
                raise
            except Exception:
                logger.exception("The sweep could not deal with top-up %s", topup)


def _claim(due: QuerySet[TopUp], topup: TopUp) -> bool:
    """Book the next query before making this one, so that a failure or a crash loses nothing."""
    later = schedule.next_query_at(created_at=topup.created_at, now=timezone.now())
    return bool(due.filter(id=topup.id).update(next_query_at=later))


def _query(topup: TopUp) -> None:
    provider = channels.provider_of(topup.channel)
    asked_at = timezone.now()
    found = provider.query(topup.order_number)
    if isinstance(found, Payment):
        _credit(topup, found, timezone.now())
        return
    is_open = found is Unpaid.OPEN and schedule.could_be_paid(
        expires_at=topup.expires_at, now=asked_at
    )
    if is_open and asked_at >= topup.expires_at:
        is_open = provider.close(topup.order_number) is Unpaid.OPEN
    if not is_open:
        unpaid = TopUp.objects.filter(id=topup.id).exclude(status=TopUpStatus.PAID)
        unpaid.update(status=TopUpStatus.CLOSED, next_query_at=None)
