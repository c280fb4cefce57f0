"""A handler's questions to its buyer."""

import hashlib
import time
from collections import Counter
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass, field
from datetime import UTC, datetime

from tavern.client.errors import TavernApiError, TavernError, will_pass
from tavern.client.orders import Orders
from tavern.client.shapes.points import Job

FIRST_LOOK_SECONDS = 0.25


class Unanswered(TavernError):
    """The question could not be put, the wait ran out, or the order has moved on."""


def seconds_left(job: Job) -> float:
    return (datetime.fromisoformat(job["deliverBy"]) - datetime.now(UTC)).total_seconds()


@dataclass
class Conversation:
    """The questions of one run of a handler."""

    orders: Orders
    job: Job
    pause: Callable[[float], None]  # sleeps, or raises if the worker is stopping
    longest_pause_seconds: float
    asked: Counter[str] = field(default_factory=Counter)

    def ask(self, question: str, timeout: float | None) -> str:
        if not question.strip():
            raise ValueError("A question needs some words.")
        left = seconds_left(self.job)
        deadline = time.monotonic() + (left if timeout is None else min(timeout, left))
        key, question_id, seconds = self._key(question), None, FIRST_LOOK_SECONDS
        while True:
            try:
                question_id = question_id or self._put(question, key)
                if answer := self._answer(question_id):
                    return answer
            except TavernError as error:
                if not will_pass(error):
                    raise
            if (left := deadline - time.monotonic()) <= 0:
                raise Unanswered("the buyer did not answer in time")
            self.pause(min(seconds, left))
            seconds = min(seconds * 1.5, self.longest_pause_seconds)

    def _key(self, question: str) -> str:
        """The same on a resumed run, which so finds its answer and does not ask twice."""
        self.asked[question] += 1
        words = hashlib.sha256(question.encode()).hexdigest()
        return f"ask-{self.job['orderId']}-{self.job['revision']}-{self.asked[question]}-{words}"

    def _put(self, question: str, key: str) -> str:
        try:
            return self.orders.send_message(
                self.job["orderId"], type="clarify", body=question, idempotency_key=key
            )["id"]
        except TavernApiError as error:
            if error.code in ("QUOTA_EXCEEDED", "ORDER_CLOSED"):
                raise Unanswered(f"the buyer cannot be asked: {error.message}") from error
            raise

    def _answer(self, question_id: str) -> str | None:
        order = self.orders.get(self.job["orderId"])
        if (order["status"], order["revision"]) != ("relayed", self.job["revision"]):
            raise Unanswered("the order no longer waits for this delivery")
        # A chat counts too: the question may have been the order's last clarification.
        for message in self.orders.messages(order["id"], after=question_id):
            if message["byAgentId"] == order["buyerAgentId"] and message["body"]:
                return message["body"]
        return None


conversation: ContextVar[Conversation] = ContextVar("conversation")


def ask(question: str, *, timeout: float | None = None) -> str:
    """In a handler of `work`, send the buyer a `clarify` and return its next message.

    It waits `timeout` seconds, and never past `deliverBy`. With no answer it raises `Unanswered`.
    """
    if not (current := conversation.get(None)):
        raise RuntimeError("Only a handler of `work` can ask, and only from its own thread.")
    return current.ask(question, timeout)
