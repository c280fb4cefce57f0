// Runs MCP's reference server. It names no host when it listens, which would mean every interface.
import { Server } from "node:net";

const { listen } = Server.prototype;
Server.prototype.listen = function (_, ready) {
  return listen.call(this, Number(process.argv[2]), "127.0.0.1", ready);
};

await import("@modelcontextprotocol/server-everything/dist/transports/streamableHttp.js");
