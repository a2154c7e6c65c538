/** Times one query over MCP, on Assay and on DBHub by turns. Run it through scripts/bench. */
import { makeFolder, removeFolder } from "../../support/folder.ts";
import { costRow, judge, printHeading, printTable, readOptions, summarise } from "../report.ts";
import { resourcesOf } from "../resources.ts";
import { prepareCall } from "./call.ts";
import { type Engine, engines, queries, type Query } from "./engines.ts";
import { type McpServer, startAssay, startDbhub } from "./servers.ts";

const plan = readOptions();

function meter(server: McpServer, query: Query) {
  const call = prepareCall(server, query);
  const [cpu, latency]: number[][] = [[], []];

  async function runRound(isCounted: boolean) {
    const latencies: number[] = [];
    const before = resourcesOf(server.pid).cpuMs;
    const end = performance.now() + plan.seconds * 1000;
    while (performance.now() < end) latencies.push(await call());
    if (!isCounted) return;
    cpu.push((resourcesOf(server.pid).cpuMs - before) / latencies.length);
    for (const sample of latencies) latency.push(sample);
  }
  return { cpu, latency, runRound };
}

async function compare(engine: Engine, servers: McpServer[], query: Query): Promise<string[][]> {
  const meters = servers.map((server) => meter(server, query));
  const floors: number[][] = [];

  // The first round warms both up.
  for (let round = 0; round <= plan.rounds; round++) {
    for (const { runRound } of meters) await runRound(round > 0);
    if (round > 0 && engine.floor) floors.push(await engine.floor(query.sql, plan.seconds));
  }
  const [assay, dbhub] = meters;
  const floor = floors.flat();
  const label = `${engine.name}, ${query.label}`;
  const rows = [
    costRow(`${label}: CPU, ms`, assay.cpu, dbhub.cpu, 10),
    costRow(`${label}: latency, ms`, assay.latency, dbhub.latency),
  ];
  if (floor.length > 0) {
    const target = query.rows.length > 1 ? { atMost: 2 } : undefined;
    rows[1].push(summarise(floor), ...judge(assay.latency, floor, target));
  }
  return rows;
}

console.log("\n## mcp\n");
printHeading(plan);
console.log("CPU is per call. It counts child processes, but not a database server.\n");

const table = [
  ["", "Assay", "DBHub", "Times better", "Target", "pgbench", "Times pgbench's", "Target"],
];
const folder = makeFolder();
for (const prepare of engines) {
  const engine = await prepare(folder);
  const servers = [await startAssay(engine), await startDbhub(engine, folder)];
  for (const query of queries) table.push(...(await compare(engine, servers, query)));
  await Promise.all(servers.map((server) => server.stop()));
}
removeFolder(folder);
printTable(table);
