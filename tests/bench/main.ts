/** Runs the named sections, and prints a table for each. Run it through scripts/bench. */
import { join, relative } from "node:path";
import { hasShared, repository, sharedPath } from "../support/paths.ts";
import { createDatabase } from "../support/postgres.ts";
import { printHeading, printTable, readOptions } from "./report.ts";
import { prepareTurn } from "./scripted-turn.ts";
import type { Section } from "./section.ts";
import { chat } from "./sections/chat.ts";
import { grep } from "./sections/grep.ts";
import { health } from "./sections/health.ts";
import { start } from "./sections/start.ts";
import { memory, streams } from "./sections/streams.ts";
import { turn } from "./sections/turn.ts";

const PUBLIC_CATALOG = "data/p0-semantic-catalog";
const sections: Record<string, Section> = { turn, chat, memory, streams, start, grep, health };

const { names, ...rounds } = readOptions();
const catalog = hasShared(PUBLIC_CATALOG)
  ? sharedPath(PUBLIC_CATALOG)
  : join(import.meta.dirname, "catalog");
const database = await createDatabase({ files: [join(import.meta.dirname, "shop.sql")] });
const plan = {
  ...rounds,
  database,
  databaseUrl: database.urlFor("analyst"),
  catalog,
  turn: await prepareTurn(database, catalog),
};

printHeading(rounds);
console.log(`Catalog: \`${relative(repository, catalog)}\`.`);
for (const name of names) {
  console.log(`\n## ${name}\n`);
  printTable(await sections[name](plan));
}
