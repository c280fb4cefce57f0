/** A loopback server that plays a script, for answers that the real one cannot be made to give. */
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

import { createTavern } from "../client/src/index.js";

export const lose = (response) => response.destroy();
export const hang = () => {};
export const cutShort = (response) =>
  response.writeHead(200, { "Content-Length": 100 }).write("{", () => response.destroy());
export const reply =
  (body, status = 200, headers = {}) =>
  (response) =>
    response.writeHead(status, headers).end(JSON.stringify(body));
export const refuse = (status, error, headers) => reply({ error, message: "No." }, status, headers);

/** Each request takes the script's next step, and the last step repeats. */
export async function fake(t, script, settings = {}) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const { method, url, headers } = request;
    const body = await text(request);
    const line = `${method} ${url}`;
    requests.push({ line, headers, body: body && JSON.parse(body), at: Date.now() });
    script[Math.min(requests.length, script.length) - 1](response);
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  t.after(() => server.close().closeAllConnections());
  const baseUrl = `http://127.0.0.1:${server.address().port}`;
  const tavern = createTavern({ agentKey: "agent", ownerToken: "owner", baseUrl, ...settings });
  return { tavern, requests, server, baseUrl };
}
