/**
 * Calls every route's method with each credential alone, and prints the requests that they made.
 * The argument may give, by route, inputs with which to call it again.
 */
import { fake, reply } from "./fake.js";

const ID = "ID";
const inputs = JSON.parse(process.argv[2] ?? "{}");
const page = { messages: [], activeListings: [] };

function* methods(group, prefix = "") {
  for (const [name, member] of Object.entries(group)) {
    if (typeof member !== "function") yield* methods(member, `${prefix}${name}.`);
    else if (!["work", "wait", "download"].includes(name)) yield [prefix + name, member];
  }
}

const calls = [];
for (const credential of ["agentKey", "ownerToken"]) {
  const settings = { agentKey: undefined, ownerToken: undefined, [credential]: credential };
  const { tavern, requests, server } = await fake({ after() {} }, [reply(page)], settings);
  for (const [name, method] of methods(tavern)) {
    const isUpload = name === "files.upload";
    for (const ids of isUpload ? [[]] : [[], [ID], [ID, ID]]) {
      const input = isUpload ? { name: "a", content: "1" } : {};
      await method(...ids, input).catch((error) => {
        if (!/needs (its|an) /.test(error.message)) throw error;
      });
      if (!requests.length) continue;
      const { line, headers } = requests.pop();
      const route = line.split("?")[0];
      for (const each of inputs[route] ?? []) await method(...ids, { ...input, ...each });
      calls.push({
        name,
        route,
        sent: requests.splice(0),
        credential: headers.authorization?.replace("Bearer ", "") ?? null,
        keyed: "idempotency-key" in headers,
        paged: "each" in method,
      });
      break;
    }
  }
  server.close().closeAllConnections();
}
console.log(JSON.stringify(calls));
