"""Balance alerts. The level is judged in the transaction that changes it, so no dip is missed."""

from datetime import datetime
from uuid import UUID

from django.forms import model_to_dict

from ledger.models import Account
from relay_billing import links
from relay_billing.models import AlertState, Supplier
from relay_billing.notices import notify_supplier, supplier_kinds
from relay_billing.queries.funds import Coverage, advice_for, coverage_of
from relay_billing.rules import credit
from relay_billing.rules.money import with_sign
from relay_billing.vocabulary import Alert, SupplierStatus
from tavern.core.db.hot_queries import ID, HotQuery, update
from tavern.core.db.locks import locked
from tavern.core.jobs import background
from tavern.core.outbound import mail

_LOCK_ACCOUNT = HotQuery(locked(Account.objects.only("id")).filter(id=ID))
_LOCK_STATE = HotQuery(
    locked(AlertState.objects.select_related("supplier__account")).filter(supplier_id=ID)
)


def review_alert(supplier_id: UUID, now: datetime, *, topped_up: bool = False) -> None:
    """Call this last in any transaction that changes a supplier's funds, actions or status."""
    _LOCK_ACCOUNT.get(id=supplier_id)
    state = _LOCK_STATE.get(id=supplier_id)
    supplier, before = state.supplier, model_to_dict(state)
    coverage = coverage_of(supplier, now)
    # A supplier that is not live is told nothing, so going live raises whatever alert it has.
    level = coverage.alert if supplier.status == SupplierStatus.LIVE else Alert.NONE
    if topped_up:
        state.any_mailed_at = state.exhausted_mailed_at = None
    is_exhausted = level == Alert.EXHAUSTED
    state.mail_due_at = credit.mail_due_at(
        level=level,
        previous_level=state.level,
        previously_due_at=state.mail_due_at,
        last_mailed_at=state.exhausted_mailed_at if is_exhausted else state.any_mailed_at,
        now=now,
    )
    if state.mail_due_at and state.mail_due_at <= now:
        _tell(supplier, coverage, now)
        state.mail_due_at, state.any_mailed_at = None, now
        if is_exhausted:
            state.exhausted_mailed_at = now
    ahead = [each for each in (state.mail_due_at, supplier.discount_until) if each and each > now]
    state.level, state.review_at = level, min(ahead, default=None)
    update(state, [name for name, was in before.items() if getattr(state, name) != was])


def review_all_soon(now: datetime) -> None:
    AlertState.objects.update(review_at=now)


def review_due_alerts(*, now: datetime) -> None:
    due = Supplier.objects.filter(alert_state__review_at__lte=now)
    background.sweep(due, lambda supplier: review_alert(supplier.id, now))


def _tell(supplier: Supplier, coverage: Coverage, now: datetime) -> None:
    """The mail goes apart from the notice, so that no switch or summary holds it back."""
    funds, level = coverage.funds, coverage.alert.label
    advice, line = advice_for(supplier, coverage), coverage.alert_line
    facts: dict[str, object] = {
        "supplier": supplier.name,
        "balance": with_sign(funds.balance_cents),
        "held": with_sign(funds.held_cents),
        "overdraft": with_sign(funds.tariff.overdraft_cents),
        "available": with_sign(funds.available_cents),
        "line": coverage.bills and with_sign(line.cents),
        "line_is_raised": line.is_raised,
        "line_title": line.terms and line.terms.title,
        "line_fee": with_sign(line.fee_cents),
        "line_times": line.times,
        "in_overdraft": funds.free_cents < 0,
        "paused": supplier.paused,
        "hidden_titles": advice.hidden_titles,
        "ample": with_sign(advice.ample_cents),
        "url": links.back_office_url(supplier.id, "balance/topup"),
    }
    if need := advice.greatest:
        facts |= {
            "need_title": need.terms.title,
            "need_amount": need.amount_cents and with_sign(need.amount_cents),
            "need_fee": with_sign(need.fee_cents),
            "least": with_sign(need.top_up_cents),
        }
    mail.queue(
        f"mail/balance_{level}.txt",
        facts,
        to=supplier.contact_email,
        headers={"X-Relay-Alert": str(level)},
    )
    is_low = coverage.alert == Alert.LOW
    kind = supplier_kinds.BALANCE_LOW if is_low else supplier_kinds.BALANCE_EXHAUSTED
    figures = {name: facts[name] for name in ("available", "ample")}
    notify_supplier(supplier, kind, page="balance/topup/", now=now, **figures)
