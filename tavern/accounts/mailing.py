"""Mail to an address that may be a stranger's, as nobody has shown that it is theirs."""

from collections.abc import Mapping, Sequence
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.utils import timezone

from tavern.accounts import rules
from tavern.accounts.models import Owner
from tavern.accounts.rules import MailKind
from tavern.core.db.locks import lock_name
from tavern.core.models import Mail
from tavern.core.outbound import mail

DAY = timedelta(days=1)


@transaction.atomic
def send(
    template: str,
    facts: Mapping[str, Any],
    *,
    to: str,
    kind: MailKind = MailKind.OTHER,
    attachments: Sequence[mail.Attachment] = (),
) -> bool:
    """Queue a mail, unless its address is unverified and has had its share. Say whether it was."""
    unverified = Owner.objects.filter(email=to).exclude(unverified_under="")
    is_capped = kind == MailKind.NEW_ADDRESS or unverified.exists()
    if is_capped:
        lock_name(f"mail:{to}")
        recent = Mail.objects.filter(to=to, created_at__gt=timezone.now() - DAY)
        sent = recent.exclude(counted_as="").values_list("counted_as", flat=True)
        if not rules.is_within_mail_cap(kind, sent=list(sent)):
            return False
    counted_as = kind if is_capped else ""
    mail.queue(template, facts, to=to, attachments=attachments, counted_as=counted_as)
    return True
