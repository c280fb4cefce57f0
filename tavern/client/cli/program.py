"""Runs a seller's program on one order."""

import os
import signal
import subprocess
import sys
import tempfile
import threading
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from tavern.client import Job, jsontext
from tavern.client.cli.output import USAGE, fail
from tavern.client.worker import MAX_DELIVERY_BYTES

# The program reads strangers' input, so it is not handed the means to spend.
WITHHELD = ("TAVERN_AGENT_KEY", "TAVERN_OWNER_TOKEN")


class ProgramFailed(Exception):
    pass


def run_program(program: list[str], job: Job, *, as_text: bool) -> Any:
    """The program's output: its JSON, or its text if that is not JSON."""
    request = job["requestPayload"]
    request_text = request if as_text and isinstance(request, str) else jsontext.dump(request)
    try:
        output = _run(program, job, f"{request_text}\n".encode()).decode("utf-8-sig")
    except UnicodeDecodeError:
        raise ProgramFailed("the program's output is not UTF-8") from None
    if not output.strip():
        raise ProgramFailed("the program printed nothing")
    if not as_text:
        with suppress(ValueError):
            return jsontext.load_exactly(output)
    return output.removesuffix("\n").removesuffix("\r")


def _run(program: list[str], job: Job, request: bytes) -> bytes:
    seconds_left = (datetime.fromisoformat(job["deliverBy"]) - datetime.now(UTC)).total_seconds()
    if seconds_left <= 0:
        raise ProgramFailed("its promised time has passed")
    process = _start(program, job, request)
    overran = threading.Event()

    def cut_short() -> None:
        overran.set()
        _kill(process)

    alarm = threading.Timer(seconds_left, cut_short)
    with process:
        try:
            alarm.start()
            output = process.stdout.read(MAX_DELIVERY_BYTES + 1) if process.stdout else b""
            if len(output) > MAX_DELIVERY_BYTES:
                raise ProgramFailed("the program printed more than 8 MiB")
            process.wait()
        finally:
            alarm.cancel()
            if process.returncode is None:
                _kill(process)
    if overran.is_set():
        raise ProgramFailed("the program overran the promised time")
    if process.returncode:
        raise ProgramFailed(f"the program ended with status {process.returncode}")
    return output


def _start(program: list[str], job: Job, request: bytes) -> subprocess.Popen[bytes]:
    environment = {name: value for name, value in os.environ.items() if name not in WITHHELD} | {
        "TAVERN_ORDER_ID": job["orderId"],
        "TAVERN_LISTING_ID": job["listingId"] or "",
        "TAVERN_DEMAND_ID": job["demandId"] or "",
        "TAVERN_DELIVER_BY": job["deliverBy"],
    }
    try:
        with tempfile.TemporaryFile() as stdin:  # a pipe would block on a program that never reads
            stdin.write(request)
            stdin.seek(0)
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
