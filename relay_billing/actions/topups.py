"""Online top-ups. A provider is called between transactions, and a payment is credited once."""

import logging
import re
import threading
import time
from collections.abc import Mapping
from datetime import datetime
from uuid import UUID

from django.db import InterfaceError, OperationalError, transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from relay_billing import notes
from relay_billing.actions.funding import credit_payment
from relay_billing.actions.locks import lock_in_any_status, lock_supplier, lock_voucher
from relay_billing.models import Supplier
from relay_billing.models.topups import Channel, Concern, TopUp, TopUpStatus
from relay_billing.payments import channels, errors, schedule
from relay_billing.payments.provider import Payment, Unpaid, timeout_seconds
from relay_billing.queries.requests import standing_credits
from relay_billing.queries.topups import open_channels
from relay_billing.rules.money import MAX_CENTS, with_sign
from relay_billing.rules.vouchers import voucher_hash
from tavern.core.db.locks import locked
from tavern.core.db.slow_work import outside_transaction
from tavern.core.errors import ApiError, InvalidBody
from tavern.core.jobs import background

MAX_PENDING = 10
MAX_REPORTS = 20
MAX_TIMEOUTS_PER_SWEEP = 2
NOTES: dict[str, str] = {
    Channel.WECHAT: notes.WECHAT_TOPUP,
    Channel.ALIPAY: notes.ALIPAY_TOPUP,
}

# A slow provider may keep only half of a web process's request threads waiting.
_waiting_requests = threading.BoundedSemaphore(4)

logger = logging.getLogger(__name__)


def start_topup(*, supplier: Supplier, amount_cents: int, channel: str, now: datetime) -> TopUp:
    """Get a code to pay. A code that is not stored is never shown, so nobody can pay it."""
    _check_may_start(supplier.id, amount_cents, channel, now)
    topup = outside_transaction(_order_code, supplier.id, amount_cents, channel)
    with transaction.atomic():
        _check_may_start(supplier.id, amount_cents, channel, now)
        topup.save(force_insert=True)
    return topup


@transaction.atomic
def _check_may_start(supplier_id: UUID, amount_cents: int, channel: str, now: datetime) -> None:
    supplier = lock_supplier(supplier_id)
    if channel not in open_channels():
        raise errors.OnlineTopUpOff
    if not 1 <= amount_cents <= MAX_CENTS:
        message = _("A top-up is from ¥0.01 to %s.") % with_sign(MAX_CENTS)
        raise InvalidBody.at("amount_cents", code="range", message=message)
    pending = supplier.topups.filter(status=TopUpStatus.PENDING, expires_at__gt=now)
    if pending.count() >= MAX_PENDING:
        raise errors.TooManyPendingTopUps


def _order_code(supplier_id: UUID, amount_cents: int, channel: str) -> TopUp:
    """An unsaved top-up. Its number is always new, as ordering one twice kills the first code."""
    now = timezone.now()
    topup = TopUp(
        supplier_id=supplier_id,
        channel=channel,
        amount_cents=amount_cents,
        created_at=now,
        expires_at=now + schedule.PAYMENT_WINDOW,
        next_query_at=schedule.next_query_at(created_at=now, now=now),
    )
    if not _waiting_requests.acquire(blocking=False):
        raise errors.ProviderUnavailable
    try:
        provider = channels.provider_of(channel)
        topup.code_url = provider.create(topup.order_number, amount_cents, topup.expires_at)
    finally:
        _waiting_requests.release()
    return topup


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
    _take_payment(topup, payment, now)
    if not _matches(topup, payment):
        raise errors.PaymentMismatch


def _matches(topup: TopUp, payment: Payment) -> bool:
    found = (payment.order_number, payment.amount_cents, payment.other_payee)
    return found == (topup.order_number, topup.amount_cents, "")


@transaction.atomic
def _take_payment(topup: TopUp, payment: Payment, now: datetime) -> None:
    """Credit a sound payment once, and put any other before the staff."""
    supplier = lock_in_any_status(topup.supplier_id)
    topup = locked(TopUp.objects.all()).get(id=topup.id)
    facts = (payment.id, with_sign(payment.amount_cents), payment.other_payee, payment.refund)
    report = " · ".join(filter(None, facts))
    if not _matches(topup, payment):
        _raise_concern(topup, Concern.MISMATCH, report, now)
    elif payment.refund:
        _raise_concern(topup, Concern.REFUNDED, report, now)
    elif topup.status == TopUpStatus.PAID or topup.concern in (Concern.REFUNDED, Concern.PAID_LATE):
        return  # a repeat, or news that is older than the refund's
    elif _staff_may_have_credited(topup, payment):
        _raise_concern(topup, Concern.PAID_LATE, report, now)
    else:
        TopUp.objects.filter(id=topup.id).update(
            status=TopUpStatus.PAID, paid_at=now, payment_id=payment.id, next_query_at=None
        )
        note = NOTES[topup.channel].format(payment.id)
        credit_payment(supplier, topup.posting_key, topup.amount_cents, note, now)


