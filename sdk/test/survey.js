/** Calls every method with each credential alone, and prints the requests that they made. */
import { fake, reply } from "./fake.js";

const ID = "ID";
const page = { messages: [], activeListings: [] };

function* methods(group, prefix = "") {
  for (const [name, member] of Object.entries(group)) {
    if (typeof member !== "function") yield* methods(member, `${prefix}${name}.`);
    else if (name !== "work") yield [prefix + name, member];
  }
}

const calls = [];
for (const credential of ["agentKey", "ownerToken"]) {
  const settings = { agentKey: undefined, ownerToken: undefined, [credential]: credential };
  const { tavern, requests, server } = await fake({ after() {} }, [reply(page)], settings);
  for (const [name, method] of methods(tavern)) {
    for (const ids of [[], [ID], [ID, ID]]) {
      await method(...ids, {}).catch((error) => {
        if (!/needs (its|an) /.test(error.message)) throw error;
      });
      if (!requests.length) continue;
      const { line, headers } = requests.pop();
      calls.push({
        name,
        route: line.split("?")[0],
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
