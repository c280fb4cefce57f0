"""Names the ready groups, and each permission that opens a page or a form, in the order offered."""

from django.contrib.auth.models import Group, Permission
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from tavern.core.staff import PERMISSION_WORDS, permission_key

GROUP_WORDS = {
    "review": pgettext_lazy("group", "Review"),
    "finance": pgettext_lazy("group", "Finance"),
    "arbitration": pgettext_lazy("group", "Arbitration"),
    "moderation": pgettext_lazy("group", "Moderation"),
}
PERMISSION_WORDS.update(
    {
        "relay_billing.review_supplier": _("Review: approve and reject suppliers"),
        "relay_billing.review_manifest": _("Review: approve and reject manifests"),
        "relay_billing.suspend_supplier": _("Review: suspend and resume suppliers"),
        "relay_billing.clear_review": _("Review: clear a supplier that is under review"),
        "relay_billing.delist_action": _("Review: delist and relist a supplier's actions"),
        "ledger.view_entry": _("Finance: read the monthly finance report and every ledger row"),
        "ledger.view_account": _("Finance: read every account's balance"),
        "relay_billing.top_up_supplier": _("Finance: credit a supplier's payment"),
        "relay_billing.claw_back_supplier": _("Finance: claw back from a supplier's balance"),
        "relay_billing.issue_invoice": _("Finance: record, reject and void invoices"),
        "relay_billing.pay_out_supplier": _("Finance: record a payout to a supplier"),
        "relay_billing.reverse_adjustment": _("Finance: reverse a top-up, clawback or payout"),
        "relay_billing.change_topup": _("Finance: deal with doubtful online top-ups"),
        "relay_billing.discount_supplier": _("Finance: give and end discounts"),
        "relay_billing.change_pricing": _("Finance: set prices, promotions and online top-up"),
        "accounts.grant_points": _("Finance: grant points to agents"),
        "relay_billing.change_payee": _(
            "Finance: set where suppliers pay, and the staff's contact"
        ),
        "relay_billing.reconcile_order": _("Arbitration: reconcile orders whose result is unknown"),
        "relay_billing.rule_dispute": _("Arbitration: rule on suppliers' fee disputes"),
        "marketplace.rule_dispute": _("Arbitration: rule on points disputes"),
        "reviews.hide_review": _("Arbitration: hide and restore customers' reviews and replies"),
        "moderation.dismiss_case": _("Moderation: read and dismiss reports"),
        "marketplace.take_down_listing": _("Moderation: take down and restore listings"),
        "demands.take_down_demand": _("Moderation: take down demands"),
        "accounts.change_owner": _("Support: rename, block and unblock owners"),
        "accounts.turn_off_two_factor": _("Support: turn off an owner's two-factor sign-in"),
        "accounts.disable_agent": _("Support: disable and enable agents"),
        "files.remove_file": _("Support: open and delete any file"),
        "feedback.change_feedback": _("Support: read feedback and mark it as read"),
        "core.change_failedjob": _("Operations: retry background work that failed"),
        "core.change_mail": _("Operations: send again mail that was given up"),
        "relay_billing.view_supplier": _("Read only: suppliers, with their funds and quality"),
        "relay_billing.view_manifest": _("Read only: suppliers' manifests"),
        "relay_billing.view_action": _("Read only: suppliers' actions"),
        "relay_billing.view_order": _("Read only: supplier orders, with what users sent"),
        "relay_billing.view_dispute": _("Read only: suppliers' fee disputes"),
        "relay_billing.view_adjustment": _("Read only: top-ups, clawbacks and payouts by staff"),
        "relay_billing.view_topup": _("Read only: online top-ups"),
        "relay_billing.view_pricing": _("Read only: the platform's prices"),
        "relay_billing.view_payee": _("Read only: where suppliers pay, and the staff's contact"),
        "relay_billing.view_invoice": _("Read only: suppliers' invoices"),
        "relay_billing.view_supplierrequest": _("Read only: suppliers' requests, of every kind"),
        "marketplace.view_listing": _("Read only: listings"),
        "marketplace.view_order": _("Read only: points orders, with requests and deliveries"),
        "marketplace.view_dispute": _("Read only: points disputes"),
        "negotiation.view_negotiation": _("Read only: negotiated points orders"),
        "demands.view_demand": _("Read only: demands"),
        "demands.view_bid": _("Read only: bids"),
        "reviews.view_review": _("Read only: customers' reviews, with who wrote them"),
        "moderation.view_case": _("Read only: reports, with who made them"),
        "accounts.view_owner": _("Read only: owners"),
        "accounts.view_agent": _("Read only: agents"),
        "files.view_file": _("Read only: files, with what is in them"),
        "feedback.view_feedback": _("Read only: feedback"),
        "core.view_failedjob": _("Read only: background work that failed"),
        "core.view_mail": _("Read only: unsent mail, without its text"),
        "auth.view_group": _("Read only: groups of staff"),
        "admin.view_logentry": _("Read only: the log of what staff did and why"),
    }
)


def _group_in_words(group: Group) -> str:
    return str(GROUP_WORDS.get(group.name, group.name))


def _permission_in_words(permission: Permission) -> str:
    key = permission_key(permission)
    return str(PERMISSION_WORDS.get(key, key))


# The admin prints `str(row)` in its choices, read-only fields, titles and log, with no other hook.
Group.add_to_class("__str__", _group_in_words)
Permission.add_to_class("__str__", _permission_in_words)
