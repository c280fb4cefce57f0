from datetime import datetime
from typing import Any
from uuid import UUID

from drf_spectacular.utils import extend_schema_field

from relay_billing import errors
from relay_billing.actions import acceptance, manifests
from relay_billing.api.fields import PREFIX
from relay_billing.api.suppliers import CHANGE_ERRORS
from relay_billing.credentials import OWNER_OR_SUPPLIER
from relay_billing.models import AcceptanceCheck, Supplier
from relay_billing.queries import suppliers as queries
from relay_billing.queries.manifests import (
    findings_of,
    latest_acceptance,
    manifest_in_force,
    pending_manifest,
    unlisted_reasons,
)
from relay_billing.queries.suppliers import Permission
from relay_billing.vocabulary import CheckStatus
from relay_billing.wire.manifests import ManifestAction
from tavern.accounts.credentials import OWNER
from tavern.accounts.models import Owner
from tavern.core.api import fields
from tavern.core.api.fields import Serializer
from tavern.core.api.requests import ApiRequest
from tavern.core.api.routes import Routes

routes = Routes("suppliers", PREFIX, auth=OWNER_OR_SUPPLIER)


@extend_schema_field(ManifestAction(many=True))
class UnreadActions(fields.Json):
    """Left for the action to read, which knows the supplier's tier."""


class NewManifest(Serializer):
    actions = UnreadActions()


class ActionInForce(ManifestAction):
    listed = fields.Boolean(help_text="Whether it is in search now.")
    unlisted_reason = fields.Text(allow_null=True)


class PendingManifest(Serializer):
    version = fields.Integer()
    actions = ManifestAction(many=True)


class ManifestState(Serializer):
    version = fields.Integer(allow_null=True)
    actions = ActionInForce(many=True)
    pending = PendingManifest(allow_null=True)


class CheckFinding(Serializer):
    name = fields.Text()
    passed = fields.Boolean()
    detail = fields.Text()
    warning = fields.OrNull(help_text="What went wrong in a check that passes all the same.")


class AcceptanceState(Serializer):
    status = fields.Choice(CheckStatus.values)
    checks = CheckFinding(many=True)
    created_at = fields.Time()


def manifest_state(supplier: Supplier, now: datetime) -> dict[str, Any]:
    in_force = manifest_in_force(supplier)
    reasons = unlisted_reasons(supplier, now)
    actions = [
        vars(terms)
        | {
            "amount": terms.amount,
            "listed": terms.id not in reasons,
            "unlisted_reason": reasons.get(terms.id),
        }
        for terms in (in_force.actions if in_force else ())
    ]
    return {
        "version": in_force and in_force.version,
        "actions": actions,
        "pending": pending_manifest(supplier),
    }


def _acceptance_state(check: AcceptanceCheck) -> dict[str, Any]:
    return vars(check) | {"checks": findings_of(check)}


@routes.put(
    "suppliers/<supplier_id>/manifest",
    body=NewManifest,
    response=ManifestState,
    errors=CHANGE_ERRORS,
)
def publish_manifest(request: ApiRequest[Owner | Supplier], supplier_id: UUID) -> dict[str, Any]:
    """Save a new version of the manifest.

    Once the supplier is admitted, a version that adds or loosens an action waits for staff.
    """
    supplier = queries.get_supplier(supplier_id, request.user, Permission.MANAGE)
    by = request.user if isinstance(request.user, Owner) else None
    supplier = manifests.publish_manifest(
        supplier=supplier, **request.validated, by=by, now=request.now
    )
    return manifest_state(supplier, request.now)


@routes.get(
    "suppliers/<supplier_id>/manifest",
    response=ManifestState,
    errors=[errors.SupplierNotFound, errors.WrongRole],
)
def get_manifest(request: ApiRequest[Owner | Supplier], supplier_id: UUID) -> dict[str, Any]:
    """Read the manifest in force, with why any action is not in search."""
    return manifest_state(
        queries.get_supplier(supplier_id, request.user, Permission.READ_SETUP), request.now
    )


@routes.post(
    "suppliers/<supplier_id>/acceptance",
    auth=OWNER,
    response=AcceptanceState,
    status=202,
    errors=[*CHANGE_ERRORS, errors.ManifestRequired],
)
def start_acceptance(request: ApiRequest[Owner], supplier_id: UUID) -> dict[str, Any]:
    """Start the acceptance check, which sends test requests to your endpoint."""
    supplier = queries.get_supplier(supplier_id, request.user, Permission.MANAGE)
    return _acceptance_state(acceptance.start_check(supplier_id=supplier.id, now=request.now))


@routes.get(
    "suppliers/<supplier_id>/acceptance",
    response=AcceptanceState,
    errors=[errors.SupplierNotFound, errors.WrongRole, errors.AcceptanceNotFound],
)
def get_acceptance(request: ApiRequest[Owner | Supplier], supplier_id: UUID) -> dict[str, Any]:
    """Read the latest acceptance check."""
    supplier = queries.get_supplier(supplier_id, request.user, Permission.READ_SETUP)
    return _acceptance_state(latest_acceptance(supplier))
