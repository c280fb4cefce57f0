"""A new model about people needs a decision, for the export and for erasure."""

from django.apps import apps
from django.db.models import EmailField

from tavern.accounts.models import Agent, Owner
from tavern.closing import erasure, tables

DERIVED = "worked out from orders, and tells of other owners"
WITH_ITS_ORDER = "within its order"

NOT_A_TABLE_OF_THE_EXPORT = {
    "accounts.HeldAddress": "hashes of the addresses, which are exported",
    "accounts.Owner": "in account.json",
    "accounts.Owner_groups": "in account.json",
    "accounts.Owner_user_permissions": "in account.json",
    "admin.LogEntry": "only staff read it",
    "allauth_idp_oidc.Client": "its owner is never set",
    "allauth_idp_oidc.Token": "secrets of the connections, which are exported",
    "core.Mail": "its links are secrets, and the notices say the same",
    "marketplace.Dispute": WITH_ITS_ORDER,
    "marketplace.SellerCall": "a call that is yet to be made",
    "moderation.Case": "others' reports, which their subject never sees",
    "notices.Preferences": "in account.json",
    "relay_billing.FirstApproval": "the supplier's ledger shows it",
    "relay_billing.OrderEvent": WITH_ITS_ORDER,
    "relay_billing.Quality": "only staff read whom it suspects",
    "relay_billing.StaffAction": "only staff read it",
    "trust.CreditTotals": DERIVED,
    "trust.Dealing": DERIVED,
    "trust.Outcome": DERIVED,
    "trust.OwnerWeights": DERIVED,
    "trust.StaleRecord": DERIVED,
}

# That these lose what was planted in them is the business of test_erasure.py.
PARTLY_ERASED = {
    "accounts.Owner",
    "admin.LogEntry",
    "core.Mail",
    "files.File",
    "moderation.Report",
    "notices.Notice",
    "relay_billing.Invoice",
    "relay_billing.Member",
    "relay_billing.Order",
    "relay_billing.OrderEvent",
    "relay_billing.StaffAction",
    "relay_billing.Supplier",
    "reviews.Review",
}
THE_OTHER_PARTYS_TOO = {
    "accounts.Agent",
    "demands.Bid",
    "demands.Demand",
    "marketplace.Dispute",
    "marketplace.Listing",
    "marketplace.Order",
    "marketplace.SellerCall",
    "moderation.Case",
}
DELETED_AS_ITS_AGENTS_STOP = {"allauth_idp_oidc.Token", "connections.Connection"}
ONLY_IDS_AND_FIGURES = {
    "accounts.HeldAddress",
    "allauth_idp_oidc.Client",
    "relay_billing.Activity",
    "relay_billing.FirstApproval",
    "relay_billing.Grant",
    "relay_billing.Quality",
    "trust.CreditTotals",
    "trust.Dealing",
    "trust.Outcome",
    "trust.OwnerWeights",
    "trust.StaleRecord",
}


def about_people():
    return {
        model._meta.label
        for model in apps.get_models(include_auto_created=True)
        for field in model._meta.concrete_fields
        if field.related_model in (Owner, Agent)
        or field.name.endswith("email")
        or isinstance(field, EmailField)
        if not model._meta.proxy
    }


def test_each_is_exported_or_excused():
    chosen = (*tables.OF_AN_OWNER, *tables.OF_AN_AGENT, *tables.OF_A_SUPPLIER)
    exported = {table.model._meta.label for table in chosen}

    assert about_people() - exported == NOT_A_TABLE_OF_THE_EXPORT.keys()


def test_each_is_erased_or_excused():
    deleted = {model._meta.label for model in erasure.DELETED} | DELETED_AS_ITS_AGENTS_STOP

    assert about_people() - deleted == PARTLY_ERASED | THE_OTHER_PARTYS_TOO | ONLY_IDS_AND_FIGURES
