"""Refreshing quality figures, and what follows from them."""

from datetime import datetime, timedelta
from fractions import Fraction
from functools import partial
from uuid import UUID

from django.conf import settings
from django.db import transaction

from relay_billing import notes
from relay_billing.actions import staff
from relay_billing.actions.alerts import review_alert
from relay_billing.actions.locks import lock_in_any_status
from relay_billing.actions.suppliers import take_step
from relay_billing.errors import SupplierNotFound
from relay_billing.models import Quality, Supplier
from relay_billing.models.quality import Finding
from relay_billing.notices import notify_supplier, supplier_kinds
from relay_billing.queries.dodging import tally_of, time_of_news
from relay_billing.queries.quality import measured_orders, record_of, samples_by_user
from relay_billing.rules import quality as rules
from relay_billing.rules import states
from relay_billing.rules.dodging import Tally
from relay_billing.vocabulary import SupplierStatus
from tavern.accounts.models import Owner
from tavern.core.db.locks import locked
from tavern.core.jobs import background

HISTORY_KEPT = timedelta(days=35)


def refresh_due_quality(*, now: datetime) -> None:
    due = Quality.objects.filter(due_at__lte=now, supplier__status__in=states.ADMITTED)
    due = due.annotate(news_at=time_of_news(now))
    background.sweep(due.select_related("supplier"), partial(_refresh, now=now))


@transaction.atomic
def clear_review(*, supplier_id: UUID, by: Owner, now: datetime, reason: str) -> None:
    """End a review. Another takes a further 30 days of disputes, or orders that are new."""
    staff.require_permission(by, "clear_review")
    quality = locked(Quality.objects.filter(supplier_id=supplier_id)).first()
    if quality is None:
        raise SupplierNotFound
    if quality.has_many_disputes:
        quality.has_many_disputes, quality.disputes_high_since = False, None
    if quality.suspect_figures:
        quality.suspect_figures, quality.suspect_cleared_at = "", now
    if quality.dodging_findings:
        quality.keep(Tally(), [])
        quality.dodging_cleared_at = now
    quality.under_review_since = None
    quality.save()
    staff.log(by, "clear_review", supplier_id=supplier_id, reason=reason, now=now)


def _refresh(quality: Quality, now: datetime) -> None:
    supplier = quality.supplier
    orders = samples_by_user(measured_orders(supplier, now))
    figures = rules.measure(sample for _, sample in orders)
    week_ago = now - rules.DISPUTE_WINDOW
    charged = supplier.orders.filter(charged_at__gte=week_ago, charged_cents__gt=0).count()
    dispute_rate = rules.ratio(supplier.disputes.filter(created_at__gte=week_ago).count(), charged)
    measurements = figures.columns | {
        "charged_7d": charged,
        "dispute_rate_7d": rules.as_float(dispute_rate),
    }
    for name, value in measurements.items():
        setattr(quality, name, value)
    quality.rank, quality.updated_at = figures.rank, now
    quality.due_at = now + settings.RELAY_QUALITY_INTERVAL
    _track_disputes(quality, dispute_rate, now)
    _track_dodging(quality, now)
    if (breaches := figures.breaches()) and not _was_cleared(quality, orders, now):
        _act_on(breaches, quality, rules.lone_cause(orders), now)
    quality.save()

    hour = now.replace(minute=0, second=0, microsecond=0)
    if not supplier.quality_hours.filter(hour=hour).update(**measurements):
        supplier.quality_hours.create(hour=hour, **measurements)
        supplier.quality_hours.filter(hour__lt=now - HISTORY_KEPT).delete()


def _track_disputes(quality: Quality, rate: Fraction | None, now: datetime) -> None:
    if rate is None or rate <= rules.HIGHEST_DISPUTE_RATE:
        quality.disputes_high_since = None
        return
    quality.disputes_high_since = quality.disputes_high_since or now
    if now - quality.disputes_high_since >= rules.REVIEW_AFTER:
        quality.has_many_disputes = True
        quality.under_review_since = quality.under_review_since or now


def _track_dodging(quality: Quality, now: datetime) -> None:
    """A finding stays until staff clear it, however the figures move."""
    tally = tally_of(quality, now) if vars(quality)["news_at"] else Tally()
    findings = quality.dodging_findings
    known = {each.sign for each in findings}
    findings += [Finding(sign, now, tally) for sign in tally.signs() if sign not in known]
    quality.keep(tally, findings)
    if findings:
        quality.under_review_since = quality.under_review_since or now


def _was_cleared(quality: Quality, orders: list[tuple[UUID, rules.Sample]], now: datetime) -> bool:
    """Whether the figures are past a limit only through orders that staff have looked into."""
    if quality.suspect_cleared_at is None:
        return False
    since = measured_orders(quality.supplier, now).filter(
        user_id=quality.suspect_id, sent_at__gt=quality.suspect_cleared_at
    )
    if any(sample.counts_against for _, sample in samples_by_user(since)):
        return False
    others = (sample for user_id, sample in orders if user_id != quality.suspect_id)
    return not rules.measure(others).breaches()


def _act_on(
    breaches: dict[str, float], quality: Quality, suspect_id: UUID | None, now: datetime
) -> None:
    """Suspend a live supplier, unless one user is the cause: a rival could be that user."""
    supplier = lock_in_any_status(quality.supplier_id)
    if supplier.status != SupplierStatus.LIVE or supplier.resumed_at != quality.supplier.resumed_at:
        return
    reasons = [notes.SUSPENSION[name].format(float(figure)) for name, figure in breaches.items()]
    if suspect_id is None:
        _suspend(supplier, reasons, now)
        return
    quality.suspect_id, quality.suspect_cleared_at = suspect_id, None
    quality.suspect_figures = "\n".join(reasons)
    quality.under_review_since = quality.under_review_since or now


def _suspend(supplier: Supplier, reasons: list[str], now: datetime) -> None:
    take_step(supplier, "suspend", now, "\n".join(reasons))
    record_of(supplier, measured_orders(supplier, now), now).save()
    kind = supplier_kinds.SUSPENDED_FOR_QUALITY
    notify_supplier(supplier, kind, page="quality/", now=now, quote=supplier.status_reason)
    review_alert(supplier.id, now)
