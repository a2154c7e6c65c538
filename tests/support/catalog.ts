/** A server on a small SQLite database and a catalog folder that a test edits. */
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect } from "vitest";
import type { Server } from "./assay.ts";
import { testFolder, testServer } from "./fixtures.ts";
import type { Json } from "./json.ts";
import { type Environment, runProcess } from "./process.ts";

export type Files = Record<string, string | Uint8Array>;

const SCHEMA = `
  CREATE TABLE staff (id int, salary int, team text);
  CREATE TABLE orders (id int, staff_id int, total int);
  CREATE TABLE refunds (id int);
  CREATE TABLE notes (id int);`;

export const STAFF = `name: staff
columns:
  - name: id
  - name: salary
    type: int
    hidden: true
  - name: team
`;
export const ORDERS = "name: orders\ncolumns:\n  - name: id\n  - name: total\n";
export const JOINS = `relationships:
  - from_table: orders
    from_column: staff_id
    to_table: staff
    to_column: id
`;
export const FILES = { "tables/staff.yaml": STAFF, "tables/orders.yaml": ORDERS };

export function writeFiles(folder: string, files: Files): void {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
}

export function manyTables(count: number): Files {
  const columns = Array.from({ length: 10 }, (_, i) => `  - name: c${i}\n    type: int\n`).join("");
  const entries = Array.from({ length: count }, (_, i) => [
    `tables/t${i}.yaml`,
    `name: t${i}\ncolumns:\n${columns}`,
  ]);
  return Object.fromEntries(entries);
}

/** A home with the database in it, and the settings for it and for the folder `catalog`. */
export async function makeHome() {
  const home = testFolder();
  const database = join(home, "work.db");
  const runSql = async (sql: string) =>
    expect(await runProcess("sqlite3", [database, ".timeout 10000", sql])).toMatchObject({
      status: 0,
    });
  await runSql(SCHEMA);
  const folder = join(home, "catalog");
  // A PostgreSQL store would take the changes that are meant for the folder.
  const env = { DATABASE_URL: `sqlite:${database}`, ASSAY_CATALOG: folder, ASSAY_STORE: undefined };
  return { home, folder, env, runSql };
}

export function observe(server: Server) {
  const status = async (): Promise<Json> =>
    (await server.get("/api/status")).body.sources[0].catalog;
  return {
    server,
    status,
    problems: async (): Promise<Json[]> => (await status()).problems,
    /** "ok", or the code of the error that `SELECT what` gets. */
    select: async (what: string): Promise<string> =>
      (await server.post("/api/sql", { sql: `SELECT ${what}` })).body.error?.code ?? "ok",
  };
}

export async function serveCatalog(files: Files = FILES, extra: Environment = {}) {
  const { home, folder, env } = await makeHome();
  writeFiles(folder, files);
  return {
    ...observe(await testServer({ env: { ...env, ...extra }, home })),
    home,
    folder,
    env,
    at: (path: string) => join(folder, path),
    save: (changed: Files) => writeFiles(folder, changed),
  };
}
