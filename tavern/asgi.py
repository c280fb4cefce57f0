"""The web process: the gateway and the MCP door, in front of Django."""

import gc
import os

from django.core.wsgi import get_wsgi_application

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "tavern.settings")
_django = get_wsgi_application()

from tavern.core.api.document import openapi_document  # noqa: E402
from tavern.core.server.gateway import Gateway, Receive, Send  # noqa: E402
from tavern.core.server.request_threads import RequestThreads, Scope  # noqa: E402
from tavern.core.server.transfers import DownloadGateway, UploadGateway  # noqa: E402
from tavern.mcp import door  # noqa: E402
from tavern.ops.lifespan import run_lifespan  # noqa: E402

_idle_polls = ["/v1/queue/next", "/v1/events", "/supplier/[^/]+/desk/news/"]
_gateway = Gateway(RequestThreads(_django), idle_polls=_idle_polls)
# Files have threads of their own, so a slow disk or bucket holds up nothing else.
_file_threads = RequestThreads(_django)
_uploads, _downloads = UploadGateway(_file_threads), DownloadGateway(_file_threads)


async def _site(scope: Scope, receive: Receive, send: Send) -> None:
    if scope["path"] == "/v1/files" and scope["method"] == "POST":
        await _uploads(scope, receive, send)
    elif scope["path"].startswith(("/files/", "/v1/owner/export", "/accounts/export/")):
        await _downloads(scope, receive, send)
    else:
        await _gateway(scope, receive, send)


_mcp = door.McpDoor(_site, openapi_document)
gc.collect()  # migrating leaves tens of megabytes of garbage, which freezing would keep for good
gc.freeze()  # what is loaded by now stays, so the collector need not walk it again and again


async def application(scope: Scope, receive: Receive, send: Send) -> None:
    if scope["type"] == "lifespan":
        await run_lifespan(receive, send)
    elif scope["path"].rstrip("/") == door.PATH:
        await _mcp(scope, receive, send)
    else:
        await _site(scope, receive, send)
