/** Fresh databases on the throwaway server of scripts/with-postgres. */
import { randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { runProcess } from "./process.ts";

const FIELD_END = "\x1f";
const ROW_END = "\x1e";
const NULL_CELL = "\x1a";

export type Rows = (string | null)[][];

export interface Database {
  name: string;
  /** Connects as the superuser. */
  url: string;
  /** Connects as another role. */
  urlFor(user: string, password?: string): string;
  /** Runs SQL through psql as the superuser, and returns the rows as psql prints them. */
  query(sql: string): Promise<Rows>;
  drop(): Promise<void>;
}

function serverUrl(): string {
  const url = process.env.ASSAY_TEST_POSTGRES;
  if (!url) throw new Error("ASSAY_TEST_POSTGRES is unset: run this under scripts/with-postgres");
  return url;
}

async function psql(url: string, input: string | Uint8Array): Promise<Rows> {
  const { status, stdout, stderr } = await runProcess(
    "psql",
    [
      ...["--no-psqlrc", "--quiet", "--no-align", "--tuples-only", "--set=ON_ERROR_STOP=1"],
      `--field-separator=${FIELD_END}`,
      `--record-separator=${ROW_END}`,
      `--pset=null=${NULL_CELL}`,
      url,
    ],
    { input, env: { ...process.env, PGCLIENTENCODING: "UTF8" } },
  );
  if (status !== 0) throw new Error(`psql ended with ${status}:\n${stderr}`);
  if (stdout === "") return [];
  return stdout
    .slice(0, -1)
    .split(ROW_END)
    .map((row) => row.split(FIELD_END).map((cell) => (cell === NULL_CELL ? null : cell)));
}

/** A name that no other test uses. Roles belong to the whole server, so they need one too. */
export function uniqueName(prefix: string): string {
  return `${prefix}_${randomBytes(6).toString("hex")}`;
}

/** Makes a database, and loads `files` (.sql or .sql.gz) and then `sql` into it. */
export async function createDatabase({
  files = [],
  sql,
}: { files?: string[]; sql?: string } = {}): Promise<Database> {
  const name = uniqueName("test");
  const url = new URL(name, serverUrl()).href;
  await psql(serverUrl(), `CREATE DATABASE ${name}`);
  for (const file of files) {
    const bytes = readFileSync(file);
    await psql(url, file.endsWith(".gz") ? gunzipSync(bytes) : bytes);
  }
  if (sql) await psql(url, sql);

  return {
    name,
    url,
    urlFor(user, password = "") {
      const other = new URL(url);
      other.username = user;
      other.password = encodeURIComponent(password);
      return other.href;
    },
    query: (statement) => psql(url, statement),
    async drop() {
      await psql(serverUrl(), `DROP DATABASE IF EXISTS ${name} WITH (FORCE)`);
    },
  };
}
