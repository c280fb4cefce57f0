"""Starting the acceptance check, and watching it."""

from typing import Any, NamedTuple

from django.http import HttpResponse
from django.utils.translation import gettext_lazy as _

from relay_billing.actions.acceptance import start_check
from relay_billing.pages.supplier.base import SupplierPage, supplier_page
from relay_billing.queries.manifests import findings_of, has_passed_acceptance, manifest_in_force
from relay_billing.rules.roles import Permission
from relay_billing.wire.probes import Finding
from tavern.core.pages.forms import PageForm
from tavern.core.pages.guards import press


class Guide(NamedTuple):
    """A check's title, what to try when it fails, and the manual's section on that."""

    title: object
    advice: object
    section: str


GUIDES = {
    "ping": Guide(
        _("The endpoint answers"),
        _(
            "Your server must be running and reachable at this address. A 401 or 403 usually means "
            "that it refused a right signature: give it the present signing secret, and verify the "
            "body before parsing it. No action is tried until this passes."
        ),
        "supplier-guide#verifying-a-call",
    ),
    "wrong signature": Guide(
        _("A wrong signature is refused"),
        _(
            "This request was signed with another secret on purpose. Check each request’s "
            "signature and answer 401 if it is wrong, or anyone could send you orders."
        ),
        "supplier-guide#verifying-a-call",
    ),
    "example": Guide(
        _("The example input gets a valid answer"),
        _(
            "Answer with a 2xx status and a result in JSON that the action’s mode allows, such as "
            '{"status": "completed"} for sync.'
        ),
        "supplier-guide#results",
    ),
    "repeat": Guide(
        _("A repeated request gets the same answer"),
        _("Keep each order_id’s result, and give it again when the same order comes again."),
        "supplier-guide#the-acceptance-check",
    ),
    "poll": Guide(
        _("A poll gets a valid answer"),
        _("Answer task.poll with the order’s latest result, for a test order too."),
        "supplier-guide#polling",
    ),
    "select": Guide(
        _("A selection gets a valid answer"),
        _("Answer proposal.select with selected, completed or failed, or no user can choose."),
        "supplier-guide#answering-a-selection",
    ),
    "change": Guide(
        _("A change gets a valid answer"),
        _(
            "Answer task.change with changed, accepted or failed, "
            "or take changeable off the action."
        ),
        "supplier-guide#the-acceptance-check",
    ),
    "cancel": Guide(
        _("A cancellation is acknowledged"),
        _("Answer task.cancel with a 2xx status, or it is sent again for a day."),
        "supplier-guide#cancellation-and-expiry",
    ),
}


@supplier_page(Permission.MANAGE)
def acceptance(page: SupplierPage) -> HttpResponse:
    supplier = page.supplier

    def start(_data: dict[str, Any]) -> str:
        start_check(supplier_id=supplier.id, now=page.now)
        return page.url("acceptance")

    if done := press(page.request, PageForm.of(page.request), start):
        return done
    manifest = manifest_in_force(supplier)
    check = supplier.acceptance_checks.select_related("manifest").order_by("id").last()
    return page.show(
        "acceptance",
        manifest=manifest,
        check=check,
        rows=[_explained(finding) for finding in findings_of(check)] if check else [],
        is_stale=check
        and (check.manifest, check.endpoint_url) != (manifest, supplier.endpoint_url),
        can_submit=supplier.may_take("submit") and has_passed_acceptance(supplier),
    )


def _explained(finding: Finding) -> tuple[Finding, str, Guide]:
    action, _colon, name = finding.name.rpartition(": ")
    return finding, action, GUIDES[name]
