"""What an owner does with its supplier, from opening it to closing it."""

import secrets
from dataclasses import dataclass
from datetime import datetime
from types import EllipsisType
from typing import Unpack
from uuid import UUID

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from ledger import posting
from ledger.models import Unit
from relay_billing import errors
from relay_billing.actions import sandbox
from relay_billing.actions.activity import Deed, record
from relay_billing.actions.alerts import review_alert
from relay_billing.actions.bots import BotDetails, set_bot
from relay_billing.actions.locks import lock_supplier
from relay_billing.credentials import SUPPLIER_KEY_PREFIX
from relay_billing.models import AlertState, Bot, Quality, Supplier
from relay_billing.queries.manifests import (
    has_passed_acceptance,
    manifest_in_force,
    pending_manifest,
)
from relay_billing.rules import states
from relay_billing.rules.shops import ShopDetails
from relay_billing.search_source import note_actions_changed
from relay_billing.vocabulary import Channel, SupplierStatus, Tier
from relay_billing.wire.manifests import misfits
from tavern.accounts.actions.locks import lock_active_owner
from tavern.accounts.addresses import require_no_blocked_twin
from tavern.accounts.credentials import give_keys
from tavern.accounts.errors import EmailNotVerified
from tavern.accounts.models import Owner
from tavern.core.errors import InvalidBody
from tavern.core.text import city_key, searchable, visible


@dataclass(frozen=True)
class KeyedSupplier:
    """A supplier with its secrets in the clear, which they are only this once."""

    supplier: Supplier
    api_key: str
    signing_secret: str


def take_step(supplier: Supplier, step: str, now: datetime, reason: str = "") -> None:
    end = states.SUPPLIER_STEPS[step][1]
    if end == SupplierStatus.LIVE and supplier.owner.is_blocked:
        raise errors.WrongStatus(_("Its owner is blocked. Unblock the owner first."))
    if not supplier.may_take(step):
        raise errors.WrongStatus(
            _("This cannot be done while the supplier is %s.") % supplier.get_status_display()
        )
    supplier.status, supplier.status_reason, supplier.status_changed_at = end, reason, now
    supplier.suspended_by_block = False
    supplier.save()
    note_actions_changed(supplier)


def note_revision(supplier: Supplier, now: datetime) -> None:
    """Staff must not approve something other than what passed the check."""
    if supplier.status == SupplierStatus.PENDING_REVIEW:
        take_step(supplier, "revise", now)


@transaction.atomic
def open_supplier(
    *,
    owner: Owner,
    name: str,
    kind: str,
    contact_email: str,
    now: datetime,
    channel: str = Channel.ENDPOINT,
    tier: str = Tier.L3,
    endpoint_url: str = "",
    max_held_per_user_cents: int | None = None,
    bot: BotDetails | None = None,
    **shop: Unpack[ShopDetails],
) -> KeyedSupplier:
    lock_active_owner(owner.id)
    if owner.must_verify:
        raise EmailNotVerified
    require_no_blocked_twin(owner)
    # No floor: an overdraft is tested when a fee is held, and a clawback may pass it.
    account = posting.open_account(unit=Unit.FEN, name=f"supplier:{name}", floor=None)
    supplier = Supplier(
        id=account.id,
        account=account,
        owner=owner,
        name=name,
        folded_name=searchable(name),
        kind=kind,
        channel=channel,
        tier=Tier.L3 if channel == Channel.DESK else tier,
        contact_email=contact_email,
        endpoint_url=endpoint_url,
        max_held_per_user_cents=max_held_per_user_cents,
        user_ref_salt=secrets.token_hex(32),
        status_changed_at=now,
        created_at=now,
    )
    _require_endpoint(supplier)
    _describe_shop(supplier, shop)
    keyed = _give_keys(supplier)
    AlertState.objects.create(supplier=supplier)
    Quality.objects.create(supplier=supplier, due_at=now)
    if bot:
        set_bot(supplier, bot, now)
    return keyed


@transaction.atomic
def update_supplier(
    *,
    supplier_id: UUID,
    now: datetime,
    by: Owner | None = None,
    name: str | None = None,
    channel: str | None = None,
    tier: str | None = None,
    contact_email: str | None = None,
    endpoint_url: str | None = None,
    paused: bool | None = None,
    max_held_per_user_cents: int | EllipsisType | None = ...,
    min_alert_line_cents: int | EllipsisType | None = ...,
    bot: BotDetails | EllipsisType | None = ...,
    **shop: Unpack[ShopDetails],
) -> Supplier:
    """Change what is given. A limit or an alert line of None is removed."""
    supplier = lock_supplier(supplier_id)
    before = _settings_of(supplier)
    if endpoint_url not in (None, supplier.endpoint_url):
        note_revision(supplier, now)
    supplier.name = name or supplier.name
    supplier.folded_name = searchable(supplier.name)
    supplier.contact_email = contact_email or supplier.contact_email
    supplier.endpoint_url = endpoint_url or supplier.endpoint_url
    if channel not in (None, supplier.channel):
        _move(supplier, channel, now)
    if tier or channel:
        supplier.tier = Tier.L3 if supplier.has_desk else tier or supplier.tier
        _require_actions_fit(supplier)
    if max_held_per_user_cents is not ...:
        supplier.max_held_per_user_cents = max_held_per_user_cents
    if min_alert_line_cents is not ...:
        supplier.min_alert_line_cents = min_alert_line_cents
    if paused is not None:
        supplier.paused = paused
    if bot is not ...:
        set_bot(supplier, bot, now)
    _describe_shop(supplier, shop)
    supplier.save()
    note_actions_changed(supplier)
    if min_alert_line_cents is not ...:
        review_alert(supplier.id, now)
    for deed, saved in _settings_of(supplier).items():
        if saved != before.get(deed):
            record(supplier, deed, by=by, now=now)
    return supplier


