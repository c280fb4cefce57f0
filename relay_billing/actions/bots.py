"""A supplier's group bot: setting it up, and writing what it is to be sent."""

import json
from datetime import datetime
from typing import NotRequired, TypedDict

from django.db import transaction
from django.utils import timezone, translation
from django.utils.translation import gettext as _
from limits import RateLimitItemPerMinute
from yarl import URL

from relay_billing import links
from relay_billing.actions.locks import lock_in_any_status
from relay_billing.errors import BotNotSet
from relay_billing.models import Bot, BotMessage, Supplier
from relay_billing.vocabulary import BotKind
from relay_billing.wire.bots import SERVICES, as_text
from tavern.core.db.encryption import encrypt
from tavern.core.errors import InvalidBody
from tavern.core.jobs import background
from tavern.core.server.ratelimits import RateLimit
from tavern.core.text import sha256, visible
from tavern.notices.models import Notice
from tavern.notices.queries import preferences_of

SEND_TASK = "relay_billing.tasks.call_bot"
MAX_WAITING = 500
TESTS = RateLimit("bot-test", RateLimitItemPerMinute(5))


class BotDetails(TypedDict):
    kind: str
    url: str
    secret: NotRequired[str]


def tell_group(supplier: Supplier, notice: Notice) -> None:
    """Write a notice to the supplier's bot, if it has one, in the notice's transaction."""
    if not Bot.objects.filter(supplier=supplier).exists():
        return
    if Notice.objects.filter(id=notice.id).exists():  # or else it repeated a key
        with translation.override(preferences_of(supplier.owner_id).language):
            _queue(supplier, as_text(notice.words, notice.url))


def set_bot(supplier: Supplier, details: BotDetails | None, now: datetime) -> None:
    """Replace or remove the bot of a locked supplier. What is waiting goes to a new one at once."""
    _end_pause(supplier, now)
    if details is None:
        Bot.objects.filter(supplier=supplier).delete()
        return
    kind, url, secret = details["kind"], details["url"], visible(details.get("secret", ""))
    _require_fit(kind, URL(url), secret)
    saved = {
        "kind": kind,
        "encrypted_webhook": encrypt(json.dumps({"url": url, "secret": secret})),
        "is_signed": bool(secret),
        "url_hash": sha256(url),
        "last_sent_at": None,
        "last_fault": "",
        "last_fault_detail": "",
        "last_fault_at": None,
        "saved_at": now,
    }
    supplier.bot, _is_new = Bot.objects.update_or_create(saved, supplier=supplier)


@transaction.atomic
def send_test(*, supplier: Supplier, now: datetime) -> Bot:
    """Try the bot now. The test follows whatever is waiting, and only one test waits."""
    lock_in_any_status(supplier.id)
    bot = Bot.objects.filter(supplier=supplier).first()
    if bot is None:
        raise BotNotSet
    TESTS.count(str(supplier.owner_id))
    with translation.override(preferences_of(supplier.owner_id).language):
        words = _("This is a test. Notices for “%s” will come to this group.") % supplier.name
    text = as_text([words], links.back_office_url(supplier.id, "settings"))
    _end_pause(supplier, now)
    if not supplier.bot_messages.filter(text=text).exists():
        _queue(supplier, text)
    return bot


def _queue(supplier: Supplier, text: str) -> None:
    if supplier.bot_messages.count() < MAX_WAITING:
        now = timezone.now()  # not the caller's, which would not order its messages
        BotMessage.objects.create(supplier=supplier, text=text, due_at=now, created_at=now)
        background.enqueue(SEND_TASK, supplier.id)


def _end_pause(supplier: Supplier, now: datetime) -> None:
    if supplier.bot_messages.filter(due_at__gt=now, is_leased=False).update(due_at=now, tries=0):
        background.enqueue(SEND_TASK, supplier.id)


def _require_fit(kind: str, url: URL, secret: str) -> None:
    """A host of no known service is let through: it may be a private installation."""
    owner = next((each for each, service in SERVICES.items() if url.host in service.hosts), None)
    if owner not in (None, kind):
        message = _("This address belongs to %s. Choose that app.") % BotKind(owner).label
        raise InvalidBody.at("bot", "url", code="kind", message=message)
    if owner and url.scheme != "https":
        message = _("A bot’s address starts with https://. Copy it again.")
        raise InvalidBody.at("bot", "url", code="endpoint", message=message)
    if secret and not SERVICES[kind].signs:
        message = _("%s bots have no signing secret. Leave it empty.") % BotKind(kind).label
        raise InvalidBody.at("bot", "secret", code="kind", message=message)
