/** Queries that people wrote for public databases: the guard must let every one through. */
import { describe, expect, test } from "vitest";
import { testDatabase, testServer } from "../support/fixtures.ts";
import { readGold } from "../support/gold.ts";
import { hasShared, sharedPath } from "../support/paths.ts";

/** Runs the queries under a generated catalog, and gives the message of each that fails. */
async function failures(url: string, queries: string[]): Promise<string[]> {
  const server = await testServer({ env: { DATABASE_URL: url, ASSAY_QUERY_TIMEOUT_MS: "30000" } });
  const messages: string[] = [];
  for (const sql of queries) {
    const { body } = await server.post("/api/sql", { sql });
    // Some sets have no rows, so their ratios fail, but only after passing the guard.
    if (body.error && body.error.message !== "division by zero")
      messages.push(`${body.error.message}: ${sql}`);
  }
  return messages;
}

describe.skipIf(!hasShared("data"))("no gold query is refused", () => {
  test.each(["tpch", "job"])("%s", async (set) => {
    const { url } = await testDatabase({ files: [sharedPath(`data/${set}/schema.sql`)] });
    const queries = [...readGold(`data/${set}/queries.jsonl`).values()].flat();

    expect(queries.length).toBeGreaterThan(20);
    expect(await failures(url, queries)).toEqual([]);
  });

  test("defog", async () => {
    const gold = readGold("data/defog/questions.postgres.jsonl");

    expect(gold.size).toBe(7);
    for (const [db, queries] of gold) {
      const { url } = await testDatabase({ files: [sharedPath(`data/defog/postgres/${db}.sql`)] });
      expect(await failures(url, queries)).toEqual([]);
    }
  });

  test("bird", async () => {
    const database = await testDatabase({ files: [sharedPath("data/bird/schema.sql")] });
    const gold = readGold("data/bird/questions.jsonl");

    expect(gold.size).toBe(5);
    for (const [schema, queries] of gold) {
      await database.query(`ALTER DATABASE ${database.name} SET search_path = ${schema}`);
      expect(await failures(database.url, queries)).toEqual([]);
    }
  });
});
