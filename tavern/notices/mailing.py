"""Turning notices into mail in the outbox: one each, or a summary when they come too fast."""

from datetime import datetime, timedelta
from functools import partial

from django.conf import settings
from django.db.models import Count, Max
from django.urls import reverse
from django.utils import translation

from tavern.accounts import mailing
from tavern.core.db.locks import lock_name
from tavern.core.jobs import background
from tavern.notices.kinds import fill
from tavern.notices.models import Notice
from tavern.notices.queries import preferences_of

MAILS_IN_AN_HOUR = 10
HOUR = timedelta(hours=1)
MAX_IN_A_SUMMARY = 50


def mail_due_notices(*, now: datetime) -> None:
    due = Notice.objects.filter(mail_due_at__lte=now).order_by("mail_due_at")
    background.sweep(due.select_related("owner"), partial(_mail, now=now))


def _mail(notice: Notice, now: datetime) -> None:
    preferences, topic = preferences_of(notice.owner_id), notice.definition.topic
    notice.address, notice.mail_due_at = (notice.address or notice.owner.email).lower(), None
    lock_name(f"mail:{notice.address}")
    with translation.override(preferences.language):
        if notice.is_held:
            _send_summary(notice)
        elif notice.owner.is_active and topic and topic.name not in preferences.muted_topics:
            _send_or_hold(notice, now)
    notice.save(update_fields=["address", "mail_due_at", "mailed_at", "is_held"])


def _send_or_hold(notice: Notice, now: datetime) -> None:
    to_address = Notice.objects.filter(address=notice.address)
    recent = to_address.filter(mailed_at__gt=now - HOUR).aggregate(
        count=Count("pk"), last=Max("mailed_at")
    )
    if to_address.filter(is_held=True).exists():
        notice.is_held = True
    elif recent["count"] >= MAILS_IN_AN_HOUR:
        notice.is_held, notice.mail_due_at = True, recent["last"] + HOUR
    else:
        notice.mailed_at = now
        facts = notice.words._asdict() | {
            "url": notice.url,
            "postscript": fill(notice.definition.postscript, notice.values),
        }
        _queue("mail/notice.txt", facts, [notice])


def _send_summary(first: Notice) -> None:
    held = Notice.objects.filter(address=first.address, is_held=True)
    count, shown = held.count(), list(held.order_by("-created_at")[:MAX_IN_A_SUMMARY])[::-1]
    facts = {
        "count": count,
        "unshown": count - len(shown),
        "notices": [[*notice.words, notice.url] for notice in shown],
    }
    _queue("mail/notice_summary.txt", facts, shown)
    held.update(is_held=False)
    first.is_held = False


def _queue(template: str, facts: dict[str, object], notices: list[Notice]) -> None:
    files = filter(None, (notice.definition.attach(notice.values) for notice in notices))
    pages = {
        "notices_url": settings.TAVERN_BASE_URL + reverse("console_notices"),
        "switches_url": settings.TAVERN_BASE_URL + reverse("console_mail"),
    }
    mailing.send(
        template, facts | pages, to=notices[0].address, attachments=list(dict.fromkeys(files))
    )
