"""The demo's accounts, and the example programs that stand behind some of them."""

import os
import secrets
import socket
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from django.conf import settings
from django.core.management import CommandError

import tavern
from tavern.accounts.models import Owner

EXAMPLES = Path(tavern.__file__).parents[1] / "examples"


@dataclass
class Program:
    """An example script, with the credentials that it runs under."""

    script: str
    environment: dict[str, str]
    arguments: list[str] = field(default_factory=list)

    def start(self) -> "subprocess.Popen[bytes]":
        environment = os.environ | self.environment | {"TAVERN_API_URL": settings.TAVERN_BASE_URL}
        with (settings.TAVERN_DATA_DIR / "examples.log").open("ab") as log:
            return subprocess.Popen(
                [sys.executable, EXAMPLES / self.script, *self.arguments],
                cwd=settings.TAVERN_DATA_DIR,
                env=environment,
                stdout=log,
                stderr=log,
            )


@dataclass
class Cast:
    """All that a later start needs. It is kept in the demo's data folder."""

    passwords: dict[str, str] = field(default_factory=dict)
    agent_key: str = ""
    programs: list[Program] = field(default_factory=list)
    owner_ids: list[str] = field(default_factory=list)

    def new_owner(self, role: str, now: datetime) -> Owner:
        email = f"{role}@demo.example"
        self.passwords[email] = f"Demo-{secrets.token_urlsafe(9)}-7"
        owner = Owner.objects.create_user(
            email, self.passwords[email], display_name=role, created_at=now
        )
        self.owner_ids.append(str(owner.id))
        return owner

    def new_staff(self) -> Owner:
        email = "staff@demo.example"
        self.passwords[email] = f"Demo-{secrets.token_urlsafe(9)}-7"
        return Owner.objects.create_superuser(email, self.passwords[email])


_ports_given: set[int] = set()


def free_port() -> int:
    """Never the same twice: the programs do not listen until the history is made."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = int(listener.getsockname()[1])
    if port in _ports_given:
        return free_port()
    _ports_given.add(port)
    return port


def wait_for_port(port: int, process: "subprocess.Popen[bytes]") -> None:
    while process.poll() is None:
        with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
            return
        time.sleep(0.05)
    raise CommandError(f"The program that was to listen on port {port} stopped.")