def _staff_may_have_credited(topup: TopUp, payment: Payment) -> bool:
    """They have dealt with it, or have used one of its numbers as a voucher."""
    digests = sorted(map(voucher_hash, (payment.id, topup.order_number, str(topup.id))))
    for digest in digests:
        lock_voucher(digest)
    is_dealt_with = bool(topup.concern and not topup.waiting_since)
    return is_dealt_with or any(standing_credits(digest).exists() for digest in digests)


def _raise_concern(topup: TopUp, concern: Concern, report: str, now: datetime) -> None:
    """Providers repeat themselves, so only news puts a locked top-up back in the queue."""
    reports = topup.report.splitlines()
    if report in reports:
        return
    logger.error("Top-up %s needs the staff (%s): %s", topup, concern, report)
    # These two keep a payment from being credited, so nothing lesser replaces them.
    if topup.concern not in (Concern.REFUNDED, Concern.PAID_LATE) or concern == Concern.REFUNDED:
        topup.concern = concern
    topup.report = "\n".join([*reports, report][-MAX_REPORTS:])
    topup.waiting_since = topup.waiting_since or now
    topup.save(update_fields=["concern", "report", "waiting_since"])


def mark_dealt_with(*, topup_id: UUID, report_seen: str) -> None:
    """Take a top-up off the staff's queue. No money moves, and none will by itself afterwards."""
    topup = TopUp.objects.filter(id=topup_id, report=report_seen)
    if not topup.update(waiting_since=None):
        raise errors.TopUpChanged


def close_expired_topups(*, now: datetime) -> None:
    """Stop offering the code. This needs no provider, and the queries go on."""
    expired = TopUp.objects.filter(status=TopUpStatus.PENDING, expires_at__lte=now)
    background.sweep(
        expired, lambda row: expired.filter(id=row.id).update(status=TopUpStatus.CLOSED)
    )


def query_due_topups(*, now: datetime) -> None:
    """Find payments whose notification was lost.

    A failure holds up no other top-up, until a channel's failures have used up their time.
    """
    due = TopUp.objects.filter(next_query_at__lte=now)
    for channel in due.order_by().values_list("channel", flat=True).distinct():
        seconds_left = MAX_TIMEOUTS_PER_SWEEP * timeout_seconds()
        batch = due.filter(channel=channel).order_by("next_query_at")[: background.BATCH_ROWS]
        for topup in batch:
            started = time.monotonic()
            if _claim(due, topup) and not _try_query(topup):
                seconds_left -= time.monotonic() - started
                if seconds_left <= 0:
                    break


def _claim(due: QuerySet[TopUp], topup: TopUp) -> bool:
    """Book the next query before making this one, so that a failure or a crash loses nothing."""
    later = schedule.next_query_at(created_at=topup.created_at, now=timezone.now())
    return bool(due.filter(id=topup.id).update(next_query_at=later))


def _try_query(topup: TopUp) -> bool:
    try:
        _query(topup)
        return True
    except (OperationalError, InterfaceError):
        raise  # the database is in trouble, not the top-up
    except ApiError as error:
        failure = error.code  # the provider's own words were logged where it was raised
    except Exception as error:
        logger.exception("The sweep could not deal with top-up %s", topup)
        failure = type(error).__name__
    if timezone.now() >= topup.expires_at + schedule.LONGEST_OUTAGE:
        _give_up(topup, failure, timezone.now())
    return False


@transaction.atomic
def _give_up(topup: TopUp, failure: str, now: datetime) -> None:
    topup = locked(TopUp.objects.all()).get(id=topup.id)
    if topup.status != TopUpStatus.PAID and not topup.concern:
        _raise_concern(topup, Concern.UNANSWERED, failure, now)
    _stop_asking(topup)


def _query(topup: TopUp) -> None:
    provider = channels.provider_of(topup.channel)
    asked_at = timezone.now()
    found = provider.query(topup.order_number)
    if isinstance(found, Payment):
        _take_payment(topup, found, timezone.now())
    is_open = found is Unpaid.OPEN and schedule.could_be_paid(
        expires_at=topup.expires_at, now=asked_at
    )
    if is_open and asked_at >= topup.expires_at:
        is_open = provider.close(topup.order_number) is Unpaid.OPEN
    if not is_open:
        _stop_asking(topup)


def _stop_asking(topup: TopUp) -> None:
    unpaid = TopUp.objects.filter(id=topup.id).exclude(status=TopUpStatus.PAID)
    unpaid.update(status=TopUpStatus.CLOSED, next_query_at=None)
