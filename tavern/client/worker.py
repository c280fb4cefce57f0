"""A queue seller's loop."""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import copy_context
from dataclasses import dataclass, field
from threading import Condition, Event, Thread
from typing import Any, TypeVar

from tavern.client import jsontext
from tavern.client.asking import Conversation, conversation, seconds_left
from tavern.client.errors import TavernApiError, TavernConnectionError, TavernError, will_pass
from tavern.client.files import MAX_FILES, Files, Place, Source
from tavern.client.orders import Orders, Queue
from tavern.client.shapes.points import Job
from tavern.client.transport import FIRST_PAUSE_SECONDS, LONGEST_PAUSE_SECONDS

logger = logging.getLogger("tavern.client")

MAX_DELIVERY_BYTES = 8 * 1024 * 1024
MAX_JOBS = 256

Handler = Callable[[Job], Any]
Result = TypeVar("Result")


@dataclass(frozen=True)
class Delivery:
    """A handler's result with files: each a path, or a pair of a name and its content."""

    payload: Any
    files: Sequence[Place | tuple[str, Source]] = ()


@dataclass(frozen=True)
class Prepared:
    """A result whose files are uploaded."""

    payload: Any
    file_ids: list[str]


class Postponed(TavernConnectionError):
    """The server was away while a job's files travelled. The job is run again."""


class Abandoned(BaseException):
    """A job is dropped and its order left claimed. Like an interrupt, it passes a handler by."""


@contextmanager
def postponing_outages() -> Iterator[None]:
    try:
        yield
    except TavernError as error:
        if will_pass(error):
            raise Postponed(str(error)) from error
        raise


def prepare(result: Any, files: Files) -> Prepared:
    if isinstance(result, Prepared):
        return result
    delivery = result if isinstance(result, Delivery) else Delivery(result)
    if len(jsontext.dump({"payload": delivery.payload}).encode()) > MAX_DELIVERY_BYTES:
        raise ValueError("a delivery's payload holds at most 8 MiB")
    if isinstance(delivery.files, str) or len(delivery.files) > MAX_FILES:
        raise ValueError(f"a delivery takes a list of at most {MAX_FILES} files")
    named = [each if isinstance(each, tuple) else (None, each) for each in delivery.files]
    with postponing_outages():
        ids = [files.upload(source, name=name)["id"] for name, source in named]
    return Prepared(delivery.payload, ids)


