"""Tells a database that is frozen or out of reach from one that is only slow.

A stopped server's kernel still acknowledges, so neither TCP nor `statement_timeout` would end the
wait, and a time limit would end slow work too. So whoever has waited long asks whether the server
answers anybody, on a new connection.
"""

import threading
import time
from collections.abc import Callable
from typing import Any, TypeVar

import psycopg
from django.db import connection
from psycopg.abc import PQGen
from psycopg.errors import ConnectionTimeout

ASK_AFTER_SECONDS = 2  # and an answer is trusted for as long
ANSWER_SECONDS = 5

T = TypeVar("T")


class Silent(psycopg.OperationalError):
    def __init__(self) -> None:
        super().__init__(f"the server has answered nothing for {ANSWER_SECONDS} seconds")


class Pulse:
    """One for the process. While `is_silent`, a thread of its own keeps asking."""

    def __init__(self) -> None:
        self.is_silent, self._trusted_until = False, 0.0
        self._asking = threading.Lock()

    def check(self) -> bool:
        """Return whether the server is there. Callers that come together share one question."""
        with self._asking:
            if not self.is_silent and time.monotonic() >= self._trusted_until:
                self.is_silent = not _answers()
                self._trusted_until = time.monotonic() + ASK_AFTER_SECONDS
                if self.is_silent:
                    threading.Thread(target=self._await_answer, daemon=True).start()
            return not self.is_silent

    def _await_answer(self) -> None:
        try:
            while not _answers():
                time.sleep(0.1)
        finally:  # if it cannot even ask, requests must be free to find out
            self.is_silent = False


pulse = Pulse()


class ImpatientConnection(psycopg.Connection[Any]):
    """It closes when it is given up on. A COMMIT may still take effect, as after any crash."""

    def wait(self, gen: PQGen[T], *args: Any, **kwargs: Any) -> T:
        try:
            return super().wait(_watched(gen, self.is_worth_waiting), *args, **kwargs)
        except Silent:
            self.close()
            raise

    def is_worth_waiting(self, seconds: float) -> bool:
        # Requests and tasks have threads. A command such as `migrate` must outlast any stall.
        is_command = threading.current_thread() is threading.main_thread()
        return is_command or seconds < ASK_AFTER_SECONDS or pulse.check()


class _Question(ImpatientConnection):
    def is_worth_waiting(self, seconds: float) -> bool:
        return seconds < ANSWER_SECONDS


def _answers() -> bool:
    """A refusal to connect is an answer. Being let in is not, since PgBouncer does that alone."""
    options = connection.get_connection_params()
    options["connect_timeout"] = ANSWER_SECONDS
    try:
        question = _Question.connect(**options, autocommit=True)
    except psycopg.Error as error:
        return not isinstance(error, ConnectionTimeout)
    try:
        with question:
            question.execute("SELECT 1")
    except psycopg.Error:
        return False
    return True


def _watched(exchange: PQGen[T], is_worth_waiting: Callable[[float], bool]) -> PQGen[T]:
    """psycopg resumes an exchange ten times a second, with nothing ready if nothing has come."""
    started = time.monotonic()
    try:
        awaited = next(exchange)
        while True:
            ready = yield awaited
            if not ready and not is_worth_waiting(time.monotonic() - started):
                raise Silent
            awaited = exchange.send(ready)
    except StopIteration as end:
        result: T = end.value
        return result
