/** ASSAY_TEST_STORE=postgres runs every test that names no store of its own on a PostgreSQL one. */
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";

export const storeIsPostgres = process.env.ASSAY_TEST_STORE === "postgres";

const made = new Set<string>();

/** One database for each home, as there is one default file. Undefined without the switch. */
export function switchedStore(home: string): string | undefined {
  if (!storeIsPostgres) return undefined;
  const server = process.env.ASSAY_TEST_POSTGRES!;
  const name = `store_${createHash("sha256").update(home).digest("hex").slice(0, 24)}`;
  if (!made.has(name)) {
    execFileSync("psql", ["--no-psqlrc", "--quiet", server, `--command=CREATE DATABASE ${name}`]);
    made.add(name);
  }
  return new URL(name, server).href;
}
