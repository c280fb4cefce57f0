"""Gives the ledger's pages the words for both markets' entries, and bounds their counts."""

from django.contrib import admin
from django.utils.translation import gettext_lazy as _

from ledger.admin import NOTE_WORDS, REASON_WORDS, AccountAdmin, EntryAdmin
from ledger.models import Account, Entry
from relay_billing.notes import row_note
from relay_billing.vocabulary import RowKind
from tavern.core.admin.counting import BoundedCounts
from tavern.marketplace.vocabulary import Reason

REASON_WORDS.update(
    {
        Reason.SIGNUP_BONUS: _("sign-up bonus"),
        Reason.GRANT: _("granted by staff"),
        Reason.ESCROW_FREEZE: _("put in escrow"),
        Reason.ESCROW_RELEASE: _("paid from escrow"),
        Reason.ESCROW_REFUND: _("returned from escrow"),
        Reason.PLATFORM_FEE: _("platform fee"),
        **dict(RowKind.choices),
    }
)
NOTE_WORDS.update(dict.fromkeys(RowKind.values, row_note))

admin.site.unregister([Account, Entry])


@admin.register(Account)
class BoundedAccountAdmin(BoundedCounts, AccountAdmin):
    pass


@admin.register(Entry)
class BoundedEntryAdmin(BoundedCounts, EntryAdmin):
    pass
