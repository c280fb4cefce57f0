"""The outbox. A mail is a row written with its cause, so a mail server that is down only delays it.

A crash between sending a mail and noting that sends it twice, under the same Message-ID.
"""

import logging
from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from django.conf import settings
from django.core.mail import EmailMessage
from django.core.mail.message import sanitize_address
from django.db import transaction
from django.template.loader import render_to_string
from django.utils import timezone

from tavern.core.db.slow_work import release_connection
from tavern.core.jobs import background
from tavern.core.models import Mail
from tavern.core.outbound import smtp

SEND_TASK = "tavern.core.tasks.send_mail"
LEASE = timedelta(minutes=2)
LONGEST_PAUSE = timedelta(minutes=5)
TRIED_FOR = timedelta(days=5)  # as long as mail servers do (RFC 5321, 4.5.4.1)

logger = logging.getLogger(__name__)


class Attachment(NamedTuple):
    name: str
    text: str
    content_type: str


def queue(
    template: str,
    facts: Mapping[str, Any],
    *,
    to: str,
    headers: Mapping[str, str] | None = None,
    attachments: Sequence[Attachment] = (),
    counted_as: str = "",
) -> None:
    """Write a mail. The template's first line is its subject."""
    # A line break in a user's text would end the subject early, or pass for a line of ours.
    text = render_to_string(template, {name: _on_one_line(fact) for name, fact in facts.items()})
    subject, _, body = text.partition("\n")
    now = timezone.now()
    Mail.objects.create(
        to=to,
        subject=subject,
        body=body,
        headers=dict(headers or {}),
        attachments=list(attachments),
        counted_as=counted_as,
        due_at=now,
        created_at=now,
    )
    background.enqueue(SEND_TASK)


def send_due_mail() -> None:
    while mail := _lease_next(timezone.now()):
        release_connection()
        outbox = Mail.objects.filter(id=mail.id)
        try:
            _message(mail).send()
        except Exception as error:
            logger.warning("Mail %s was not sent: %s", mail.id, error)
            outbox.update(due_at=_next_try(mail, error, timezone.now()), error=repr(error))
        else:
            outbox.update(due_at=None, sent_at=timezone.now(), error="")


def try_again(mail: Mail, *, now: datetime) -> None:
    """Put a mail that was given up back in the outbox."""
    Mail.objects.filter(id=mail.id, due_at=None, sent_at=None).update(due_at=now)
    background.enqueue(SEND_TASK)


def _on_one_line(fact: Any) -> Any:
    if isinstance(fact, list):
        return [_on_one_line(each) for each in fact]
    return " ".join(fact.split()) if isinstance(fact, str) else fact


@transaction.atomic
def _lease_next(now: datetime) -> Mail | None:
    due = Mail.objects.filter(due_at__lte=now).order_by("due_at")
    mail = due.select_for_update(skip_locked=True).first()
    if mail:
        mail.tries, mail.due_at = mail.tries + 1, now + LEASE
        mail.save(update_fields=["tries", "due_at"])
    return mail


def _message(mail: Mail) -> EmailMessage:
    message_id = f"<{mail.id}@{settings.TAVERN_HOST}>"
    headers = {"Message-ID": message_id, "Auto-Submitted": "auto-generated", **mail.headers}
    return EmailMessage(
        mail.subject, mail.body, to=[mail.to], headers=headers, attachments=mail.attachments
    )


def _next_try(mail: Mail, error: Exception, now: datetime) -> datetime | None:
    """A fault that is ours or the mail server's can be put right, so the mail waits for that."""
    if smtp.is_final(error) or not _is_address(mail.to) or now - mail.created_at > TRIED_FOR:
        return None
    return now + min(timedelta(seconds=2 ** min(mail.tries, 10)), LONGEST_PAUSE)


def _is_address(text: str) -> bool:
    try:
        return bool(sanitize_address(text, "utf-8"))
    except ValueError:
        return False


def sends_mail() -> bool:
    return "filebased" not in settings.EMAIL_BACKEND
