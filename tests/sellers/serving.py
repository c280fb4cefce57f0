"""What the Python servers here share. Each is a program that takes a port."""

import asyncio
import json
import sys
from pathlib import Path

import uvicorn
from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse

PORT = int(sys.argv[1])
URL = f"http://127.0.0.1:{PORT}"
SKILLS = json.loads(Path(__file__).with_name("skills.json").read_text())


def note(kind, **facts):
    with Path("journal").open("a") as journal:
        journal.write(json.dumps({"kind": kind, **facts}) + "\n")


async def gate(name):
    """Wait for the test to open the gate. The one named `never` costs nothing to wait at."""
    if name == "never":
        await asyncio.Event().wait()
    while name and not Path(name).exists():
        await asyncio.sleep(0.02)


def turn_for(opening, parts, number):
    """What to do about a task's message, by the script in the task's opening message."""
    data = opening[0].get("data")
    if isinstance(data, dict) and "script" in data:
        return data["script"][min(number, len(data["script"]) - 1)]
    return {"artifacts": [parts]}


def serve(app):
    """Note each request. Under /locked, ask for the token."""

    async def front(scope, receive, send):
        if scope["type"] == "http":
            authorization = Headers(scope=scope).get("authorization")
            note("request", path=scope["path"], authorization=authorization)
            if scope["path"].startswith("/locked"):
                if authorization != "Bearer open-sesame":
                    return await PlainTextResponse("Who is there?", 401)(scope, receive, send)
                scope["path"] = scope["path"].replace("/locked/mcp", "/mcp")
        return await app(scope, receive, send)

    uvicorn.run(front, host="127.0.0.1", port=PORT, log_level="warning")
