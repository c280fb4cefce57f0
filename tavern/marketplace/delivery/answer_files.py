"""Keeping the files of an endpoint's answer as its seller's own."""

import mimetypes
from contextlib import ExitStack
from datetime import datetime
from functools import partial

from django.conf import settings
from django.utils.translation import gettext_noop

from tavern.accounts.models import Agent
from tavern.core.errors import StorageUnavailable
from tavern.core.outbound.addresses import endpoint_error
from tavern.core.outbound.calls import CallError
from tavern.core.outbound.faults import BAD_STATUS
from tavern.core.phrases import phrase
from tavern.core.server.spool import FileTooLarge, Spool
from tavern.files import rules
from tavern.files.actions.storing import store_file
from tavern.files.errors import StorageFull
from tavern.files.models import File
from tavern.marketplace.delivery.outcomes import Enclosure, Unusable
from tavern.marketplace.delivery.requests import look_up

NO_ROOM = gettext_noop("the seller's owner has no room left for files")
NOT_FETCHED = phrase(gettext_noop("a file that the answer names could not be fetched: {fault}"))


def store_enclosure(enclosure: Enclosure, seller: Agent, now: datetime) -> File:
    if isinstance(enclosure.content, str):
        enclosure = _fetch(enclosure, enclosure.content, seller)
    content, declared, given = enclosure
    try:
        with ExitStack() as stack:
            spool = stack.enter_context(content if isinstance(content, Spool) else Spool())
            if isinstance(content, bytes):
                spool.write(content)
            kind = rules.content_type(declared=declared, name="", start=next(spool.chunks(), b""))
            name = rules.plain_name(given.encode(errors="replace").decode())[-rules.MAX_NAME :]
            name = name or f"delivery{_extension(kind)}"
            return store_file(
                agent=seller, name=name, declared_type=declared, content=spool, now=now
            )
    except FileTooLarge:
        raise Unusable(CallError.OVERSIZED_FILE.value) from None
    except StorageFull:
        raise Unusable(NO_ROOM) from None
    except (StorageUnavailable, OSError):
        raise Unusable(CallError.NOT_STORED.value) from None


def _extension(kind: str) -> str:
    """Python knows some types only by their older names, such as audio/x-wav."""
    guess = partial(mimetypes.guess_extension, strict=False)
    return guess(kind) or guess(kind.replace("/", "/x-")) or ""


def _fetch(enclosure: Enclosure, url: str, seller: Agent) -> Enclosure:
    request = look_up(url, seller, settings.TAVERN_RELAY_TIMEOUT)
    reply = CallError.FORBIDDEN if endpoint_error(url) else request.send()
    if isinstance(reply, CallError):
        raise Unusable(NOT_FETCHED.format(fault=reply.value))
    if not reply.ok:
        raise Unusable(NOT_FETCHED.format(fault=BAD_STATUS.format(status=reply.status)))
    declared = enclosure.content_type or reply.headers.get("Content-Type", "")
    return Enclosure(reply.file or reply.body, declared, enclosure.name)
