"""A2A 1.0 and 0.3: the order is a message, and the task that it starts is polled from its row."""

import json
from dataclasses import asdict, dataclass, field, replace
from datetime import timedelta
from functools import partial
from typing import Any

import httpx2
from a2a import types
from a2a.client import A2ACardResolver, Client, ClientConfig, ClientFactory
from a2a.types import TaskState
from a2a.utils.constants import AGENT_CARD_WELL_KNOWN_PATH, TransportProtocol
from django.utils.translation import gettext_noop
from google.protobuf.json_format import MessageToDict, ParseDict
from yarl import URL

from tavern.core.outbound.call_log import Trip
from tavern.core.outbound.calls import CallError
from tavern.core.outbound.conversation import Conversation
from tavern.core.phrases import phrase
from tavern.marketplace.actions.messages import buyers_answer
from tavern.marketplace.delivery import a2a_parts
from tavern.marketplace.delivery.outcomes import AtWork, Goods, Skill, Turn, Unusable
from tavern.marketplace.delivery.requests import order_request
from tavern.marketplace.delivery.talks import Said, converse
from tavern.marketplace.models import SellerCall

BINDINGS: list[str] = [TransportProtocol.JSONRPC, TransportProtocol.HTTP_JSON]
MAX_TASK_BYTES = 16_000
# An agent that restarts, or the proxy in front of it, has not failed its tasks.
PASSING_ERRORS = (CallError.UNREACHABLE, CallError.TIMED_OUT, CallError.DROPPED)
PASSING_STATUSES = (429, 502, 503, 504)

NO_INTERFACE = phrase(gettext_noop("the agent's card offers neither JSON-RPC nor HTTP+JSON"))
BAD_TASK = phrase(gettext_noop("the task's id is missing, too long or not text"))
NOTHING = phrase(gettext_noop("the agent answered with nothing to deliver"))
ENDINGS = {
    TaskState.TASK_STATE_FAILED: phrase(gettext_noop("the task failed: {words}")),
    TaskState.TASK_STATE_REJECTED: phrase(gettext_noop("the agent rejected the task: {words}")),
    TaskState.TASK_STATE_CANCELED: phrase(gettext_noop("the agent cancelled the task: {words}")),
    TaskState.TASK_STATE_AUTH_REQUIRED: phrase(gettext_noop("the task needs a sign-in: {words}")),
}
UNSAID_QUESTION = "需要更多信息。More input is needed."


@dataclass(frozen=True)
class Task:
    """What `SellerCall.task` holds."""

    card: dict[str, Any]  # its interfaces alone, so that a poll is one request
    id: str = ""
    context_id: str = ""
    looks: int = 0  # since the agent was last sent something
    # The time and message id of the last question, for a task may show it after it is answered.
    question_marks: list[str] = field(default_factory=list)

    def at_work(self, **news: Any) -> AtWork:
        """The first look is at once, for the many tasks that take no time."""
        seconds = 2 ** min(self.looks - 1, 20) if self.looks else 0
        return AtWork(asdict(self), timedelta(seconds=seconds), **news)


def take_turn(call: SellerCall) -> Turn:
    if call.task is None:
        request = order_request(call)
        try:
            message = a2a_parts.order_message(call.order)
        except Unusable as problem:
            return Turn(Conversation(request).trip, problem)
        return Turn(*converse(request, partial(_start, call.order.endpoint_url, message)))
    task, is_asking = Task(**call.task), call.question_seq is not None
    task = replace(task, looks=task.looks + 1)
    answer = buyers_answer(call.order, after_seq=call.question_seq) if call.question_seq else None
    reply = a2a_parts.reply_message(answer) if answer else None
    trip, outcome = converse(order_request(call), partial(_look, task, is_asking, reply))
    if isinstance(outcome, Unusable) and _may_pass(trip):
        return Turn(trip, task.at_work(awaits_buyer=is_asking, fault=str(outcome)))
    return Turn(trip, outcome)


def cancel_task(call: SellerCall) -> Trip:
    task = Task(**call.task or {})

    async def cancel(http: httpx2.AsyncClient) -> None:
        await _client(task, http).cancel_task(types.CancelTaskRequest(id=task.id))

    return converse(order_request(call), cancel)[0]


