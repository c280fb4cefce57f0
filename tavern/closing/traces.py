"""Erasing the copies that no index leads to: in stored answers, mail, logs and sessions.

Finding them means reading whole tables and the mail folder, so a sweep does it for many at once.
"""

import re
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any

from django.contrib.admin.models import LogEntry
from django.contrib.auth import SESSION_KEY
from django.contrib.sessions.models import Session
from django.db.models import Q, QuerySet

from relay_billing.models import StaffAction
from tavern.accounts.rules import ERASED_DOMAIN
from tavern.closing.models import Trace
from tavern.core.db.scrubbing import empty_the_write_ahead_log
from tavern.core.models import FailedJob, IdempotencyKey, Mail
from tavern.core.outbound import mail_folder
from tavern.core.payloads import jsontext
from tavern.core.text import ERASED
from tavern.feedback.models import Feedback

AT_ONCE = 200
# What each field becomes in a stored answer about an erased row, unless it is empty.
_BLANKS: dict[str, object] = {
    **{name: {} for name in ("input", "output", "detail")},
    **dict.fromkeys(("reason", "status_reason", "ruling", "message"), ERASED),
    **dict.fromkeys(("email", "contact_email"), f"closed@{ERASED_DOMAIN}"),
    **dict.fromkeys(("comment", "name", "description", "address", "phone", "location")),
}


def seek(texts: Iterable[object], now: datetime) -> None:
    """Call it in the transaction that erases. An empty text only has SQLite's log emptied."""
    Trace.objects.bulk_create(Trace(text=str(each), created_at=now) for each in texts)


def erase_traces() -> None:
    """Every step can be repeated, so a crash or a second worker does no harm."""
    if traces := list(Trace.objects.exclude(text="").order_by("created_at")[:AT_ONCE]):
        addresses = [each for each in traces if "@" in each.text]
        _erase_in_answers([each for each in traces if each not in addresses])
        _erase_in_mail(traces)
        if addresses:
            _erase_in_logs(addresses)
            _erase_sessions(_finder(traces))
        Trace.objects.filter(id__in=[each.id for each in traces]).update(text="")
    done = list(Trace.objects.filter(text="").values_list("id", flat=True)[: 25 * AT_ONCE])
    if done and empty_the_write_ahead_log():
        Trace.objects.filter(id__in=done).delete()


def _finder(traces: Sequence[Trace]) -> re.Pattern[str]:
    """It finds li@example.org, but not within ali@example.org or li@example.org.cn."""
    texts = "|".join(re.escape(each.text) for each in traces)
    return re.compile(rf"(?<![\w.+%-])(?:{texts})(?![\w-]|\.\w)", re.ASCII | re.IGNORECASE)


def _mentioning(rows: QuerySet[Any], column: str, traces: Sequence[Trace], at: str = "") -> Any:
    """With `at`, not those written later, which are of the next account with that address."""
    found = Q(pk__in=[])
    for each in traces:
        is_earlier = Q((f"{at}__lte", each.created_at)) if at else Q()
        found |= Q((f"{column}__icontains", each.text)) & is_earlier
    return rows.filter(found)


def _erase_in_answers(traces: Sequence[Trace]) -> None:
    """Another caller's key stays, or its retry would be done a second time."""
    ids = [each.text for each in traces]
    keys = _mentioning(IdempotencyKey.objects.filter(body__startswith="{"), "body", traces)
    for key_id in list(keys.values_list("id", flat=True)):
        key = IdempotencyKey.objects.filter(id=key_id)
        answer = jsontext.load(key.values_list("body", flat=True).first() or "{}")
        if answer.get("id") in ids:
            key.update(body=jsontext.dump(_blanked(answer)))


def _blanked(value: Any) -> Any:
    if isinstance(value, list):
        return [_blanked(each) for each in value]
    if not isinstance(value, dict):
        return value
    blanks = _BLANKS | ({"title": ERASED} if "proposal_id" in value else {})
    if "contact_email" in value:
        del blanks["name"]  # a shop's, not a person's
    return {
        name: blanks[name] if each and name in blanks else _blanked(each)
        for name, each in value.items()
    }


def _erase_in_mail(traces: Sequence[Trace]) -> None:
    """Copies of what was sent are deleted. What is yet to go to others loses only the address."""
    finder = _finder(traces)
    for mail in list(_mentioning(Mail.objects.only("body"), "body", traces, "created_at")):
        if finder.search(mail.body):
            Mail.objects.filter(id=mail.id).exclude(sent_at=None).delete()
    if addresses := [each for each in traces if "@" in each.text]:
        for column in ("subject", "body"):
            _replace(Mail.objects.all(), column, addresses, "created_at")
    mail_folder.delete_copies(finder)


def _erase_in_logs(addresses: Sequence[Trace]) -> None:
    for model, column, at in (
        (LogEntry, "object_repr", "action_time"),
        (LogEntry, "change_message", "action_time"),
        (FailedJob, "error", ""),
        (Feedback, "contact", "created_at"),
        (Feedback, "content", "created_at"),
    ):
        _replace(model.objects.all(), column, addresses, at)
    finder = _finder(addresses)
    for deed in list(_mentioning(StaffAction.objects.all(), "reason", addresses, "at")):
        if finder.search(deed.reason):  # its trigger allows no more than erasing it whole
            StaffAction.objects.filter(id=deed.id).update(reason=ERASED)


def _replace(rows: QuerySet[Any], column: str, addresses: Sequence[Trace], at: str) -> None:
    finder = _finder(addresses)
    for pk, text in list(_mentioning(rows, column, addresses, at).values_list("pk", column)):
        rows.filter(pk=pk).update(**{column: finder.sub(ERASED, text)})


def _erase_sessions(finder: re.Pattern[str]) -> None:
    """A closed account's own, and any that was half-way through signing in to it."""
    found = []
    for session in Session.objects.iterator():
        data = session.get_decoded()
        if finder.search(data.get(SESSION_KEY) or repr(data)):
            found.append(session.pk)
    Session.objects.filter(pk__in=found).delete()
