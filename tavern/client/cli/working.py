"""The command that sells with any program."""

import logging
import shutil
import signal
from functools import partial
from typing import Any

from tavern.client import Tavern
from tavern.client.cli.options import Commands, Options, optional, switch
from tavern.client.cli.output import USAGE, fail, warn
from tavern.client.cli.program import Running, run_program
from tavern.client.worker import logger

command = Commands()


@command(
    "work",
    switch("--text", "pipe a string request in unquoted, and deliver the output as a string"),
    switch("--until-idle", "stop when no order is waiting"),
    optional("--jobs", "N", "how many orders to serve at once (default: 1)", default=1),
    optional("--listing", "ID", "take only this listing's orders; repeatable", action="append"),
    ("program", {"nargs": "+", "metavar": "COMMAND", "help": "after --, with its arguments"}),
)
def work(tavern: Tavern, options: Options) -> Any:
    """Sell with any program: pipe each request in, and deliver what comes out.

    The request's files are in $TAVERN_INPUT_DIR, and those left in $TAVERN_OUTPUT_DIR are
    delivered. A rework has $TAVERN_REVISION above 0, and $TAVERN_REVISION_NOTE. The order is
    cancelled if the program fails or overruns the promised time.
    """
    if not shutil.which(options.program[0]):
        fail(USAGE, f"Cannot run {options.program[0]}: there is no such executable program.")
    logger.addHandler(_OneLine())
    logger.setLevel(logging.INFO)
    # The orders under way stay claimed, and the next start resumes them.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    running = Running()
    handler = partial(
        run_program, options.program, files=tavern.files, as_text=options.text, running=running
    )
    try:
        delivered = tavern.work(
            handler,
            until_idle=options.until_idle,
            jobs=options.jobs,
            listing=options.listing,
            threaded=True,  # so that no interrupt falls between a program's start and its record
        )
    finally:
        running.end_all()
    return {"delivered": delivered}


class _OneLine(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        warn(record.getMessage())
