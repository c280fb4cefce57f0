"""What the supplier's timeline and the staff's both read from an order's event."""

from datetime import datetime
from typing import Any

from django.utils.translation import gettext_lazy as _

from relay_billing import notes
from relay_billing.vocabulary import PLATFORM_ERRORS, ResultStatus, Status
from tavern.core.phrases import ours_reworded, reworded

ANSWERS = {**dict(Status.choices), ResultStatus.PROPOSALS: _("a proposal was offered")}
# The platform's own codes, which the message beside each says in words.
OUR_CODES = (*PLATFORM_ERRORS, *notes.CHANGE_REFUSED)
NOT_SENT = {
    "insufficient_credit": _("the available credit did not cover the fee"),
    "supplier_unavailable": _("the supplier or the action was not available to this user"),
    "not_live": _("the supplier was suspended or closed"),
    "paused": _("the supplier had paused new orders"),
    "blocked": _("the supplier had blocked this user"),
    "action_gone": _("the action was delisted or no longer in the manifest"),
}


def answer_in(data: dict[str, Any]) -> object:
    """A result's status, or what came in place of a result."""
    said = data.get("answer", "")
    return ANSWERS.get(said) or ours_reworded(said)


def code_in(data: dict[str, Any]) -> object:
    code = data.get("code", "")
    if "message" not in data:
        return NOT_SENT.get(data.get("why", code), code)
    return "" if code in OUR_CODES and data["message"] else code


def kind_of_details(data: dict[str, Any]) -> str:
    """Whether a `details` event confirmed a time, moved it, or only gave other words."""
    if data.get("starts_at") == data.get("was_starts_at"):
        return ""
    return "moved" if data["was_starts_at"] else "confirmed"


def times_in(data: dict[str, Any]) -> list[datetime]:
    """The time that an event set, after the one that it replaced."""
    texts = (data.get(key) for key in ("was_starts_at", "starts_at", "expires_at"))
    return [datetime.fromisoformat(text) for text in dict.fromkeys(texts) if text]


def words_in(data: dict[str, Any]) -> str:
    """What people wrote, as they wrote it, and what the platform did, in the reader's language."""
    written = [data.get(key) for key in ("reason", "body", "note")]
    ours = [ours_reworded(data.get("cause", "")), reworded(data.get("message", ""))]
    return "\n".join(filter(None, [*written, *ours]))
