from django.contrib import admin
from django.contrib.admin.models import LogEntry
from django.utils.text import Truncator
from django.utils.translation import gettext_lazy as _

from ledger.admin import REASON_WORDS
from relay_billing.vocabulary import RowKind
from tavern.core.admin.records import RecordAdmin
from tavern.marketplace.vocabulary import Reason

REASON_WORDS.update(
    {
        Reason.SIGNUP_BONUS: _("sign-up bonus"),
        Reason.ESCROW_FREEZE: _("put in escrow"),
        Reason.ESCROW_RELEASE: _("paid from escrow"),
        Reason.ESCROW_REFUND: _("returned from escrow"),
        Reason.PLATFORM_FEE: _("platform fee"),
        **dict(RowKind.choices),
    }
)


@admin.register(LogEntry)
class StaffLogAdmin(RecordAdmin):
    """What staff did, and why: here, or through the supplier market's staff routes."""

    icon = "history"
    list_display = ["action_time", "user", "object_repr", "deed"]
    list_select_related = ["user"]
    search_fields = ["user__email", "object_repr", "change_message"]
    fields = ["action_time", "user", "content_type", "object_repr", "object_id", "change_message"]

    @admin.display(description=_("what and why"))
    def deed(self, entry: LogEntry) -> str:
        return Truncator(entry.change_message).chars(80)
