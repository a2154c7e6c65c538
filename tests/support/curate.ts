/** Runs `assay catalog ...` on a folder of its own. For use inside a Vitest test. */
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { expect } from "vitest";
import { runAssay } from "./assay.ts";
import { testDatabase, testFolder } from "./fixtures.ts";
import { testMysqlDatabase } from "./mysql.ts";
import { type Database, uniqueName } from "./postgres.ts";
import { type Environment, type Outcome, runProcess } from "./process.ts";

export type Command = "init" | "sync" | "check" | "import";

export interface Workplace {
  env: Environment;
  folder: string;
  run(command: Command, ...args: string[]): Promise<Outcome>;
  /** The command must succeed. Returns what it printed. */
  succeed(command: Command): Promise<string>;
  /** What check finds, each as "PATH:LINE: MESSAGE". */
  findings(): Promise<string[]>;
  files(): Record<string, string>;
  read(path: string): string;
  rewrite(path: string, change: (text: string) => string): void;
}

export function workplace(url: string, files?: Record<string, string>): Workplace {
  const folder = testFolder(files);
  const env = { DATABASE_URL: url, ASSAY_CATALOG: folder };
  const run = (command: Command, ...args: string[]) =>
    runAssay(["catalog", command, ...args], { env });
  const read = (path: string) => readFileSync(join(folder, path), "utf8");

  return {
    env,
    folder,
    run,
    read,
    async succeed(command) {
      const { status, stdout, stderr } = await run(command);
      expect(status, stdout + stderr).toBe(0);
      return stdout;
    },
    async findings() {
      const { status, stdout, stderr } = await run("check", "--json");
      const { findings } = JSON.parse(stdout) as {
        findings: { file: string; line: number; message: string }[];
      };
      expect(status, stdout + stderr).toBe(findings.length ? 1 : 0);
      return findings.map((at) => `${relative(folder, at.file)}:${at.line}: ${at.message}`);
    },
    files: () =>
      Object.fromEntries(
        readdirSync(folder, { recursive: true, withFileTypes: true })
          .filter((entry) => entry.isFile())
          .map((entry) => relative(folder, join(entry.parentPath, entry.name)))
          .map((path) => [path, read(path)]),
      ),
    rewrite: (path, change) => writeFileSync(join(folder, path), change(read(path))),
  };
}

/** A database, and the URL of a role that can read what `sql` makes, apart from any revoked. */
export async function readableDatabase(
  sql: string,
  revoke = "",
): Promise<Database & { readerUrl: string }> {
  const role = uniqueName("reader");
  const database = await testDatabase({
    sql: `CREATE ROLE ${role} LOGIN;
      ALTER DEFAULT PRIVILEGES GRANT USAGE ON SCHEMAS TO ${role};
      ALTER DEFAULT PRIVILEGES GRANT SELECT ON TABLES TO ${role};
      ${sql}; ${revoke.replaceAll("READER", role)}`,
  });
  return { ...database, readerUrl: database.urlFor(role) };
}

export async function sqliteDatabase(sql: string | Uint8Array) {
  const path = join(testFolder(), "test.db");
  const query = async (input: string | Uint8Array) => {
    const args = ["-bail", "-cmd", "PRAGMA synchronous = OFF", path];
    expect(await runProcess("sqlite3", args, { input })).toMatchObject({ status: 0, stderr: "" });
  };
  await query(sql);
  return { readerUrl: `sqlite:${path}`, query };
}

export const engines = [
  { engine: "PostgreSQL", create: (sql: string) => readableDatabase(sql) },
  { engine: "SQLite", create: sqliteDatabase },
];

export const mariadb = {
  engine: "MariaDB",
  async create(sql: string) {
    const database = await testMysqlDatabase({ sql });
    return { ...database, readerUrl: database.url };
  },
};
