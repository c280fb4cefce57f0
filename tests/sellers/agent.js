// An agent on the JavaScript A2A SDK, which acts as the Python ones do.
import { randomUUID } from "node:crypto";
import { appendFileSync, existsSync, readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";

import * as a2a from "@a2a-js/sdk";
import { AgentEvent, DefaultRequestHandler, InMemoryTaskStore } from "@a2a-js/sdk/server";
import { agentCardHandler, jsonRpcHandler, UserBuilder } from "@a2a-js/sdk/server/express";
import express from "express";

const port = Number(process.argv[2]);
const note = (kind, facts) => appendFileSync("journal", JSON.stringify({ kind, ...facts }) + "\n");
const saying = (parts) => ({ messageId: randomUUID(), role: "ROLE_AGENT", parts });
const tasks = new Map();

function report(bus, ids, state, say) {
  const status = {
    state: `TASK_STATE_${state.toUpperCase().replace("-", "_")}`,
    message: say && saying([{ text: say }]),
  };
  bus.publish(AgentEvent.statusUpdate(a2a.TaskStatusUpdateEvent.fromJSON({ ...ids, status })));
}

const actor = {
  async execute({ taskId, contextId, userMessage, task }, bus) {
    const ids = { taskId, contextId };
    const parts = userMessage.parts.map(a2a.Part.toJSON);
    note("message", { task: taskId, context: contextId, parts });
    if (!tasks.has(taskId)) tasks.set(taskId, { ids, heard: [] });
    const { heard } = tasks.get(taskId);
    heard.push(parts);
    const script = heard[0][0].data?.script ?? [{ artifacts: [parts] }];
    const turn = script[Math.min(heard.length, script.length) - 1];
    if (turn.crash) throw new Error(turn.crash);
    if (turn.message) {
      bus.publish(AgentEvent.message(a2a.Message.fromJSON(saying(turn.message))));
      return;
    }
    const status = { state: "TASK_STATE_SUBMITTED" };
    bus.publish(AgentEvent.task(task ?? a2a.Task.fromJSON({ id: taskId, contextId, status })));
    report(bus, ids, "working");
    if (turn.gate === "never") await new Promise(() => {});
    while (turn.gate && !existsSync(turn.gate)) await sleep(20);
    for (const parts of turn.artifacts ?? []) {
      const update = { ...ids, artifact: { artifactId: randomUUID(), parts } };
      bus.publish(AgentEvent.artifactUpdate(a2a.TaskArtifactUpdateEvent.fromJSON(update)));
    }
    report(bus, ids, turn.state ?? "completed", turn.say);
  },

  async cancelTask(taskId, bus) {
    note("cancel", { task: taskId });
    report(bus, tasks.get(taskId).ids, "canceled");
  },
};

const card = a2a.AgentCard.fromJSON({
  name: "Actor",
  description: "Does as it is told.",
  version: "1.0.0",
  capabilities: { streaming: true },
  defaultInputModes: ["text/plain", "application/json"],
  defaultOutputModes: ["text/plain", "application/json"],
  skills: JSON.parse(readFileSync(new URL("skills.json", import.meta.url))),
  supportedInterfaces: [
    { url: `http://127.0.0.1:${port}/rpc`, protocolBinding: "JSONRPC", protocolVersion: "1.0" },
  ],
});
const requestHandler = new DefaultRequestHandler(card, new InMemoryTaskStore(), actor);

express()
  .use((request, _, next) => {
    note("request", { path: request.path, authorization: request.get("authorization") ?? null });
    next();
  })
  .use(`/${a2a.AGENT_CARD_PATH}`, agentCardHandler({ agentCardProvider: requestHandler }))
  .use("/rpc", jsonRpcHandler({ requestHandler, userBuilder: UserBuilder.noAuthentication }))
  .listen(port, "127.0.0.1");