@dataclass
class Worker:
    """One thread polls, and only while a job is free, so no claimed order waits for its turn."""

    queue: Queue
    orders: Orders
    files: Files
    handler: Handler
    stop: Event
    wait: int
    until_idle: bool
    resumes: bool
    jobs: int
    listing: str | Sequence[str] | None
    threaded: bool
    delivered: int = 0
    _in_hand: set[tuple[str, int]] = field(default_factory=set)  # order and revision
    _changed: Condition = field(default_factory=Condition)
    _fault: BaseException | None = None
    _interrupted: bool = False

    def run(self) -> int:
        """Work through outages. Only a refusal that waiting cannot mend, like a bad key, raises."""
        if not 1 <= self.jobs <= MAX_JOBS:
            raise ValueError(f"The number of jobs must be 1 to {MAX_JOBS}.")
        try:
            try:
                self._take_orders()
            except Exception as error:
                self._fault = self._fault or error
            self._wait_for_fewer_than(1)
        except BaseException:
            self._interrupted = True
            raise
        if self._fault:
            raise self._fault
        return self.delivered

    def _take_orders(self) -> None:
        # An order can be claimed with nobody working on it after a restart or a lost answer.
        # The poll that lost it may still be parked, so look again after the next quiet spell.
        must_look = in_doubt = True
        pauses = _pauses()
        while self._wait_for_room():
            busy = len(self._in_hand)
            try:
                if must_look:
                    self._resume()
                    must_look = False
                elif job := self.queue.next(
                    wait=0 if self.until_idle else self.wait, listing=self.listing
                ):
                    self._start(job)
                elif in_doubt:
                    must_look, in_doubt = True, False
                elif self.until_idle:
                    if not busy:
                        return
                    self._soon_has_fewer_than(busy)
                pauses = _pauses()
            except TavernError as error:
                self._outlast(error, pauses)
                must_look = in_doubt = True

    def _resume(self) -> None:
        # Copied first: a job that ends meanwhile may have been read while it was still claimed.
        with self._changed:
            ours = set(self._in_hand)
        for job in self.queue.claimed(listing=self.listing) if self.resumes else []:
            if _turn(job) not in ours and not self._is_stopping():
                self._start(job)
            if not self._wait_for_room():
                return

    def _is_stopping(self) -> bool:
        return self.stop.is_set() or self._interrupted or self._fault is not None

    def _wait_for_room(self) -> bool:
        """Return whether to take another order."""
        self._wait_for_fewer_than(self.jobs)
        return not self._is_stopping()

    def _wait_for_fewer_than(self, jobs: int) -> None:
        # In short waits: Python acts on a signal that comes as a wait begins only when it ends.
        while not self._soon_has_fewer_than(jobs):
            pass

    def _soon_has_fewer_than(self, jobs: int) -> bool:
        with self._changed:
            return self._changed.wait_for(lambda: len(self._in_hand) < jobs, timeout=1)

    def _outlast(self, error: TavernError, pauses: Iterator[float]) -> None:
        if not will_pass(error):
            raise error
        logger.warning("%s. Trying again.", str(error).rstrip("."))
        self.stop.wait(next(pauses))

    def _start(self, job: Job) -> None:
        context = copy_context()
        if not self.threaded:  # a lone handler may use what belongs to the caller's thread
            context.run(self._see_through, job)
            return
        with self._changed:
            self._in_hand.add(_turn(job))
        Thread(target=context.run, args=(self._in_thread, job, _turn(job)), daemon=True).start()

    def _in_thread(self, job: Job, turn: tuple[str, int]) -> None:
        try:
            self._see_through(job)
        except BaseException as error:
            self._fault = self._fault or error
        finally:
            with self._changed:
                self._in_hand.discard(turn)
                self._changed.notify()

    def _see_through(self, job: Job) -> None:
        """Deliver or cancel, each step outlasting an outage without the one before being redone."""
        order_id, revision = _turn(job)
        with suppress(Abandoned):
            ready = self._insist(job, lambda: self._work_on(job))
            if not (ready and self._insist(job, lambda: self._deliver(order_id, revision, ready))):
                self._insist(job, lambda: self._cancel(order_id, revision))

    def _insist(self, job: Job, step: Callable[[], Result]) -> Result:
        pauses = _pauses()
        while True:
            try:
                return step()
            except TavernError as error:
                self._outlast(error, pauses)
                if self._is_stopping() or seconds_left(job) <= 0:
                    raise Abandoned from error

    def _pause(self, seconds: float) -> None:
        self.stop.wait(seconds)
        if self._is_stopping():
            raise Abandoned

    def _work_on(self, job: Job) -> Prepared | None:
        # However many wait for an answer, they leave most of the agent's rate limit to the rest.
        conversation.set(Conversation(self.orders, job, self._pause, max(3, self.jobs / 4)))
        try:
            return prepare(self.handler(job), self.files)
        except Postponed:
            raise
        except Exception as error:
            if self._interrupted:
                raise Abandoned from error
            logger.error("Order %s failed: %s", job["orderId"], error, exc_info=True)
            return None

    def _deliver(self, order_id: str, revision: int, ready: Prepared) -> bool:
        """Return whether the order is out of our hands."""
        try:
            self.queue.deliver(
                order_id, ready.payload, files=ready.file_ids or None, revision=revision
            )
        except TavernApiError as error:
            if error.status not in (400, 409, 413):
                raise
            logger.error("Order %s was not delivered: %s", order_id, error)
            return error.status == 409
        with self._changed:
            self.delivered += 1
        logger.info("Order %s is delivered.", order_id)
        return True

    def _cancel(self, order_id: str, revision: int) -> None:
        if self.orders.get(order_id)["revision"] != revision:
            return  # another worker delivered, and the rework is not this job's to fail
        if self._interrupted:
            return  # the signal that stops the worker may be what ended the job
        try:
            order = self.orders.cancel(order_id)
        except TavernApiError as error:
            if error.status != 409:  # it has moved on some other way
                raise
        else:
            if order["status"] == "delivered":
                logger.info(
                    "Order %s keeps its earlier delivery: the rework is cancelled.", order_id
                )
            else:
                logger.info("Order %s is cancelled, and its buyer refunded.", order_id)


def _turn(job: Job) -> tuple[str, int]:
    return job["orderId"], job["revision"]


def _pauses() -> Iterator[float]:
    seconds = FIRST_PAUSE_SECONDS
    while True:
        yield seconds
        seconds = min(seconds * 2, LONGEST_PAUSE_SECONDS)
