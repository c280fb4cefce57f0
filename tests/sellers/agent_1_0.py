"""An agent on a2a-sdk 1.x: JSON-RPC at the root and under /locked, and HTTP+JSON under /rest."""

from a2a.helpers import new_message, new_task_from_user_message
from a2a.server.agent_execution import AgentExecutor
from a2a.server.request_handlers import DefaultRequestHandler
from a2a.server.routes import create_agent_card_routes, create_jsonrpc_routes, create_rest_routes
from a2a.server.tasks import InMemoryTaskStore, TaskUpdater
from a2a.types import AgentCard, Part, TaskState
from google.protobuf.json_format import MessageToDict, ParseDict
from serving import SKILLS, URL, gate, note, serve, turn_for
from starlette.applications import Starlette


def built(parts):
    return [ParseDict(part, Part()) for part in parts]


class Actor(AgentExecutor):
    def __init__(self):
        self.heard = {}

    async def execute(self, context, event_queue):
        parts = [MessageToDict(part) for part in context.message.parts]
        note("message", task=context.task_id, context=context.context_id, parts=parts)
        heard = self.heard.setdefault(context.task_id, [])
        heard.append(parts)
        turn = turn_for(heard[0], parts, len(heard) - 1)
        if "crash" in turn:
            raise RuntimeError(turn["crash"])
        if "message" in turn:
            await event_queue.enqueue_event(new_message(built(turn["message"])))
            return
        if not context.current_task:
            await event_queue.enqueue_event(new_task_from_user_message(context.message))
        task = TaskUpdater(event_queue, context.task_id, context.context_id)
        await task.start_work()
        await gate(turn.get("gate"))
        for artifact in turn.get("artifacts", []):
            await task.add_artifact(built(artifact))
        state = turn.get("state", "completed").upper().replace("-", "_")
        words = task.new_agent_message([Part(text=turn["say"])]) if "say" in turn else None
        await task.update_status(TaskState.Value(f"TASK_STATE_{state}"), words)

    async def cancel(self, context, event_queue):
        note("cancel", task=context.task_id)
        await TaskUpdater(event_queue, context.task_id, context.context_id).cancel()


def card(path, binding):
    return AgentCard(
        name="Actor",
        description="Does as it is told.",
        version="1.0.0",
        capabilities={"streaming": True},
        default_input_modes=["text/plain", "application/json"],
        default_output_modes=["text/plain", "application/json"],
        skills=SKILLS,
        supported_interfaces=[
            {"url": URL + path, "protocol_binding": binding, "protocol_version": "1.0"}
        ],
    )


CARD = "/.well-known/agent-card.json"
handler = DefaultRequestHandler(Actor(), InMemoryTaskStore(), card("/rpc", "JSONRPC"))
routes = [
    *create_agent_card_routes(card("/rpc", "JSONRPC")),
    *create_jsonrpc_routes(handler, "/rpc"),
    *create_agent_card_routes(card("/locked/rpc", "JSONRPC"), card_url=f"/locked{CARD}"),
    *create_jsonrpc_routes(handler, "/locked/rpc"),
    *create_agent_card_routes(card("/rest", "HTTP+JSON"), card_url=f"/rest{CARD}"),
    *create_rest_routes(handler, path_prefix="/rest"),
]
serve(Starlette(routes=routes))
