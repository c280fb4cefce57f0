"""Telling an owner, and what the owner does about it."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from datetime import datetime, timedelta
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet
from django.utils.text import Truncator

from tavern.accounts.models import Owner
from tavern.core.db.locks import locked
from tavern.notices.kinds import Kind
from tavern.notices.models import Notice, Preferences

KEPT = timedelta(days=90)
MAX_QUOTE = 500


def notify(
    owner_id: UUID,
    kind: Kind,
    *,
    path: str,
    now: datetime,
    address: str = "",
    key: str = "",
    by_mail: bool = True,
    **values: Any,
) -> Notice:
    """Call this in the transaction that does what it tells of. It costs one statement.

    A sweep mails it, to `address` or else the owner's own. A repeat of a `key` is dropped.
    """
    if "quote" in values:
        # A payload's text may hold a NUL, which PostgreSQL cannot store here.
        values["quote"] = Truncator(values["quote"].replace("\0", "")).chars(MAX_QUOTE)
    notice = Notice(
        owner_id=owner_id,
        kind=kind.name,
        values=values,
        path=path,
        key=key,
        created_at=now,
        address=address,
        mail_due_at=now if kind.topic and by_mail else None,
    )
    Notice.objects.bulk_create([notice], ignore_conflicts=bool(key))
    return notice


def notify_once_each(
    rows: Iterable[tuple[UUID, str, str]],
    one: Kind,
    several: Kind,
    *,
    list_path: str,
    now: datetime,
    **values: Any,
) -> None:
    """Tell of a deed to many rows, each an owner's id, a title and a path: one notice an owner."""
    by_owner = defaultdict[UUID, list[tuple[str, str]]](list)
    for owner_id, title, path in rows:
        by_owner[owner_id].append((title, path))
    for owner_id, theirs in by_owner.items():
        title, path = theirs[0]
        if len(theirs) == 1:
            notify(owner_id, one, path=path, now=now, title=title, **values)
        else:
            notify(owner_id, several, path=list_path, now=now, count=len(theirs), **values)


def mark_read(notices: QuerySet[Notice], *, now: datetime) -> None:
    notices.filter(read_at=None).update(read_at=now)


def set_language(*, owner: Owner, language: str) -> None:
    Preferences.objects.update_or_create(owner=owner, defaults={"language": language})


@transaction.atomic
def switch_mail(*, owner: Owner, on: Collection[str], off: Collection[str]) -> None:
    """A topic that is in neither stays as it is."""
    preferences = locked(Preferences.objects.all()).get_or_create(owner=owner)[0]
    preferences.muted_topics = sorted({*preferences.muted_topics, *off} - {*on})
    preferences.save(update_fields=["muted_topics"])


def delete_notices(owner: Owner) -> None:
    """One of them may time the summary for a contact address that another owner has given too."""
    for timer in owner.notices.filter(is_held=True).exclude(mail_due_at=None):
        others = Notice.objects.filter(address=timer.address, is_held=True).exclude(owner=owner)
        Notice.objects.filter(id__in=others.values("id")[:1]).update(mail_due_at=timer.mail_due_at)
    owner.notices.all().delete()


def prune(*, now: datetime) -> None:
    Notice.objects.filter(created_at__lt=now - KEPT).delete()
