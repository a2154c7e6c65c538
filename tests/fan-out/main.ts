/** Measures the grounding checks on gold queries and on fan-outs planted in them. */
import { join } from "node:path";
import { runAssay, type Server, startServer } from "../support/assay.ts";
import { makeFolder, removeFolder } from "../support/folder.ts";
import { binary } from "../support/paths.ts";
import { createDatabase } from "../support/postgres.ts";
import { runProcess } from "../support/process.ts";
import { ADD_KEYS, type GoldSet, goldSets } from "./gold.ts";
import labels from "./labels.json" with { type: "json" };
import { type Mutant, onlyAverages, plant, readStructure } from "./plant.ts";

interface Result {
  rows: (string | null)[][];
  ms: number;
  warnings: { code: string; message: string }[];
}

const MOST_FALSE_ALARMS = 0.02;
const LEAST_CAUGHT = 0.95;
const UNCONFIRMABLE = "no rows, averages";

const verbose = process.argv.includes("--verbose");
const counts = new Map<string, Record<string, number>>();
const planted = new Map<string, Record<"planted" | "caught" | "controls flagged", number>>();
const micros = new Map<string, number[]>();

function count({ set, addsKeys }: GoldSet, what: string): void {
  for (const name of addsKeys ? [set] : [set, "all as published"]) {
    const row = counts.get(name) ?? {};
    counts.set(name, { ...row, [what]: (row[what] ?? 0) + 1 });
  }
}

function noteTime(what: string, value: number): void {
  micros.set(what, [...(micros.get(what) ?? []), value]);
}

async function run(server: Server, sql: string): Promise<Result | undefined> {
  const { body } = await server.post("/api/sql", { sql });
  return body.error ? undefined : (body as Result);
}

const fansOut = (result: Result) => result.warnings.some(({ code }) => code === "fan_out");

/** Whether an aggregate other than count(*) changes. Repeated result rows do not count. */
async function isConfirmed(server: Server, mutant: Mutant): Promise<boolean> {
  const cellsOf = async (sql: string) => {
    const result = await run(server, sql.replace(/count\s*\(\s*(\*|1)\s*\)/gi, "max(1)"));
    const round = (cell: string | null) => (Number(cell) ? Number(cell).toPrecision(9) : cell);
    return result && [...new Set(result.rows.map((row) => row.map(round).join()))].sort().join();
  };
  const [changed, control] = [await cellsOf(mutant.sql), await cellsOf(mutant.control)];
  return changed !== undefined && control !== undefined && changed !== control;
}

async function tryMutant(server: Server, gold: GoldSet, mutant: Mutant): Promise<void> {
  if (!(gold.hasRows ? await isConfirmed(server, mutant) : mutant.certain)) return;
  const result = await run(server, mutant.sql);
  if (!result) return;

  const unconfirmed = onlyAverages(mutant.sql) ? UNCONFIRMABLE : "no rows, sums and counts";
  const group = `${gold.hasRows ? gold.set : unconfirmed}, ${mutant.keyed ? "keyed" : "keyless"}`;
  const control = await run(server, mutant.control);
  const controlFlagged = control !== undefined && fansOut(control);
  for (const name of mutant.keyed ? [group, `${group}: ${mutant.kind}`] : [group]) {
    const before = planted.get(name) ?? { planted: 0, caught: 0, "controls flagged": 0 };
    planted.set(name, {
      planted: before.planted + 1,
      caught: before.caught + Number(fansOut(result)),
      "controls flagged": before["controls flagged"] + Number(controlFlagged),
    });
  }
  if (verbose && !fansOut(result))
    console.log(`missed (${group}: ${mutant.kind}): ${mutant.sql.replace(/\s+/g, " ")}`);
  if (verbose && controlFlagged)
    console.log(`control flagged (${group}): ${mutant.control.replace(/\s+/g, " ")}`);
}

async function timeChecks(gold: GoldSet, catalog: string): Promise<void> {
  const folder = makeFolder({ queries: JSON.stringify(gold.queries.map(({ sql }) => sql)) });
  const args = [catalog, gold.schema, join(folder, "queries")];
  const { status, stdout, stderr } = await runProcess(join(binary, "../time-grounding"), args);
  removeFolder(folder);
  if (status !== 0) throw new Error(stderr);
  for (const line of stdout.trim().split("\n")) {
    const [parse, names, checks] = line.split(" ").map((nanos) => Number(nanos) / 1000);
    noteTime(`${gold.set}: one parse`, parse);
    noteTime(`${gold.set}: names`, names);
    noteTime(`${gold.set}: checks`, checks);
  }
}

async function measure(gold: GoldSet): Promise<void> {
  const database = await createDatabase({ files: [gold.file], sql: gold.addsKeys ? ADD_KEYS : "" });
  await database.query(`ALTER DATABASE ${database.name} SET search_path = ${gold.schema}`);
  const env = { DATABASE_URL: database.url, ASSAY_CATALOG: makeFolder() };
  await runAssay(["catalog", "init"], { env });
  const server = await startServer({ env });
  const texts = gold.queries.map(({ sql }) => sql);
  const structure = await readStructure(database, texts, gold.schema);

  for (const { id, sql } of gold.queries) {
    const result = await run(server, sql);
    count(gold, result ? "queries" : "failed");
    if (!result) continue;

    const warnings = result.warnings.filter(({ code }) => gold.hasRows || code !== "empty_result");
    for (const code of new Set(warnings.map((warning) => warning.code))) count(gold, code);
    if (verbose && warnings.length) console.log(gold.set, id, sql.replace(/\s+/g, " "), warnings);
    if (gold.hasRows) noteTime(`${gold.set}: the query`, (await run(server, sql))!.ms * 1000);
    if (fansOut(result)) count(gold, id in labels.repeats ? "rightly" : "false alarm");
    else for (const mutant of plant(sql, structure)) await tryMutant(server, gold, mutant);
  }
  await server.stop();
  await timeChecks(gold, env.ASSAY_CATALOG);
  removeFolder(env.ASSAY_CATALOG);
  await database.drop();
}

for (const gold of goldSets()) await measure(gold);

console.table(Object.fromEntries(counts));
console.table(Object.fromEntries([...planted].sort()));
console.log("Median microseconds:");
for (const [what, values] of micros)
  console.log(`  ${what}: ${values.sort((a, b) => a - b)[values.length >> 1].toFixed(1)}`);

const all = counts.get("all as published")!;
const keyed = [...planted].filter(
  ([name]) => name.endsWith(", keyed") && !name.startsWith(UNCONFIRMABLE),
);
if (
  (all["false alarm"] ?? 0) > MOST_FALSE_ALARMS * all.queries ||
  keyed.some(([, score]) => score.caught < LEAST_CAUGHT * score.planted)
)
  process.exitCode = 1;
