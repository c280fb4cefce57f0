"""The acceptance check. It runs a step at a time: the signatures first, then each action."""

from dataclasses import asdict
from datetime import datetime
from uuid import UUID

from django.db import transaction
from django.utils.translation import gettext as _
from limits import RateLimitItemPerMinute

from relay_billing.actions.edits import CALL_TASK
from relay_billing.actions.locks import lock_supplier
from relay_billing.errors import ManifestRequired, WrongStatus
from relay_billing.models import AcceptanceCheck, Call, Supplier
from relay_billing.queries.manifests import manifest_in_force
from relay_billing.rules.states import ADMITTED
from relay_billing.vocabulary import CallKind, CheckStatus
from relay_billing.wire import probes
from relay_billing.wire.probes import Finding
from tavern.core.db.slow_work import outside_transaction
from tavern.core.jobs import background
from tavern.core.phrases import reworded
from tavern.core.server.ratelimits import RateLimit

# A ping holds one of the threads that serve requests.
PING_SECONDS = 5
PINGS = RateLimit("ping", RateLimitItemPerMinute(4))


@transaction.atomic
def start_check(*, supplier_id: UUID, now: datetime) -> AcceptanceCheck:
    """Start a check of the present manifest and endpoint, unless that very one is running."""
    supplier = lock_supplier(supplier_id)
    manifest = manifest_in_force(supplier)
    if manifest is None:
        raise ManifestRequired
    if not supplier.endpoint_url:
        raise WrongStatus(_("The desk needs no check. To check an endpoint, save its address."))
    subject = (CheckStatus.RUNNING, manifest.id, supplier.endpoint_url)
    latest = supplier.acceptance_checks.order_by("id").last()
    if latest and (latest.status, latest.manifest_id, latest.endpoint_url) == subject:
        return latest
    check = supplier.acceptance_checks.create(
        manifest=manifest, endpoint_url=supplier.endpoint_url, created_at=now
    )
    Call.objects.create(
        kind=CallKind.CHECK, supplier=supplier, acceptance=check, due_at=now, created_at=now
    )
    background.enqueue(CALL_TASK, supplier.id)
    return check


def probe_next_step(check: AcceptanceCheck) -> list[Finding]:
    supplier = check.supplier
    supplier.endpoint_url = check.endpoint_url  # not saved: the check keeps to what it began with
    if check.steps_done == 0:
        return probes.probe_signatures(supplier)
    return probes.probe_action(supplier, check.manifest.actions[check.steps_done - 1])


def record_step(check: AcceptanceCheck, findings: list[Finding]) -> bool:
    """Save a step's findings, and return whether another step follows."""
    check.findings += [asdict(finding) for finding in findings]
    check.steps_done += 1
    answers_pings = check.findings[0]["passed"]
    is_latest = not check.supplier.acceptance_checks.filter(id__gt=check.id).exists()
    is_complete = check.steps_done > len(check.manifest.actions)
    if is_complete or not (answers_pings and is_latest):
        passed = is_complete and all(finding["passed"] for finding in check.findings)
        check.status = CheckStatus.PASSED if passed else CheckStatus.FAILED
    check.save()
    return check.status == CheckStatus.RUNNING


def doubt_about_endpoint(supplier: Supplier, endpoint_url: str) -> str | None:
    """Why orders might not arrive at a new endpoint. Before any do, the check finds that out."""
    takes_orders = supplier.status in ADMITTED and not supplier.has_desk
    if not takes_orders or endpoint_url == supplier.endpoint_url:
        return None
    return outside_transaction(_ping, supplier, endpoint_url)


def _ping(supplier: Supplier, endpoint_url: str) -> str | None:
    if wait := PINGS.hit(str(supplier.owner_id)):
        return _("It was not tested, as you have tried too many. Try again in %d s.") % wait
    finding = probes.probe_ping(supplier, url=endpoint_url, timeout_seconds=PING_SECONDS)
    if finding.passed:
        return None
    return _(
        "A signed ping must get a 2xx status within %(seconds)d s. What came back: %(got)s"
    ) % {
        "seconds": PING_SECONDS,
        "got": reworded(finding.received),
    }
