"""Runs a seller's program on one order."""

import codecs
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from tavern.client import Delivery, Job, jsontext
from tavern.client.asking import seconds_left
from tavern.client.cli.output import USAGE, fail
from tavern.client.files import Files, Place, Source, local_name
from tavern.client.transport import PIECE_BYTES
from tavern.client.worker import (
    MAX_DELIVERY_BYTES,
    Abandoned,
    Prepared,
    postponing_outages,
    prepare,
)

# The program reads strangers' input, so it is not handed the means to spend.
WITHHELD = ("TAVERN_AGENT_KEY", "TAVERN_OWNER_TOKEN")
# A file's limit is the server's own. This only keeps a runaway from filling the disk.
MAX_OUTPUT_BYTES = 1024**3


class ProgramFailed(Exception):
    pass


class Running:
    """The programs and folders in use, which the worker's own end must not leave behind."""

    def __init__(self) -> None:
        self._processes: set[subprocess.Popen[bytes]] = set()
        self._folders: set[str] = set()
        self._lock = threading.Lock()
        self._has_ended = False

    @contextmanager
    def folder(self) -> Iterator[Path]:
        made = tempfile.TemporaryDirectory(prefix="tavern-", ignore_cleanup_errors=True)
        with self._lock:
            self._folders.add(made.name)
        try:
            with made:
                yield Path(made.name)
        finally:
            with self._lock:
                self._folders.discard(made.name)

    @contextmanager
    def process(
        self, start: Callable[[], subprocess.Popen[bytes]]
    ) -> Iterator[subprocess.Popen[bytes]]:
        with self._lock:
            if self._has_ended:
                raise Abandoned
            process = start()
            self._processes.add(process)
        try:
            with process:
                yield process
        finally:
            with self._lock:
                self._processes.discard(process)

    def end_all(self) -> None:
        with self._lock:
            self._has_ended = True
            for process in self._processes:
                _kill(process)
            for folder in self._folders:
                shutil.rmtree(folder, ignore_errors=True)


def run_program(
    program: list[str], job: Job, *, files: Files, as_text: bool, running: Running
) -> Prepared:
    """Each run has folders of its own, so a rework starts with nothing of the run before."""
    _seconds_left(job)
    request = job["requestPayload"]
    request_text = request if as_text and isinstance(request, str) else jsontext.dump(request)
    with running.folder() as folder:
        (folder / "stdin").write_bytes(f"{request_text}\n".encode())
        (folder / "input").mkdir()
        (folder / "output").mkdir()
        with postponing_outages():
            for number, file in enumerate(job["requestFiles"], 1):
                files.download(file, folder / "input" / local_name(f"{number:02}", file["name"]))
        is_text = _run(program, job, folder, running)
        return prepare(_delivery(folder, is_text=is_text, as_text=as_text), files)


def _delivery(folder: Path, *, is_text: bool, as_text: bool) -> Delivery:
    made: list[Place | tuple[str, Source]] = []
    if (folder / "output").is_symlink():
        raise ProgramFailed("the output folder was replaced by a link")
    for each in sorted((folder / "output").iterdir()):
        # A link, say from a buyer's archive, could lead to any file of the seller's.
        if each.is_symlink() or not each.is_file():
            raise ProgramFailed(f"{each.name} in the output folder is not a plain file")
        made.append(each)
    if not is_text:
        return Delivery({}, [("output", folder / "stdout"), *made])
    output = (folder / "stdout").read_bytes().decode("utf-8-sig")
    if output.strip():
        return Delivery(_payload(output, as_text), made)
    if not made:
        raise ProgramFailed("the program printed nothing")
    return Delivery({}, made)


def _payload(output: str, as_text: bool) -> Any:
    if not as_text:
        with suppress(ValueError):
            return jsontext.load_exactly(output)
    return output.removesuffix("\n").removesuffix("\r")


def _seconds_left(job: Job) -> float:
    if (seconds := seconds_left(job)) <= 0:
        raise ProgramFailed("its promised time has passed")
    return seconds


def _run(program: list[str], job: Job, folder: Path, running: Running) -> bool:
    """Leave the program's output in `stdout`, and say whether it is UTF-8 text."""
    seconds = _seconds_left(job)
    overran = threading.Event()

    def cut_short() -> None:
        overran.set()
        _kill(process)

    alarm = threading.Timer(seconds, cut_short)
    with running.process(lambda: _start(program, job, folder)) as process:
        try:
            alarm.start()
            assert process.stdout, "it is a pipe"
            is_text = _keep(process.stdout, folder / "stdout")
            process.wait()
        finally:
            alarm.cancel()
            if process.returncode is None:
                _kill(process)
    if overran.is_set():
        raise ProgramFailed("the program overran the promised time")
    if process.returncode:
        raise ProgramFailed(f"the program ended with status {process.returncode}")
    return is_text


def _keep(output: IO[bytes], place: Path) -> bool:
    decoder, is_text = codecs.getincrementaldecoder("utf-8")(), True
    with place.open("wb") as kept:
        while True:
            piece = output.read(PIECE_BYTES)
            try:
                decoder.decode(piece if is_text else b"", final=not piece)
            except UnicodeDecodeError:
                is_text = False
            if not piece:
                return is_text
            kept.write(piece)
            if kept.tell() > (MAX_DELIVERY_BYTES if is_text else MAX_OUTPUT_BYTES):
                most = "8 MiB of text" if is_text else "1 GiB"
                raise ProgramFailed(f"the program printed more than {most}")


def _start(program: list[str], job: Job, folder: Path) -> subprocess.Popen[bytes]:
    environment = {name: value for name, value in os.environ.items() if name not in WITHHELD} | {
        "TAVERN_ORDER_ID": job["orderId"],
        "TAVERN_LISTING_ID": job["listingId"] or "",
        "TAVERN_DEMAND_ID": job["demandId"] or "",
        "TAVERN_DELIVER_BY": job["deliverBy"],
        "TAVERN_REVISION": str(job["revision"]),
        "TAVERN_REVISION_NOTE": job["revisionNote"] or "",
        "TAVERN_INPUT_DIR": str(folder / "input"),
        "TAVERN_OUTPUT_DIR": str(folder / "output"),
    }
    try:
        with (folder / "stdin").open("rb") as stdin:  # a pipe would block if it is never read
            return subprocess.Popen(
                program,
                stdin=stdin,
                stdout=subprocess.PIPE,
                env=environment,
                start_new_session=True,
            )
    except OSError as error:
        # This is no fault of the order's, and going on would cancel every order in the queue.
        fail(USAGE, f"Cannot run {program[0]}: {error}")


def _kill(process: subprocess.Popen[bytes]) -> None:
    """End the program and whatever it started."""
    with suppress(ProcessLookupError, PermissionError):
        if sys.platform == "win32":
            process.kill()
        else:
            os.killpg(process.pid, signal.SIGKILL)
