/** Times the scripted turn on each subject, and prints a table. Run it through scripts/bench. */
import { join, relative } from "node:path";
import { hasShared, repository, sharedPath } from "../support/paths.ts";
import { createDatabase } from "../support/postgres.ts";
import { type Figures, measure } from "./measure.ts";
import { printHeading, printTable, readRounds, summarise } from "./report.ts";
import { prepareTurn } from "./scripted-turn.ts";
import { subjects } from "./subjects.ts";

const PUBLIC_CATALOG = "data/p0-semantic-catalog";

const rounds = readRounds();
const catalog = hasShared(PUBLIC_CATALOG)
  ? sharedPath(PUBLIC_CATALOG)
  : join(import.meta.dirname, "catalog");
const database = await createDatabase({ files: [join(import.meta.dirname, "shop.sql")] });
const setting = { databaseUrl: database.urlFor("analyst"), catalog };
const plan = { ...rounds, turn: await prepareTurn(database, catalog) };

printHeading(rounds);
console.log(`Catalog: ${relative(repository, catalog)}`);
console.log("CPU and memory count child processes, but not PostgreSQL.\n");

const columns: Figures[] = [];
for (const subject of subjects) columns.push(await measure(subject, setting, plan));
printTable([
  ["", ...subjects.map((subject) => subject.name)],
  ...[...columns[0].keys()].map((label) => [
    label,
    ...columns.map((figures) => summarise(figures.get(label)!)),
  ]),
]);
