/** Times the scripted turn on each subject, and prints a table. Run it through scripts/bench. */
import { availableParallelism, cpus, loadavg } from "node:os";
import { join, relative } from "node:path";
import { parseArgs } from "node:util";
import { hasShared, repository, sharedPath } from "../support/paths.ts";
import { createDatabase } from "../support/postgres.ts";
import { type Figures, measure } from "./measure.ts";
import { prepareTurn } from "./scripted-turn.ts";
import { subjects } from "./subjects.ts";

const PUBLIC_CATALOG = "data/p0-semantic-catalog";

function percentile(sorted: number[], share: number): number {
  const position = (sorted.length - 1) * share;
  const [below, above] = [sorted[Math.floor(position)], sorted[Math.ceil(position)]];
  return below + (above - below) * (position % 1);
}

function summarise(samples: number[]): string {
  const sorted = samples.toSorted((a, b) => a - b);
  const [median, low, high] = [0.5, 0.1, 0.9].map((share) =>
    Number(percentile(sorted, share).toPrecision(3)),
  );
  return low === high ? String(median) : `${median} (${low} to ${high})`;
}

function printTable(columns: Figures[]) {
  const labels = [...columns[0].keys()];
  const rows = [
    ["", ...subjects.map((subject) => subject.name)],
    ...labels.map((label) => [label, ...columns.map((figures) => summarise(figures.get(label)!))]),
  ];
  const widths = rows[0].map((_, index) => Math.max(...rows.map((row) => row[index].length)));
  for (const row of rows) {
    console.log(
      row
        .map((cell, index) => cell.padEnd(widths[index]))
        .join("   ")
        .trimEnd(),
    );
  }
}

const { values } = parseArgs({
  options: { rounds: { type: "string", default: "5" }, seconds: { type: "string", default: "3" } },
});
const [rounds, seconds] = [Number(values.rounds), Number(values.seconds)];
if (!(Number.isInteger(rounds) && rounds > 0 && seconds > 0)) {
  console.error("--rounds takes a whole number above 0, and --seconds a number above 0");
  process.exit(2);
}

const catalog = hasShared(PUBLIC_CATALOG)
  ? sharedPath(PUBLIC_CATALOG)
  : join(import.meta.dirname, "catalog");
const database = await createDatabase({ files: [join(import.meta.dirname, "shop.sql")] });
const setting = { databaseUrl: database.urlFor("analyst"), catalog };
const plan = { rounds, seconds, turn: await prepareTurn(database, catalog) };

console.log(`Machine: ${availableParallelism()} cores, ${cpus()[0].model}, load ${loadavg()[0]}`);
console.log(`Catalog: ${relative(repository, catalog)}`);
console.log(`${rounds} rounds of ${seconds} s: median (10th to 90th percentile)`);
console.log("CPU and memory count child processes, but not PostgreSQL.\n");

const columns: Figures[] = [];
for (const subject of subjects) columns.push(await measure(subject, setting, plan));
printTable(columns);
