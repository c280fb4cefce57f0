"""The zip of all that is held on an owner. It is made as it is read, and never stored.

It takes no transaction, so an order that moves meanwhile may be in one file as it was before.
"""

import logging
from collections.abc import Generator, Iterable, Iterator
from datetime import datetime
from itertools import chain
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from django.core.files.storage import default_storage
from django.http import FileResponse
from django.utils import timezone
from limits import RateLimitItemPerHour

from relay_billing.models import Invoice
from relay_billing.models.invoices import InvoiceStatus
from tavern.accounts.models import Owner
from tavern.closing import tables
from tavern.core.api.pagination import every_row
from tavern.core.db.slow_work import release_connection
from tavern.core.payloads import jsontext
from tavern.core.server.ratelimits import RateLimit
from tavern.core.server.request_threads import CHUNK_BYTES
from tavern.files.models import File, storage_name
from tavern.files.queries import stored_files

EXPORTS = RateLimit("export", RateLimitItemPerHour(5))

logger = logging.getLogger(__name__)

# A name in the zip, and its bytes. One with no bytes is left out.
Member = tuple[str, Iterator[bytes]]


def download(owner: Owner, *, now: datetime) -> FileResponse:
    EXPORTS.count(str(owner.id))
    return FileResponse(
        _Zip(_members(owner), now),
        as_attachment=True,
        filename=f"account-{timezone.localdate(now)}.zip",
        content_type="application/zip",
        headers={"Cache-Control": "private, no-store"},
    )


def _members(owner: Owner) -> Iterator[Member]:
    yield "account.json", iter([jsontext.encode(tables.account_of(owner))])
    yield from _tables("", tables.OF_AN_OWNER, owner)
    for agent in every_row(owner.agents.all(), tables.BY_AGE):
        yield from _tables(f"agents/{agent.id}/", tables.OF_AN_AGENT, agent)
        for file in every_row(stored_files().filter(agent=agent), tables.BY_AGE):
            yield f"agents/{agent.id}/files/{file.id}/{file.name}", _content(file)
    for supplier in every_row(owner.suppliers.all(), tables.BY_AGE):
        folder = f"suppliers/{supplier.id}/"
        yield from _tables(folder, tables.OF_A_SUPPLIER, supplier)
        for invoice in every_row(supplier.invoices.defer("document"), tables.BY_AGE):
            yield f"{folder}invoices/{invoice.id}{invoice.document_suffix}", _document(invoice)


def _tables(folder: str, chosen: Iterable[tables.Table], holder: Any) -> Iterator[Member]:
    for table in chosen:
        yield f"{folder}{table.name}.json", _as_json(table.read(holder))


def _as_json(rows: Iterator[object]) -> Iterator[bytes]:
    """An array, with a line for each row."""
    before = b"[\n"
    for row in rows:
        yield before + jsontext.encode(row)
        before = b",\n"
    if before == b",\n":
        yield b"\n]\n"


def _content(file: File) -> Iterator[bytes]:
    release_connection()
    try:
        source = default_storage.open(storage_name(file.id))
    except FileNotFoundError:  # deleted since its row was read
        logger.warning("File %s was left out of an export.", file.id)
        return
    with source:
        yield b""  # even an empty file is one
        yield from iter(lambda: source.read(CHUNK_BYTES), b"")


def _document(invoice: Invoice) -> Iterator[bytes]:
    if invoice.status == InvoiceStatus.ISSUED:
        yield bytes(invoice.document)


class _Pipe(bytearray):
    """What a zip is written to. As it cannot seek, each entry's size follows its bytes."""

    def write(self, content: bytes) -> int:
        self.extend(content)
        return len(content)

    def flush(self) -> None:
        """It has no buffer but itself."""


class _Zip:
    """A file to read. Each read may come on another thread, so none keeps a connection."""

    def __init__(self, members: Iterator[Member], now: datetime) -> None:
        self._made = _Pipe()
        self._steps = self._make(members, now)

    def read(self, size: int) -> bytes:
        try:
            while len(self._made) < size and next(self._steps, False):
                pass
        finally:
            release_connection()
        chunk = bytes(self._made[:size])
        del self._made[:size]
        return chunk

    def close(self) -> None:
        self._steps.close()

    def _make(self, members: Iterator[Member], now: datetime) -> Generator[bool, None, None]:
        with ZipFile(self._made, "w") as zipped:  # type: ignore[call-overload]
            for name, chunks in members:
                if (first := next(chunks, None)) is None:
                    continue
                info = ZipInfo(name, timezone.localtime(now).timetuple()[:6])
                info.compress_type = ZIP_DEFLATED
                with zipped.open(info, "w", force_zip64=True) as entry:
                    for chunk in chain([first], chunks):
                        entry.write(chunk)
                        yield True