def _settings_of(supplier: Supplier) -> dict[Deed, object]:
    """Each under the deed of changing it."""
    return {
        Deed.PROFILE: (supplier.name, supplier.tier),
        Deed.SHOP: supplier.shop_details,
        Deed.LIMITS: (supplier.max_held_per_user_cents, supplier.min_alert_line_cents),
        Deed.CONTACT: supplier.contact_email,
        Deed.ENDPOINT: (supplier.channel, supplier.endpoint_url),
        Deed.BOT: Bot.objects.filter(supplier=supplier).values_list("url_hash", "saved_at").first(),
        Deed.PAUSED if supplier.paused else Deed.RESUMED: True,
    }


@transaction.atomic
def rotate_keys(
    *, supplier_id: UUID, overlap_seconds: int = 0, by: Owner | None = None
) -> KeyedSupplier:
    supplier = lock_supplier(supplier_id)
    record(supplier, Deed.ROTATED, by=by, now=timezone.now())
    return _give_keys(supplier, overlap_seconds)


@transaction.atomic
def submit_for_review(*, supplier_id: UUID, now: datetime, by: Owner | None = None) -> Supplier:
    supplier = lock_supplier(supplier_id)
    take_step(supplier, "submit", now)
    if not supplier.has_desk and not has_passed_acceptance(supplier):
        raise errors.AcceptanceRequired
    if manifest_in_force(supplier) is None:
        raise errors.ManifestRequired
    record(supplier, Deed.SUBMITTED, by=by, now=now)
    return supplier


@transaction.atomic
def close_supplier(*, supplier_id: UUID, now: datetime, by: Owner | None = None) -> Supplier:
    sandbox.end_all(supplier_id, now)
    supplier = lock_supplier(supplier_id)
    # In this order: once no order is in flight, no fee can still lower the balance.
    if supplier.orders.filter(status__in=states.IN_FLIGHT).exists():
        raise errors.OrdersInFlight
    if (supplier.account.balance or 0) < 0:
        raise errors.BalanceNegative
    take_step(supplier, "close", now)
    set_bot(supplier, None, now)
    record(supplier, Deed.CLOSED, by=by, now=now)
    return supplier


def _describe_shop(supplier: Supplier, shop: ShopDetails) -> None:
    if "description" in shop:
        description = shop["description"] or ""
        supplier.description = description.replace("\r\n", "\n") if visible(description) else ""
    if "city" in shop:
        supplier.city = _one_line(shop["city"])
        supplier.city_key = city_key(supplier.city)
    if "address" in shop:
        supplier.address = _one_line(shop["address"])
    if "phone" in shop:
        supplier.phone = shop["phone"] or ""
    if "location" in shop:
        at = shop["location"]
        supplier.lat, supplier.lng = (at["lat"], at["lng"]) if at else (None, None)
    if "hours" in shop:
        supplier.hours = shop["hours"] or []


def _one_line(text: str | None) -> str:
    return " ".join(visible(text or "").split())


def _move(supplier: Supplier, channel: str, now: datetime) -> None:
    """Before admission, it is submitting that asks for the acceptance check."""
    if supplier.orders.filter(status__in=states.OPEN).exists():
        raise errors.OrdersInFlight(
            _(
                "Orders are still open: perhaps a test order, or one that its customer has yet to"
                " confirm. Pause new orders, and try again once these have ended."
            )
        )
    supplier.channel = channel
    _require_endpoint(supplier)
    needs_check = not supplier.has_desk and supplier.status in states.ADMITTED
    if needs_check and not has_passed_acceptance(supplier):
        raise errors.AcceptanceRequired(
            _("Save the endpoint’s address and pass the acceptance check. Then leave the desk.")
        )
    note_revision(supplier, now)


def _require_endpoint(supplier: Supplier) -> None:
    if not supplier.has_desk and not supplier.endpoint_url:
        raise InvalidBody.at("endpoint_url", code="required", message=_("This field is required."))


def _require_actions_fit(supplier: Supplier) -> None:
    for manifest in (manifest_in_force(supplier), pending_manifest(supplier)):
        for terms in manifest.actions if manifest else ():
            for error in misfits(terms.mode, terms.billing, supplier.tier, supplier.channel):
                if error.code == "channel":
                    message = _("Change or drop the action %s first.") % terms.id
                    raise InvalidBody.at(
                        "channel", code="channel", message=f"{error.message} {message}"
                    )
                message = _("The action %s needs a higher tier. Drop it first.") % terms.id
                raise InvalidBody.at("tier", code="tier", message=message)


def _give_keys(supplier: Supplier, overlap_seconds: int = 0) -> KeyedSupplier:
    api_key, signing_secret = give_keys(supplier, SUPPLIER_KEY_PREFIX, overlap_seconds)
    supplier.save()
    return KeyedSupplier(supplier, api_key, signing_secret)
