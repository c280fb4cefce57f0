"""The one change that the append-only tables allow: erasing what a person wrote.

These mirror the triggers of migration 0021, so a change here needs another.
"""

from ledger.triggers import AllowErasure
from tavern.core.text import ERASED

EVENT_WORDS = ("answer", "body", "cause", "message", "note", "reason")

ERASABLE = (
    AllowErasure("relay_billing_orderevent", "data", ERASED, keys=EVENT_WORDS),
    AllowErasure("relay_billing_staffaction", "reason", ERASED),
)
