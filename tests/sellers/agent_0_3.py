"""An agent on a2a-sdk 0.3. Its scripts and its journal write parts as protocol 1.0 does."""

from a2a.server.agent_execution import AgentExecutor
from a2a.server.apps import A2AStarletteApplication
from a2a.server.request_handlers import DefaultRequestHandler
from a2a.server.tasks import InMemoryTaskStore, TaskUpdater
from a2a.types import AgentCard, Part, TaskState
from a2a.utils import new_agent_parts_message, new_task
from serving import SKILLS, URL, gate, note, serve, turn_for

FILE_KEYS = {"url": "uri", "raw": "bytes", "filename": "name", "mediaType": "mimeType"}


def built(parts):
    def old(part):
        if "text" in part or "data" in part:
            return part
        return {"file": {FILE_KEYS[key]: value for key, value in part.items()}}

    return [Part.model_validate(old(part)) for part in parts]


def written(part):
    old = part.model_dump(mode="json", exclude_none=True)
    if (kind := old["kind"]) != "file":
        return {kind: old[kind]}
    return {new: old["file"][key] for new, key in FILE_KEYS.items() if key in old["file"]}


class Actor(AgentExecutor):
    def __init__(self):
        self.heard = {}

    async def execute(self, context, event_queue):
        parts = [written(part) for part in context.message.parts]
        note("message", task=context.task_id, context=context.context_id, parts=parts)
        heard = self.heard.setdefault(context.task_id, [])
        heard.append(parts)
        turn = turn_for(heard[0], parts, len(heard) - 1)
        if "crash" in turn:
            raise RuntimeError(turn["crash"])
        if "message" in turn:
            await event_queue.enqueue_event(new_agent_parts_message(built(turn["message"])))
            return
        if not context.current_task:
            await event_queue.enqueue_event(new_task(context.message))
        task = TaskUpdater(event_queue, context.task_id, context.context_id)
        await task.start_work()
        await gate(turn.get("gate"))
        for artifact in turn.get("artifacts", []):
            await task.add_artifact(built(artifact))
        words = task.new_agent_message(built([{"text": turn["say"]}])) if "say" in turn else None
        await task.update_status(TaskState(turn.get("state", "completed")), words, final=True)

    async def cancel(self, context, event_queue):
        note("cancel", task=context.task_id)
        await TaskUpdater(event_queue, context.task_id, context.context_id).cancel()


card = AgentCard(
    name="Actor",
    description="Does as it is told.",
    version="1.0.0",
    url=f"{URL}/rpc",
    capabilities={"streaming": True},
    default_input_modes=["text/plain", "application/json"],
    default_output_modes=["text/plain", "application/json"],
    skills=SKILLS,
)
handler = DefaultRequestHandler(Actor(), InMemoryTaskStore())
serve(A2AStarletteApplication(card, handler).build(rpc_url="/rpc"))
