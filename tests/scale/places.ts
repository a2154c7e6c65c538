/** Fresh databases of each engine, as sources and as stores, filled by one text of SQL. */
import assert from "node:assert/strict";
import { join } from "node:path";
import { makeFolder, removeFolder } from "../support/folder.ts";
import { createMysqlDatabase } from "../support/mysql.ts";
import { createDatabase } from "../support/postgres.ts";
import { runProcess } from "../support/process.ts";

export interface Place {
  /** The engine's name. */
  name: string;
  url: string;
  /** A folder for Assay to run in. */
  home: string;
  run(sql: string): Promise<unknown>;
}

type Engine = (home: string) => Promise<Omit<Place, "home">>;

const postgres: Engine = async () => {
  const database = await createDatabase();
  const run = (sql: string) => database.query(`SET search_path = public, assay; ${sql}; ANALYZE`);
  return { name: "PostgreSQL", url: `${database.url}?sslmode=disable`, run };
};

const sqlite: Engine = (home) => {
  const file = join(home, "data.db");
  async function run(sql: string) {
    const input = `.timeout 10000\nBEGIN; ${sql}; COMMIT;`;
    const { status, stderr } = await runProcess("sqlite3", ["-bail", file], { input });
    assert.equal(status, 0, stderr);
  }
  return Promise.resolve({ name: "SQLite", url: `sqlite:${file}`, run });
};

const mariadb: Engine = async () => {
  const database = await createMysqlDatabase();
  const run = (sql: string) => database.query(`SET sql_mode = PIPES_AS_CONCAT; ${sql}`);
  return { name: "MariaDB", url: `${database.url}?sslmode=disable`, run };
};

export const SOURCES = [postgres, sqlite, mariadb];
export const STORES = [sqlite, postgres];

export async function onEach(engines: Engine[], work: (place: Place) => Promise<void>) {
  for (const engine of engines) {
    const home = makeFolder();
    try {
      await work({ ...(await engine(home)), home });
    } finally {
      removeFolder(home);
    }
  }
}

export function range(count: number): number[] {
  return Array.from({ length: count }, (_, index) => index);
}

/** For FROM: a column `n` that counts from 0, and stops short of `count`. */
export function series(count: number): string {
  const digit = `(SELECT 0 AS d ${range(9)
    .map((d) => `UNION ALL SELECT ${d + 1}`)
    .join(" ")})`;
  const places = range(String(count - 1).length);
  const sum = places.map((place) => `${10 ** place} * p${place}.d`).join(" + ");
  const tables = places.map((place) => `${digit} p${place}`).join(", ");
  return `(SELECT ${sum} AS n FROM ${tables} WHERE ${sum} < ${count}) series`;
}
