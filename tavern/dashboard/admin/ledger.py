"""Gives the ledger's pages the words for both markets' entries."""

from django.utils.translation import gettext_lazy as _

from ledger.admin import NOTE_WORDS, REASON_WORDS
from relay_billing.notes import row_note
from relay_billing.vocabulary import RowKind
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
