"""Real server processes on loopback.

A site is embedded unless TEST_DATABASE_URL is set. Then it gets a database of its own there, a
Redis of its own, two web processes and a worker.
"""

import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from uuid import uuid4

import httpx
import psutil

from tests.support.api import Market
from tests.support.databases import (
    POSTGRES_URL,
    ask_postgres,
    environment_without_settings,
    postgres_template,
    postgres_url,
    sqlite_template,
)

PRODUCTION = bool(POSTGRES_URL)
CHECKOUT = Path(__file__).resolve().parents[2]
PROGRAMS = Path(sys.executable).parent
PATIENCE_SECONDS = 180  # only a failing test waits this long


def wait_until(look, what="the condition"):
    """Return the first true value of `look()`."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while True:
        started = time.monotonic()
        if found := look():
            return found
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        # A slow look is a request to a busy server, and takes its time from the awaited work.
        time.sleep(min(max(0.05, 10 * (time.monotonic() - started)), 1))


def order_when(trade, *statuses):
    """The order, once it has one of the statuses."""
    return wait_until(
        lambda: (order := trade.order)["status"] in statuses and order, " or ".join(statuses)
    )


def free_port():
    """It is left in TIME_WAIT, so that for a minute only a program that names it can have it."""
    with (
        socket.create_server(("127.0.0.1", 0)) as listener,
        socket.create_connection(listener.getsockname()),
    ):
        listener.accept()[0].close()
        return listener.getsockname()[1]


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class Process(subprocess.Popen):
    """A program and whatever it starts, with its output in a file."""

    def __init__(self, command, *, folder, env):
        self.log = folder / f"{Path(command[0]).name}-{uuid4().hex[:6]}.log"
        with self.log.open("w") as log:
            super().__init__(
                command, cwd=folder, env=env, stdin=subprocess.DEVNULL, stdout=log, stderr=log
            )

    @property
    def output(self):
        return self.log.read_text()

    @property
    def family(self):
        parent = psutil.Process(self.pid)
        return [parent, *parent.children(recursive=True)]

    def wait_for(self, look, what):
        def look_while_alive():
            assert self.poll() is None, self.output
            return look()

        return wait_until(look_while_alive, what)

    def crash(self):
        for member in self.family if self.poll() is None else []:
            with suppress(psutil.NoSuchProcess):
                member.kill()
        self.wait()


class Site:
    """One installation. Keyword arguments are settings; `configure` changes later processes'.

    It has a migrated database and a cheap password hash. One that is `as_shipped` has neither,
    and starts from nothing as a user's does.
    """

    def __init__(
        self,
        folder,
        *,
        production=PRODUCTION,
        programs=PROGRAMS,
        as_shipped=False,
        web_processes=2,
        **settings,
    ):
        self.folder, self.production, self.programs = folder, production, programs
        self.as_shipped, self.web_processes = as_shipped, web_processes
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.web = self.worker = self.redis = self._closed_port = None
        self._processes = []
        self._database = f"live_{uuid4().hex}"
        self.env = environment_without_settings()
        if not as_shipped:
            self.configure(DJANGO_SETTINGS_MODULE="tests.support.site_settings")
        self.configure(
            TAVERN_DATA_DIR=folder / "data",
            TAVERN_BASE_URL=self.url,
            TAVERN_ALLOW_PRIVATE_ENDPOINTS=1,
            TAVERN_RATE_LIMITS=0,
            TAVERN_SWEEP_INTERVAL=2,
        )
        self.configure(**settings)
        self.http = httpx.Client(
            base_url=self.url,
            timeout=PATIENCE_SECONDS,
            trust_env=False,
            limits=httpx.Limits(max_keepalive_connections=0),  # so requests reach every process
        )
        self.market = Market(self.http)

    def __enter__(self):
        if self.production:
            template = "DEFAULT" if self.as_shipped else postgres_template()
            ask_postgres(f"CREATE DATABASE {self._database} TEMPLATE {template}")
            self._redis_port = free_port()
            self.configure(
                DATABASE_URL=postgres_url(self._database),
                REDIS_URL=f"redis://127.0.0.1:{self._redis_port}",
            )
            self.start_redis()
        elif not self.as_shipped:
            (self.folder / "data").mkdir()
            shutil.copy(sqlite_template(), self.folder / "data/tavern.sqlite3")
        return self

    def __exit__(self, *_):
        self.http.close()
        self.crash()
        if self._closed_port:
            self._closed_port.close()
        if self.production:
            self.redis.crash()
            ask_postgres(f"DROP DATABASE {self._database} WITH (FORCE)")
        for process in self._processes:
            print(f"$ {' '.join(map(str, process.args))}\n{process.output}")  # shown on a failure

    def configure(self, **settings):
        self.env |= {name: str(value) for name, value in settings.items()}

    def start(self):
        if self.production:
            self.worker = self.spawn("tavern-server", "worker")
        self.start_web(workers=self.web_processes if self.production else 1)
        if not self.production:
            self.worker = self.web

    def start_web(self, workers=1):
        self.web = self.spawn("tavern-server", "serve", "--port", self.port, "--workers", workers)
        self.web.wait_for(self._is_healthy, "the server")

    def start_web_alone(self):
        """Serve, and leave all background work undone until `start_worker`."""
        if self.production:
            self.start_web()
            return
        # A server that has a Redis leaves the work to a worker, even if that Redis is down.
        if not self._closed_port:
            self._closed_port = socket.socket()  # bound, so that nothing else can listen there
            self._closed_port.bind(("127.0.0.1", 0))
        self.configure(REDIS_URL=f"redis://127.0.0.1:{self._closed_port.getsockname()[1]}")
        self.start_web()
        del self.env["REDIS_URL"]

    def start_worker(self):
        """An embedded site's worker is in its server, which is therefore started anew."""
        if self.production:
            self.worker = self.spawn("tavern-server", "worker")
        else:
            self.crash()
            self.start()

    def stop_worker(self):
        """SIGKILL the worker, and go on serving."""
        self.worker.crash()
        if not self.production:
            self.start_web_alone()

    def start_redis(self):
        command = ["redis-server", "--bind", "127.0.0.1", "--port", str(self._redis_port)]
        self.redis = Process([*command, "--save", ""], folder=self.folder, env=self.env)
        self.redis.wait_for(lambda: is_listening(self._redis_port), "Redis")

    def spawn(self, program, *arguments):
        command = [self.programs / program, *map(str, arguments)]
        self._processes.append(Process(command, folder=self.folder, env=self.env))
        return self._processes[-1]

    def manage(self, *arguments):
        """Run a `tavern-server` command to its end."""
        return subprocess.run(
            [self.programs / "tavern-server", *map(str, arguments)],
            cwd=self.folder,
            env=self.env,
            capture_output=True,
            text=True,
            timeout=PATIENCE_SECONDS,
        )

    def crash(self):
        """SIGKILL every process of the product."""
        for process in self._processes:
            process.crash()
        wait_until(lambda: not is_listening(self.port), "the port to close")

    def assert_books_balance(self):
        audit = self.manage("audit")
        assert audit.returncode == 0, audit.stdout + audit.stderr

    def count_database_connections(self):
        if self.production:
            query = "SELECT count(*) FROM pg_stat_activity WHERE datname = %s"
            return ask_postgres(query, self._database)
        return sum(file.path.endswith(".sqlite3") for file in self.web.family[0].open_files())

    @contextmanager
    def database_away(self):
        """PostgreSQL drops this site's connections and takes no new ones."""
        ask_postgres(f"ALTER DATABASE {self._database} ALLOW_CONNECTIONS false")
        drop = "SELECT count(pg_terminate_backend(pid)) FROM pg_stat_activity WHERE datname = %s"
        ask_postgres(drop, self._database)
        try:
            yield
        finally:
            ask_postgres(f"ALTER DATABASE {self._database} ALLOW_CONNECTIONS true")

    def _is_healthy(self):
        with suppress(httpx.TransportError):
            return self.http.get("/healthz").status_code == 200


@contextmanager
def running_site(folder, **options):
    """A started site, whose books must balance at the end."""
    with Site(folder, **options) as site:
        site.start()
        yield site
        site.assert_books_balance()
