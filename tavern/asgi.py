"""The web process: the gateway, then Django's WSGI handler in a small pool of threads.

Django's own ASGI handler serves half as many requests, and gives each parked poll a thread.
"""

import os
from typing import Any, cast

from a2wsgi import WSGIMiddleware
from django.core.wsgi import get_wsgi_application

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "tavern.settings")
_django = get_wsgi_application()

from tavern.core.api.views import body_limit  # noqa: E402
from tavern.core.gateway import App, Gateway, Receive, Scope, Send  # noqa: E402
from tavern.mcp import door  # noqa: E402
from tavern.ops.lifespan import run_lifespan  # noqa: E402
from tavern.ops.service import openapi_document  # noqa: E402

REQUEST_THREADS = 8

_gateway = Gateway(cast(App, WSGIMiddleware(cast(Any, _django), REQUEST_THREADS)), body_limit)
_mcp = door.McpDoor(_gateway, openapi_document)


async def application(scope: Scope, receive: Receive, send: Send) -> None:
    if scope["type"] == "lifespan":
        await run_lifespan(receive, send)
    elif scope["path"].rstrip("/") == door.PATH:
        await _mcp(scope, receive, send)
    else:
        await _gateway(scope, receive, send)
