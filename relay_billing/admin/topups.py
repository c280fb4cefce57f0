from django.contrib import admin
from django.utils.translation import gettext_lazy as _

from relay_billing.admin.base import SupplierMarketAdmin, money
from relay_billing.models import TopUp
from relay_billing.models.topups import TopUpStatus
from tavern.core.admin.display import Tone, badge

TONES: dict[str, Tone] = {TopUpStatus.PENDING: "busy", TopUpStatus.PAID: "good"}


@admin.register(TopUp)
class TopUpAdmin(SupplierMarketAdmin):
    """Only the provider's word credits an online top-up, so there is nothing to do here."""

    icon = "qr_code"
    list_display = ["created_at", "supplier", "state", "amount", "channel", "payment_id"]
    list_select_related = ["supplier"]
    list_filter = ["status", "channel"]
    search_fields = ["supplier__name", "payment_id", "^id"]
    ordering = ["-created_at", "-id"]
    fields = readonly_fields = [
        "state",
        "supplier",
        "amount",
        "channel",
        "number",
        "payment_id",
        "created_at",
        "expires_at",
        "paid_at",
    ]

    amount = money("amount_cents", _("amount"))

    @admin.display(description=_("status"), ordering="status")
    def state(self, topup: TopUp) -> str:
        return badge(topup.get_status_display(), TONES.get(topup.status, "plain"))

    @admin.display(description=_("our order number"))
    def number(self, topup: TopUp) -> str:
        return topup.order_number
