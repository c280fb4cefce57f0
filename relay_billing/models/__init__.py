from relay_billing.models.bots import Bot, BotMessage
from relay_billing.models.calls import Call
from relay_billing.models.disputes import Dispute
from relay_billing.models.grants import Grant
from relay_billing.models.invoices import Invoice
from relay_billing.models.manifests import AcceptanceCheck, Action, Manifest
from relay_billing.models.members import Activity, Member
from relay_billing.models.orders import Change, Order, OrderEvent
from relay_billing.models.platform import Adjustment, Pricing, StaffAction
from relay_billing.models.quality import Quality, QualityHour, Suspension
from relay_billing.models.requests import Payee, SupplierRequest
from relay_billing.models.suppliers import (
    AlertState,
    BlockedUser,
    FirstApproval,
    RefusalDay,
    Supplier,
)
from relay_billing.models.topups import TopUp

__all__ = [
    "AcceptanceCheck",
    "Action",
    "Activity",
    "Adjustment",
    "AlertState",
    "BlockedUser",
    "Bot",
    "BotMessage",
    "Call",
    "Change",
    "Dispute",
    "FirstApproval",
    "Grant",
    "Invoice",
    "Manifest",
    "Member",
    "Order",
    "OrderEvent",
    "Payee",
    "Pricing",
    "Quality",
    "QualityHour",
    "RefusalDay",
    "StaffAction",
    "Supplier",
    "SupplierRequest",
    "Suspension",
    "TopUp",
]
