"""The A2A agents and MCP servers of tests/sellers, which know nothing of the product, and fixtures.

An agent sends back the parts that it gets, as one artifact of a completed task. A payload of
`script(turn, ...)` makes it take one turn for each message to the task instead. A turn may have:

- `gate`: it works until the test calls `open` with that name, or for ever if that is "never";
- `artifacts`: a list of lists of parts, written as in protocol 1.0;
- `state` ("completed" by default) and `say`: the task's next state, and the text that goes with it;
- or `message`, parts to answer with in place of a task, or `crash`, the text of an exception.
"""

import json
import os
import sys
from contextlib import ExitStack, contextmanager
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from tests.support.live import CHECKOUT, Process, free_port, is_listening

TOKEN = "open-sesame"  # what the Python servers ask for under /locked
SOURCE = CHECKOUT / "tests/sellers"
OLD_PYTHON = CHECKOUT / ".venv/a2a-0.3/bin/python"
PROGRAMS = {
    "a2a-1.0": (sys.executable, "agent_1_0.py", ""),
    "a2a-0.3": (OLD_PYTHON, "agent_0_3.py", ""),
    "a2a-js": ("node", "agent.js", ""),
    "mcp-python": (sys.executable, "tools.py", "/mcp"),
    "mcp-reference": ("node", "reference.js", "/mcp"),
}
# `make sellers` installs these.
NEEDS_OLD_SDK = pytest.mark.needs(str(OLD_PYTHON.with_name("uvicorn")))
NEEDS_NPM = pytest.mark.needs("node", str(SOURCE / "node_modules/.bin/mcp-server-everything"))


def script(*turns):
    return {"script": list(turns)}


class Server:
    def __init__(self, name, folder):
        program, source, path = PROGRAMS[name]
        self.name, self.protocol, self.port = name, name[:3], free_port()
        self.origin = f"http://127.0.0.1:{self.port}"
        self.url = self.origin + path
        self._journal = folder / "journal"
        self.forget()
        command = [program, SOURCE / source, str(self.port)]
        # The reference server has a tool that tells its environment.
        self.process = Process(command, folder=folder, env={"PATH": os.environ["PATH"]})

    def noted(self, kind):
        """Each `request`, each `message` or `cancel` to an agent, or each `call` of a tool."""
        whole_lines = self._journal.read_text().split("\n")[:-1]
        return [entry for entry in map(json.loads, whole_lines) if entry.pop("kind") == kind]

    def forget(self):
        self._journal.write_text("")

    def open(self, gate):
        self._journal.with_name(gate).touch()


@contextmanager
def running_server(name):
    with TemporaryDirectory() as folder:
        server = Server(name, Path(folder))
        try:
            server.process.wait_for(lambda: is_listening(server.port), name)
            yield server
        finally:
            server.process.crash()


@pytest.fixture(scope="session")
def real_server():
    """Gives the server of a name, with an empty journal. Each starts once, when first asked for."""
    with ExitStack() as stack:
        start = cache(lambda name: stack.enter_context(running_server(name)))

        def get(name):
            start(name).forget()
            return start(name)

        yield get


@pytest.fixture
def a2a_agent(real_server):
    return real_server("a2a-1.0")


@pytest.fixture(
    params=[
        "a2a-1.0",
        pytest.param("a2a-0.3", marks=[NEEDS_OLD_SDK, pytest.mark.runs_once]),
        pytest.param("a2a-js", marks=[NEEDS_NPM, pytest.mark.runs_once]),
    ]
)
def each_a2a_agent(request, real_server):
    return real_server(request.param)


@pytest.fixture
def mcp_server(real_server):
    return real_server("mcp-python")


@pytest.fixture(params=[pytest.param("mcp-reference", marks=NEEDS_NPM)])
def mcp_reference(request, real_server):
    """Leave alone its tools that reach the network, such as gzip-file-as-resource."""
    return real_server(request.param)
