"""Publishing manifests, and what staff decide about them and their actions."""

from dataclasses import replace
from datetime import datetime
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import Max
from django.utils.translation import gettext as _

from relay_billing.actions import staff
from relay_billing.actions.activity import Deed, record
from relay_billing.actions.alerts import review_alert
from relay_billing.actions.locks import lock_supplier
from relay_billing.actions.suppliers import note_revision
from relay_billing.errors import ActionNotFound, WrongStatus
from relay_billing.models import Action, Manifest, Supplier
from relay_billing.queries.manifests import (
    manifest_in_force,
    newest_actions,
    pending_manifest,
    rejected_actions,
    rejected_manifest,
)
from relay_billing.rules import states
from relay_billing.rules.blueprints import free_name
from relay_billing.rules.terms import MAX_ACTIONS, Terms, needs_review, part_needing_no_review
from relay_billing.search_source import note_actions_changed
from relay_billing.vocabulary import ManifestStatus
from relay_billing.wire.manifests import ACTION_ID, ManifestAction, read_manifest, require_fit
from tavern.accounts.models import Owner
from tavern.core.payloads import jsontext
from tavern.core.text import searchable


def publish_manifest(
    *, supplier: Supplier, actions: Any, now: datetime, by: Owner | None = None
) -> Supplier:
    """Save a new version. Saving the same actions again makes none."""
    terms = read_actions(supplier, actions)  # slow, so before the lock
    with transaction.atomic():
        supplier = lock_supplier(supplier.id)
        _publish(supplier, terms, by, now)
    return supplier


def read_actions(supplier: Supplier, actions: Any) -> list[Terms]:
    saved = filter(None, [pending_manifest(supplier), manifest_in_force(supplier)])
    earlier = [terms for manifest in saved for terms in manifest.actions]
    return read_manifest(actions, tier=supplier.tier, channel=supplier.channel, earlier=earlier)


@transaction.atomic
def publish_rest(*, supplier_id: UUID, version: int, by: Owner, now: datetime) -> None:
    """Put in force what needs no review in a rejected version, if that is still the newest."""
    supplier = lock_supplier(supplier_id)
    in_force, rejected = manifest_in_force(supplier), rejected_manifest(supplier)
    if in_force is None or rejected is None or rejected.version != version:
        raise WrongStatus(_("The manifest has been saved since then, so nothing was changed."))
    approved = in_force.last_approved.actions
    _publish(
        supplier, part_needing_no_review(in_force.actions, rejected.actions, approved), by, now
    )


def put_action(
    *, supplier: Supplier, terms: Terms, replaces: Terms | None, by: Owner, now: datetime
) -> Supplier:
    """Add or replace one action of the newest version, and leave the others as they are.

    An added one gets an id that the supplier never used, and so inherits no ratings.
    """
    (checked,) = read_actions(supplier, [ManifestAction(terms).data])  # slow, so before the lock
    with transaction.atomic():
        supplier = lock_supplier(supplier.id)
        actions = {each.id: each for each in newest_actions(supplier)}
        if replaces is None:
            used = {*actions, *supplier.actions.values_list("key", flat=True)}
            checked = replace(checked, id=free_name(checked.id, used))
        elif replaces not in (*actions.values(), *rejected_actions(supplier)):
            raise _changed_meanwhile()
        actions[checked.id] = checked
        if len(actions) > MAX_ACTIONS:
            raise WrongStatus(_("You can offer at most %d services.") % MAX_ACTIONS)
        _publish(supplier, [*actions.values()], by, now)
    return supplier


@transaction.atomic
def drop_action(*, supplier_id: UUID, terms: Terms, by: Owner, now: datetime) -> Supplier:
    """Take one action out of the newest version, if it is still as its remover saw it."""
    supplier = lock_supplier(supplier_id)
    actions = newest_actions(supplier)
    if terms not in actions:
        raise _changed_meanwhile()
    if len(actions) == 1:
        raise WrongStatus(_("This is your only service. Add another first, or pause new orders."))
    _publish(supplier, [each for each in actions if each != terms], by, now)
    return supplier


