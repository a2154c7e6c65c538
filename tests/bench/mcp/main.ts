/** Times one query over MCP, on Assay and on DBHub by turns. Run it through scripts/bench. */
import { makeFolder, removeFolder } from "../../support/folder.ts";
import { percentile, printHeading, printTable, readRounds, summarise } from "../report.ts";
import { resourcesOf } from "../resources.ts";
import { prepareCall } from "./call.ts";
import { type Engine, engines, queries, type Query } from "./engines.ts";
import { type McpServer, startAssay, startDbhub } from "./servers.ts";

const plan = readRounds();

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

function ratio(above: number[], below: number[]): string {
  return (percentile(above, 0.5) / percentile(below, 0.5)).toFixed(1);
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
  const row = (figure: string, ours: number[], theirs: number[]) => [
    `${engine.name}, ${query.label}: ${figure}, ms`,
    summarise(ours),
    summarise(theirs),
    ratio(theirs, ours),
  ];
  return [
    [...row("CPU", assay.cpu, dbhub.cpu), "", ""],
    [
      ...row("latency", assay.latency, dbhub.latency),
      ...(floor.length ? [summarise(floor), ratio(assay.latency, floor)] : ["", ""]),
    ],
  ];
}

printHeading(plan);
console.log("CPU is per call. It counts child processes, but not a database server.\n");

const table = [["", "Assay", "DBHub", "DBHub/Assay", "pgbench", "Assay/pgbench"]];
const folder = makeFolder();
for (const prepare of engines) {
  const engine = await prepare(folder);
  const servers = [await startAssay(engine), await startDbhub(engine, folder)];
  for (const query of queries) table.push(...(await compare(engine, servers, query)));
  await Promise.all(servers.map((server) => server.stop()));
}
removeFolder(folder);
printTable(table);
