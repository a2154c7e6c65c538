/** Fresh databases on the throwaway server of scripts/with-mariadb. */
import { readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { onTestFinished } from "vitest";
import { type Database, type Rows, uniqueName } from "./postgres.ts";
import { runProcess } from "./process.ts";

const ESCAPES: Record<string, string> = { n: "\n", t: "\t", "0": "\0" };

interface Content {
  /** A name that no other test uses; made up by default. */
  name?: string;
  /** .sql or .sql.gz, loaded before `sql`. */
  files?: string[];
  sql?: string;
}

function serverUrl(): URL {
  const url = process.env.ASSAY_TEST_MYSQL;
  if (!url) throw new Error("ASSAY_TEST_MYSQL is unset: run this under scripts/with-mariadb");
  return new URL(url);
}

function readCell(cell: string): string | null {
  return cell === "NULL" ? null : cell.replace(/\\(.)/g, (_, c: string) => ESCAPES[c] ?? c);
}

async function runClient(database: string, input: string | Uint8Array): Promise<Rows> {
  const { hostname, port, username } = serverUrl();
  const { status, stdout, stderr } = await runProcess(
    "mariadb",
    [
      ...["--no-defaults", "--batch", "--skip-column-names", "--default-character-set=utf8mb4"],
      ...["--skip-ssl", `--host=${hostname}`, `--port=${port}`, `--user=${username}`, database],
    ],
    { input },
  );
  if (status !== 0) throw new Error(`mariadb ended with ${status}:\n${stderr}`);
  return stdout
    .split("\n")
    .slice(0, -1)
    .map((row) => row.split("\t").map(readCell));
}

export async function createMysqlDatabase({
  name = uniqueName("test"),
  files = [],
  sql,
}: Content = {}): Promise<Database> {
  const url = new URL(name, serverUrl()).href;
  await runClient("mysql", `CREATE DATABASE ${name}`);
  for (const file of files) {
    const bytes = readFileSync(file);
    await runClient(name, file.endsWith(".gz") ? gunzipSync(bytes) : bytes);
  }
  if (sql) await runClient(name, sql);

  return {
    name,
    url,
    urlFor(user, password = "") {
      return Object.assign(new URL(url), { username: user, password: encodeURIComponent(password) })
        .href;
    },
    query: (statement) => runClient(name, statement),
    async drop() {
      await runClient("mysql", `DROP DATABASE IF EXISTS ${name}`);
    },
  };
}

/** For use inside a Vitest test, at whose end it is dropped. */
export async function testMysqlDatabase(content?: Content): Promise<Database> {
  const database = await createMysqlDatabase(content);
  onTestFinished(() => database.drop());
  return database;
}
