"""What files in flight add to the web process's memory."""

import asyncio
import hashlib
import os
from collections.abc import AsyncIterator, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.measuring import Http, Row, over_http, progress
from benchmarks.sites import serving_site
from tests.support.files import AWS_ENVIRONMENT, MIB, S3Bucket, s3_server, upload
from tests.support.live import Site
from tests.support.trading import buy

AT_ONCE = 20
FILE_MIB = 50
BLOCK = os.urandom(MIB)


def files() -> Iterator[Row]:
    measure = "MB added to the web process by 20 uploads and 20 downloads of 50 MiB at once"
    yield Row(measure, _added_megabytes(), None, ("<=", 100))
    with s3_server() as endpoint:
        added = _added_megabytes(TAVERN_FILES_URL=S3Bucket(endpoint).url, **AWS_ENVIRONMENT)
    yield Row("the same, with a bucket", added, None, ("<=", 100))


def _added_megabytes(**settings: Any) -> float:
    """From before the process has seen any file, to the kernel's record of its peak."""
    with serving_site(**settings) as site:
        buyer, seller = site.market.new_agent(), site.market.new_agent()
        process = Path(f"/proc/{site.web.pid}")
        (process / "clear_refs").write_text("5")  # forgets the peak so far
        before = _peak_megabytes(process)
        trade = buy(buyer, seller, requestFiles=[upload(buyer, BLOCK * FILE_MIB)])
        progress("transferring")
        over_http(site.url, partial(_transfer, site, trade.order["requestFiles"][0], seller.token))
        return _peak_megabytes(process) - before


def _peak_megabytes(process: Path) -> float:
    return int((process / "status").read_text().split("VmHWM:")[1].split()[0]) / 1024


async def _transfer(site: Site, file: dict[str, Any], key: str, http: Http) -> float:
    async def blocks() -> AsyncIterator[bytes]:
        for _ in range(FILE_MIB):
            yield BLOCK

    async def send() -> str:
        headers = {"Authorization": f"Bearer {key}"}
        async with http.session.post("/v1/files?name=a", data=blocks(), headers=headers) as sent:
            return str((await sent.json())["sha256"])

    async def fetch() -> str:
        digest = hashlib.sha256()
        async with http.session.get(file["url"].removeprefix(site.url)) as response:
            async for chunk in response.content.iter_any():
                digest.update(chunk)
        return digest.hexdigest()

    hashes = await asyncio.gather(*(step() for step in (send, fetch) for _ in range(AT_ONCE)))
    assert set(hashes) == {file["sha256"]}
    return 0