def _changed_meanwhile() -> WrongStatus:
    return WrongStatus(_("This service was changed a moment ago. Look at it, and try again."))


def _publish(supplier: Supplier, terms: list[Terms], by: Owner | None, now: datetime) -> None:
    require_fit(terms, supplier.tier, supplier.channel)
    in_force, pending = manifest_in_force(supplier), pending_manifest(supplier)
    if pending and pending.actions == terms:
        return
    _retire(supplier, ManifestStatus.PENDING)
    if in_force and in_force.actions == terms:
        return
    manifest = supplier.manifests.create(
        version=supplier.manifests.aggregate(last=Max("version", default=0))["last"] + 1,
        actions_json=jsontext.dump(terms),
        status=ManifestStatus.PENDING,
        created_at=now,
    )
    record(supplier, Deed.PUBLISHED, by=by, now=now, detail=f"v{manifest.version}")
    if in_force and supplier.status in states.ADMITTED:
        if needs_review(in_force.actions, terms, in_force.last_approved.actions):
            return
        manifest.follows_approved = in_force.last_approved
    note_revision(supplier, now)
    _put_in_force(supplier, manifest, now)


@transaction.atomic
def decide_manifest(
    *, supplier_id: UUID, version: int, approve: bool, by: Owner, now: datetime, reason: str = ""
) -> Supplier:
    """Approve or reject the pending version, if it is still the one that staff looked at."""
    staff.require_permission(by, "review_manifest")
    if not approve:
        staff.require_reason(reason)
    supplier = lock_supplier(supplier_id)
    manifest = pending_manifest(supplier)
    if manifest is None or manifest.version != version:
        raise WrongStatus(_("That version is not the one waiting for review."))
    manifest.reason = reason
    if approve:
        _put_in_force(supplier, manifest, now)
    else:
        manifest.status = ManifestStatus.REJECTED
        manifest.save()
    action = "approve_manifest" if approve else "reject_manifest"
    staff.log(by, action, supplier_id=supplier.id, reason=reason, now=now, version=version)
    return supplier


@transaction.atomic
def set_delisted(
    *, supplier_id: UUID, key: str, delisted: bool, by: Owner, now: datetime, reason: str = ""
) -> Supplier:
    """Take one action off the market, with a reason, or put it back."""
    staff.require_permission(by, "delist_action")
    if delisted:
        staff.require_reason(reason)
    supplier = lock_supplier(supplier_id)
    actions = supplier.actions.filter(key=key)
    if not (
        ACTION_ID.fullmatch(key) and actions.update(delisted_reason=reason if delisted else "")
    ):
        raise ActionNotFound(_("This supplier has never had that action."))
    action = "delist" if delisted else "relist"
    staff.log(by, action, supplier_id=supplier.id, reason=reason, now=now, key=key)
    note_actions_changed(supplier)
    review_alert(supplier.id, now)
    return supplier


def _retire(supplier: Supplier, status: ManifestStatus) -> None:
    supplier.manifests.filter(status=status).update(status=ManifestStatus.REPLACED)


def _put_in_force(supplier: Supplier, manifest: Manifest, now: datetime) -> None:
    _retire(supplier, ManifestStatus.IN_FORCE)
    manifest.status = ManifestStatus.IN_FORCE
    manifest.save()
    note_actions_changed(supplier)  # for those that it drops
    supplier.actions.update(in_force=False)
    Action.objects.bulk_create(
        [
            Action(
                supplier=supplier,
                key=terms.id,
                terms_json=jsontext.dump(terms),
                folded_title=searchable(terms.title),
                folded_text=searchable(f"{terms.title}\n{terms.description}"),
                fixed_amount_cents=terms.fixed_amount_cents,
                created_at=now,
            )
            for terms in manifest.actions
        ],
        update_conflicts=True,
        unique_fields=["supplier", "key"],
        update_fields=[
            "in_force",
            "terms_json",
            "folded_title",
            "folded_text",
            "fixed_amount_cents",
        ],
    )
    note_actions_changed(supplier)
    review_alert(supplier.id, now)
