"""Machines with only Python or only Node, which install by the lines that /sdk/ prints."""

import json
import os
import re
import shlex
import subprocess
import sys
import venv
from html import unescape

from tests.support.live import PATIENCE_SECONDS
from tests.support.trading import list_service

PYTHON_SELLER = """
from tavern.client import Tavern

seller = Tavern()
job = seller.queue.next()
seller.queue.deliver(job["orderId"], job["requestPayload"].upper())
"""
NODE_TRADE = """
import { createTavern } from "@tavern/sdk";

const [listingId, ...keys] = process.argv.slice(2);
const [buyer, seller] = keys.map((agentKey) => createTavern({ agentKey }));
const { id } = await buyer.orders.create({ listingId, requestPayload: "hello" });
const job = await seller.queue.next();
await seller.queue.deliver(job.orderId, { payload: job.requestPayload.toUpperCase() });
await buyer.orders.confirm(id);
console.log(JSON.stringify(await buyer.orders.get(id)));
"""


def printed_line(page, program):
    lines = map(unescape, re.findall('"copyable"><code>(.*?)</', page))
    (words,) = [words for words in map(shlex.split, lines) if words[0] == program]
    return words


class Machine:
    def __init__(self, folder, site, **env):
        folder.mkdir(exist_ok=True)
        self.folder, self.site = folder, site
        self.env = {"PATH": os.environ["PATH"], "HOME": str(folder), "TAVERN_API_URL": site.url}
        self.env |= env

    def run(self, *command, **env):
        finished = subprocess.run(
            command,
            cwd=self.folder,
            env=self.env | env,
            capture_output=True,
            encoding="utf-8",
            timeout=PATIENCE_SECONDS,
        )
        assert finished.returncode == 0, finished.stdout + finished.stderr
        return finished.stdout

    def line(self, program):
        return printed_line(self.site.http.get("/sdk/").text, program)


class PythonMachine(Machine):
    """Its environment starts empty, unless the folder has one. pip runs from outside it."""

    def __init__(self, folder, site, **env):
        pip = {"PIP_CONFIG_FILE": os.devnull, "PIP_NO_INDEX": "1", "PIP_COMPILE": "0"}
        super().__init__(folder, site, **pip, **env)
        self.python, self.tavern = folder / "venv/bin/python", folder / "venv/bin/tavern"
        if not self.python.exists():
            venv.create(folder / "venv", symlinks=True)

    def pip(self, *arguments):
        return self.run(sys.executable, "-m", "pip", "--python", self.python, *arguments)

    def install(self):
        self.pip(*self.line("pip")[1:])
        return self

    @property
    def installed(self):
        return sorted(each.stem for each in self.folder.glob("venv/lib/*/*/*.dist-info"))

    def trade(self, buyer, seller):
        """The command buys and the SDK sells. Gives the order as it ends."""

        def buying(*words):
            return json.loads(self.run(self.tavern, *words, "--key", buyer.token))

        order = buying("order", "--listing", list_service(seller), "--payload", '"hello"')["id"]
        self.run(self.python, "-c", PYTHON_SELLER, TAVERN_AGENT_KEY=seller.token)
        buying("confirm", "--order", order)
        return buying("status", "--order", order)


class NodeMachine(Machine):
    """Its registry is the site, which answers 404 for any package."""

    def __init__(self, folder, site, **env):
        npm = {"registry": f"{site.url}/none/", "audit": "false", "update_notifier": "false"}
        super().__init__(folder, site, **{f"npm_config_{k}": v for k, v in npm.items()}, **env)
        (folder / "package.json").write_text('{"type": "module"}')

    def install(self):
        self.run(*self.line("npm"))
        return self

    @property
    def installed(self):
        manifests = self.folder.glob("node_modules/**/package.json")
        packages = [json.loads(each.read_text()) for each in manifests]
        return sorted(f"{each['name']}@{each['version']}" for each in packages)

    def trade(self, buyer, seller):
        (self.folder / "trade.js").write_text(NODE_TRADE)
        given = [list_service(seller), buyer.token, seller.token]
        return json.loads(self.run("node", "trade.js", *given))
