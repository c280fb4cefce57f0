"""One installation with services of its own, and the means to stop and start each part."""

import os
import pwd
import secrets
import shutil
import signal
import subprocess
from contextlib import ExitStack, contextmanager, suppress
from email import message_from_bytes, policy
from pathlib import Path

import psutil
from aiosmtpd.controller import Controller

from tests.support.api import PASSWORD
from tests.support.databases import sqlite_template
from tests.support.fake_payments import FAKES
from tests.support.live import CHECKOUT, Site, free_port
from tests.support.sellers import running_server

PRODUCT = ("ledger", "locale", "relay_billing", "static", "tavern", "templates")
STAFF_EMAIL = "staff@example.org"
WINDOW_SECONDS = 20
CALL_SECONDS = 3
SETTINGS = {
    "TAVERN_RATE_LIMITS": 1,  # so that every request asks Redis
    "TAVERN_SWEEP_INTERVAL": 3,
    "TAVERN_CONFIRM_WINDOW": 10,
    "TAVERN_STUCK_WINDOW": WINDOW_SECONDS,
    "TAVERN_OFFER_TTL": WINDOW_SECONDS / 2,
    "TAVERN_RELAY_TIMEOUT": CALL_SECONDS,
    "RELAY_ANSWER_TIMEOUT": CALL_SECONDS,
    "RELAY_CONFIRM_WINDOW": WINDOW_SECONDS,
    "RELAY_POLL_INTERVAL": 2,
    # On a slow machine the faults expire enough orders to have a shop rightly suspended.
    "RELAY_QUALITY_INTERVAL": 86_400,
    "RELAY_SELECT_GRACE": 10,
    "RELAY_OPEN_ORDERS_PER_USER": 100_000,
}


class Postgres:
    """A new cluster, as durable as PostgreSQL is by default."""

    def __init__(self, folder):
        self.folder, port, password = folder, free_port(), secrets.token_hex()
        self.url = f"postgres://postgres:{password}@127.0.0.1:{port}/postgres"
        self._user = "nobody" if os.geteuid() == 0 else None  # it refuses to run as root
        folder.mkdir(mode=0o700)
        (folder / "password").write_text(password)
        if self._user:
            folder.parent.chmod(0o711)
            os.chown(folder, pwd.getpwnam(self._user).pw_uid, -1)
        options = "--username postgres --auth scram-sha-256 --pwfile password"
        self._run("initdb", *options.split(), "--encoding", "UTF8", "--no-locale", "--no-sync")
        with (folder / "data" / "postgresql.conf").open("a") as conf:
            conf.write(f"listen_addresses='127.0.0.1'\nport={port}\nunix_socket_directories=''\n")

    def start(self):
        self._run("pg_ctl", "start", "--log", "log", "--wait")

    def crash(self):
        """Every process quits with no checkpoint, so the next start recovers from the log."""
        if (self.folder / "data" / "postmaster.pid").exists():
            self._run("pg_ctl", "stop", "--mode", "immediate")

    @contextmanager
    def frozen(self):
        """The postmaster stops first, so that it starts nothing more."""
        postmaster = psutil.Process(
            int((self.folder / "data/postmaster.pid").read_text().split()[0])
        )
        postmaster.suspend()
        children = postmaster.children()
        try:
            _signal_each(children, signal.SIGSTOP)
            yield
        finally:
            _signal_each([*children, postmaster], signal.SIGCONT)

    def _run(self, program, *arguments):
        debian = sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{program}"))  # off the PATH
        command = [debian[-1] if debian else program, *arguments, "--pgdata", "data"]
        subprocess.run(
            command, cwd=self.folder, user=self._user, check=True, stdout=subprocess.DEVNULL
        )


def _signal_each(processes, number):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.send_signal(number)


class MailServer:
    def __init__(self):
        self.port, self.bodies, self._controller = free_port(), [], None

    def start(self):
        self._controller = Controller(self, "127.0.0.1", self.port, server_hostname="localhost")
        self._controller.start()

    def stop(self):
        if self._controller:
            self._controller.stop()
            self._controller = None

    async def handle_DATA(self, _server, _session, envelope):
        message = message_from_bytes(envelope.content, policy=policy.SMTP)
        self.bodies.append(message.get_body().get_content())
        return "250 OK"


class Rig(Site):
    """It runs a copy of the product, which can be broken on purpose or edited meanwhile."""

    def __init__(self, folder, *, embedded):
        super().__init__(folder, production=not embedded, **SETTINGS)
        self.code, self.mail = folder / "code", MailServer()
        self.postgres, self.workers, self._others = None, [], ExitStack()
        for name in PRODUCT:
            shutil.copytree(CHECKOUT / name, self.code / name)
        self.configure(PYTHONPATH=self.code, EMAIL_URL=f"smtp://127.0.0.1:{self.mail.port}")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.http.close()
        self.crash()
        self.mail.stop()
        self._others.close()
        for service in filter(None, (self.redis, self.postgres)):
            service.crash()

    def start_services(self):
        self.mail.start()
        self.a2a_agent = self._others.enter_context(running_server("a2a-1.0"))
        self.providers = [self._others.enter_context(fake(self.folder)) for fake in FAKES.values()]
        for provider in self.providers:
            self.configure(**provider.environment)
        if self.production:
            self.postgres, self._redis_port = Postgres(self.folder / "postgres"), free_port()
            self.postgres.start()
            self.start_redis()
            redis_url = f"redis://127.0.0.1:{self._redis_port}"
            self.configure(DATABASE_URL=self.postgres.url, REDIS_URL=redis_url)
        else:
            (self.folder / "data").mkdir()
            shutil.copy(sqlite_template(), self.folder / "data/tavern.sqlite3")
        self.configure(DJANGO_SUPERUSER_PASSWORD=PASSWORD)
        made = self.manage("createsuperuser", "--noinput", "--email", STAFF_EMAIL)  # it migrates
        assert made.returncode == 0, made.stderr

    def start(self):
        """In production: two web processes, and two workers with a beat each."""
        self.workers = [self.spawn("tavern-server", "worker") for _ in range(2 * self.production)]
        self.start_web(workers=2 if self.production else 1)
        self._await_workers()

    def restart_worker(self, number):
        self.workers[number].crash()
        self.workers[number] = self.spawn("tavern-server", "worker")
        self._await_workers()

    def _await_workers(self):
        """One that met the next fault while it started would rightly exit."""
        for worker in self.workers:
            worker.wait_for(lambda w=worker: "The worker is starting" in w.output, "a worker")
