/** An empty place for a store on each engine, reached with the engine's own tools. */
import { join } from "node:path";
import { makeFolder, removeFolder } from "../support/folder.ts";
import { createDatabase } from "../support/postgres.ts";
import { runProcess } from "../support/process.ts";

export interface FrozenEngine {
  url: string;
  /** Gives a line for each row. */
  run(sql: string): Promise<string[]>;
  tables(): Promise<string[]>;
  /** Every table's columns, and every index. */
  layout(): Promise<string[]>;
  dump(): Promise<string>;
  remove(): Promise<void> | void;
}

async function output(program: string, args: string[], input?: string): Promise<string> {
  const { status, stdout, stderr } = await runProcess(program, args, { input });
  if (status !== 0) throw new Error(`${program} ended with ${status}:\n${stderr}`);
  return stdout;
}

export function sqlite3(file: string, input: string): Promise<string> {
  return output("sqlite3", ["-bail", "-init", "/dev/null", file], input);
}

function sqlite(): FrozenEngine {
  const folder = makeFolder();
  const file = join(folder, "store.db");
  const run = async (sql: string) => (await sqlite3(file, sql)).split("\n").filter(Boolean);

  return {
    url: `sqlite:${file}`,
    run,
    tables: () => run("SELECT name FROM sqlite_schema WHERE type = 'table'"),
    layout: () =>
      run(`SELECT s.name, c.name, c.type FROM sqlite_schema s
        LEFT JOIN pragma_table_info(s.name) c ORDER BY 1, 2`),
    dump: () => sqlite3(file, ".dump"),
    remove: () => removeFolder(folder),
  };
}

async function postgres(): Promise<FrozenEngine> {
  const database = await createDatabase();
  const run = async (sql: string) =>
    (await database.query(`SET search_path = assay;\n${sql}`)).map((row) => row.join("|"));

  return {
    url: database.url,
    run,
    tables: () => run("SELECT tablename FROM pg_tables WHERE schemaname = 'assay'"),
    layout: () =>
      run(`SELECT relname, attname, atttypid::regtype FROM pg_class c
        JOIN pg_attribute ON attrelid = c.oid AND attnum > 0 AND NOT attisdropped
        WHERE relnamespace = 'assay'::regnamespace ORDER BY 1, 2`),
    async dump() {
      const options = ["--schema=assay", "--no-owner", "--column-inserts"];
      const dump = await output("pg_dump", [...options, database.url]);
      // The settings and psql commands around it differ between versions of PostgreSQL.
      const statements = dump.slice(dump.indexOf("CREATE SCHEMA"));
      return statements.replace(/^(--|SET |\\unrestrict ).*\n/gm, "").replace(/\n{3,}/g, "\n\n");
    },
    remove: () => database.drop(),
  };
}

export const engines = { sqlite, postgres };

export async function countRows(store: FrozenEngine): Promise<Record<string, number>> {
  const counts = (await store.tables()).map((table) => `SELECT '${table}', count(*) FROM ${table}`);
  const rows = (await store.run(counts.join(" UNION ALL "))).map((row) => row.split("|"));
  return Object.fromEntries(rows.map(([table, count]) => [table, Number(count)]));
}