async def list_skills(url: str, http: httpx2.AsyncClient) -> list[Skill]:
    """A skill has no schemas: it takes a string or any other JSON."""
    card = await _read_card(url, http)
    return [Skill(each.name, each.name, each.description, {}) for each in card.skills]


async def _read_card(endpoint_url: str, http: httpx2.AsyncClient) -> types.AgentCard:
    url = URL(endpoint_url)
    if not (url.path.endswith(".json") or "/.well-known/" in url.path):
        url = url.with_path(url.path.rstrip("/") + AGENT_CARD_WELL_KNOWN_PATH, keep_query=True)
    card = await A2ACardResolver(http, str(url), agent_card_path="").get_agent_card()
    usable = [each for each in card.supported_interfaces if each.protocol_binding in BINDINGS]
    if not usable:
        raise Unusable(NO_INTERFACE)
    return types.AgentCard(supported_interfaces=usable[:4], skills=card.skills)


def _client(task: Task, http: httpx2.AsyncClient) -> Client:
    config = ClientConfig(
        streaming=False, polling=True, httpx_client=http, supported_protocol_bindings=BINDINGS
    )
    return ClientFactory(config).create(ParseDict(task.card, types.AgentCard()))


async def _start(url: str, message: types.Message, http: httpx2.AsyncClient) -> Goods | AtWork:
    card = await _read_card(url, http)
    card.ClearField("skills")
    return await _send(Task(MessageToDict(card)), message, http)


async def _look(
    task: Task, is_asking: bool, reply: types.Message | None, http: httpx2.AsyncClient
) -> Goods | AtWork:
    """Look before replying: a worker that crashed may have sent the reply already."""
    seen = await _client(task, http).get_task(types.GetTaskRequest(id=task.id, history_length=0))
    outcome = _read(task, seen, is_asking=is_asking)
    if reply and isinstance(outcome, AtWork) and outcome.awaits_buyer and not outcome.new_question:
        reply.task_id, reply.context_id = task.id, task.context_id
        return await _send(replace(task, looks=0), reply, http)
    return outcome


async def _send(task: Task, message: types.Message, http: httpx2.AsyncClient) -> Goods | AtWork:
    request = types.SendMessageRequest(message=message)
    (response,) = [each async for each in _client(task, http).send_message(request)]
    if response.HasField("message"):
        return _delivery(list(response.message.parts))
    task = replace(task, id=response.task.id, context_id=response.task.context_id)
    outcome = _read(task, response.task, is_asking=False)
    return outcome._replace(is_news=True) if isinstance(outcome, AtWork) else outcome


def _read(task: Task, seen: types.Task, *, is_asking: bool) -> Goods | AtWork:
    status = seen.status
    if status.state == TaskState.TASK_STATE_COMPLETED:
        parts = [part for artifact in seen.artifacts for part in artifact.parts]
        return _delivery(parts or list(status.message.parts))
    if status.state in ENDINGS:
        raise Said(ENDINGS[status.state], a2a_parts.words(status.message))
    news: dict[str, Any] = {}
    if status.state == TaskState.TASK_STATE_INPUT_REQUIRED:
        time = status.timestamp.ToJsonString() if status.HasField("timestamp") else ""
        marks = ["", time, status.message.message_id]
        news["awaits_buyer"] = is_asking
        if not set(marks) <= set(task.question_marks):
            task = replace(task, question_marks=marks)
            question = a2a_parts.words(status.message) or UNSAID_QUESTION
            news = {"awaits_buyer": True, "new_question": question, "is_news": True}
    stored = json.dumps(asdict(task))
    if not task.id or len(stored) > MAX_TASK_BYTES or "\\u0000" in stored:
        raise Unusable(BAD_TASK)
    return task.at_work(**news)


def _delivery(parts: list[types.Part]) -> Goods:
    if not (parts := [part for part in parts if part.WhichOneof("content")]):
        raise Unusable(NOTHING)
    return a2a_parts.as_goods(parts)


def _may_pass(trip: Trip) -> bool:
    if isinstance(trip.reply, CallError):
        return trip.reply in PASSING_ERRORS
    return trip.reply.status in PASSING_STATUSES
