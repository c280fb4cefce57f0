"""The files that mail is written to on a site with no mail server."""

import re
from contextlib import suppress
from email import message_from_bytes, policy
from pathlib import Path

from django.conf import settings

from tavern.core.models import Mail

_END = b"\n" + b"-" * 79 + b"\n"  # what Django's backend writes after each message
_MAIL_ID = re.compile(r"<([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})@")


def delete_copies(finder: re.Pattern[str]) -> None:
    """Delete each message in which `finder` finds something, unless it still has its row."""
    for file in Path(settings.EMAIL_FILE_PATH).glob("*.log"):
        with suppress(FileNotFoundError):  # another worker was first
            messages = [each for each in file.read_bytes().split(_END) if each]
            kept = [each for each in messages if not _is_to_go(each, finder)]
            if len(kept) == len(messages):
                continue
            if kept:
                file.write_bytes(_END.join([*kept, b""]))
            else:
                file.unlink()


def _is_to_go(content: bytes, finder: re.Pattern[str]) -> bool:
    message = message_from_bytes(content, policy=policy.default)
    texts = [part.get_content() for part in message.walk() if part.get_content_maintype() == "text"]
    if not finder.search("\n".join([message.get("To", ""), *texts])):
        return False
    return not Mail.objects.filter(id__in=_MAIL_ID.findall(message.get("Message-ID", ""))).exists()
