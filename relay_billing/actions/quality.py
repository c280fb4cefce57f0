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
from relay_billing.actions.suppliers import take_step
from relay_billing.errors import SupplierNotFound
from relay_billing.models import Quality, Supplier
from relay_billing.queries.quality import measured_orders
from relay_billing.rules import quality as rules
from relay_billing.rules import states
from relay_billing.vocabulary import SupplierStatus
from tavern.accounts.models import Owner
from tavern.core import background, mail
from tavern.core.locks import locked

HISTORY_KEPT = timedelta(days=35)


def refresh_due_quality(*, now: datetime) -> None:
    due = Quality.objects.filter(due_at__lte=now, supplier__status__in=states.ADMITTED)
    background.sweep(due.select_related("supplier"), partial(_refresh, now=now))


@transaction.atomic
def clear_review(*, supplier_id: UUID, by: Owner, now: datetime, reason: str) -> None:
    """End a review. Another takes a further 30 days of disputes."""
    staff.require_permission(by, "clear_review")
    qualities = Quality.objects.filter(supplier_id=supplier_id)
    if not qualities.update(under_review_since=None, disputes_high_since=None):
        raise SupplierNotFound
    staff.log(by, "clear_review", supplier_id=supplier_id, reason=reason, now=now)


def _refresh(quality: Quality, now: datetime) -> None:
    supplier = quality.supplier
    samples = measured_orders(supplier, now).values_list(*rules.Sample._fields)
    figures = rules.measure(map(rules.Sample._make, samples))
    week_ago = now - rules.DISPUTE_WINDOW
    charged = supplier.orders.filter(charged_at__gte=week_ago, charged_cents__gt=0).count()
    dispute_rate = rules.ratio(supplier.disputes.filter(created_at__gte=week_ago).count(), charged)
    measurements = {
        "orders_24h": figures.orders,
        "success_rate": _as_float(figures.success_rate),
        "timeout_rate": _as_float(figures.timeout_rate),
        "first_answer_p95_ms": figures.first_answer_p95_ms,
        "charged_7d": charged,
        "dispute_rate_7d": _as_float(dispute_rate),
    }
    for name, value in measurements.items():
        setattr(quality, name, value)
    quality.rank, quality.updated_at = figures.rank, now
    quality.due_at = now + settings.RELAY_QUALITY_INTERVAL
    _track_disputes(quality, dispute_rate, now)
    quality.save()

    hour = now.replace(minute=0, second=0, microsecond=0)
    if not supplier.quality_hours.filter(hour=hour).update(**measurements):
        supplier.quality_hours.create(hour=hour, **measurements)
        supplier.quality_hours.filter(hour__lt=now - HISTORY_KEPT).delete()
    if breaches := figures.breaches():
        _suspend(supplier, breaches, now)


def _as_float(rate: Fraction | None) -> float | None:
    return None if rate is None else float(rate)


def _track_disputes(quality: Quality, rate: Fraction | None, now: datetime) -> None:
    if rate is None or rate <= rules.HIGHEST_DISPUTE_RATE:
        quality.disputes_high_since = None
        return
    quality.disputes_high_since = quality.disputes_high_since or now
    if now - quality.disputes_high_since >= rules.REVIEW_AFTER:
        quality.under_review_since = quality.under_review_since or now


def _suspend(measured: Supplier, breaches: dict[str, float], now: datetime) -> None:
    supplier = locked(Supplier.objects.all()).get(id=measured.id)
    if supplier.status != SupplierStatus.LIVE or supplier.resumed_at != measured.resumed_at:
        return
    reasons = [notes.SUSPENSION[name].format(float(figure)) for name, figure in breaches.items()]
    take_step(supplier, "suspend", now, "\n".join(reasons))
    facts = {
        "supplier": supplier.name,
        "reasons": reasons,
        "url": notes.back_office_url(supplier.id, "quality"),
    }
    mail.queue("mail/suspended.txt", facts, to=supplier.contact_email)
    review_alert(supplier.id, now)
