/** Builds and searches an index of 100,000 rows, with a mock endpoint of 384 dimensions. */
import assert from "node:assert/strict";
import { makeUser } from "../support/accounts.ts";
import { runAssay, type Server, startServer } from "../support/assay.ts";
import { startEmbeddings } from "../support/embeddings.ts";
import { makeFolder, removeFolder } from "../support/folder.ts";
import { createDatabase } from "../support/postgres.ts";
import { resourcesOf } from "./resources.ts";

const ROWS = 100_000;
const SEARCHES = 50;

const embeddings = Object.assign(await startEmbeddings(), { dimensions: 384 });
const database = await createDatabase({
  sql: `CREATE TABLE notes (id int PRIMARY KEY, team int, body text);
    INSERT INTO notes SELECT i, i % 1000, concat_ws(' ', 'a' || i % 97, 'b' || i % 101, 'c' || i)
      FROM generate_series(1, ${ROWS}) i;
    CREATE INDEX ON notes (team); ANALYZE notes;
    ALTER TABLE notes ENABLE ROW LEVEL SECURITY;
    CREATE ROLE few; CREATE ROLE many; GRANT SELECT ON notes TO few, many;
    CREATE POLICY few ON notes TO few USING (team = 1);
    CREATE POLICY many ON notes TO many USING (team < 20);`,
});
const options = { home: makeFolder(), env: { DATABASE_URL: database.url, ...embeddings.env } };

async function elapsedMs(job: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await job();
  return performance.now() - start;
}

async function embed(label: string): Promise<void> {
  const ms = await elapsedMs(async () => {
    const { status, stderr } = await runAssay(["embed", "notes.body"], options);
    assert.equal(status, 0, stderr);
  });
  console.log(`${label}: ${(ms / 1000).toFixed(1)} s`);
}

async function search(caller: Server, text: string): Promise<void> {
  const params = { name: "semanticSearch", arguments: { table: "notes", column: "body", text } };
  const { body } = await caller.post("/mcp", {
    jsonrpc: "2.0",
    id: 1,
    method: "tools/call",
    params,
  });
  assert.equal(body.result?.structuredContent?.rows.length, 10, JSON.stringify(body));
}

/** Asks for /healthz meanwhile, to see whether the loop is held up. */
async function measureFirst(server: Server): Promise<void> {
  let done = false;
  const waits: number[] = [];
  const first = elapsedMs(() => search(server, "a1 b1")).finally(() => (done = true));
  while (!done) waits.push(await elapsedMs(() => server.fetch("/healthz")));
  console.log(
    `First search: ${(await first).toFixed(0)} ms; the slowest of ${waits.length} health checks ` +
      `meanwhile took ${Math.max(...waits).toFixed(0)} ms`,
  );
}

async function measure(label: string, caller: Server): Promise<void> {
  const before = resourcesOf(caller.pid);
  const times: number[] = [];
  for (let i = 0; i < SEARCHES; i++)
    times.push(await elapsedMs(() => search(caller, `a${i} b${i}`)));
  const median = times.sort((a, b) => a - b)[SEARCHES / 2];
  const cpuMs = (resourcesOf(caller.pid).cpuMs - before.cpuMs) / SEARCHES;
  console.log(`${label}: median ${median.toFixed(0)} ms, CPU ${cpuMs.toFixed(1)} ms`);
}

await embed("Build");
await embed("Rerun with nothing changed");
const server = await startServer(options);
try {
  await server.post("/api/sql", { sql: "SELECT 1" });
  const idleMiB = resourcesOf(server.pid).memoryMiB;
  await measureFirst(server);
  await measure("Search, seeing every row", server);
  console.log(`Memory: ${(resourcesOf(server.pid).memoryMiB - idleMiB).toFixed(0)} MiB more`);
  await measure("Seeing 2,000", await makeUser(server, { role: "editor", databaseRole: "many" }));
  await measure("Seeing 100", await makeUser(server, { role: "editor", databaseRole: "few" }));
} finally {
  await server.stop();
  await embeddings.close();
  removeFolder(options.home);
}
