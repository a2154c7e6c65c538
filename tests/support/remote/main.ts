/** For the drivers' conformance test: prints a server's URL, and serves until its input ends. */
import { serveSessions } from "./servers.ts";
import { tableTools } from "./tools.ts";

const { url } = await serveSessions(
  tableTools("CREATE TABLE orders (id INTEGER)", { hidesEngine: false }).tools,
);
process.stdout.write(`${url}\n`);
process.stdin.on("end", () => process.exit()).resume();
