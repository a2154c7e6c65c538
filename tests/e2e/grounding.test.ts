/** Warnings reach the API, under generated catalogs and under one that people wrote. */
import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import type { Server } from "../support/assay.ts";
import { engines, sqliteDatabase } from "../support/curate.ts";
import { testDatabase, testServer } from "../support/fixtures.ts";
import { hasShared, sharedPath } from "../support/paths.ts";

interface Warning {
  code: string;
  message: string;
}

const SHOP = `
  CREATE TABLE orders (id integer PRIMARY KEY, total integer, note text);
  CREATE TABLE lines (id integer PRIMARY KEY, order_id integer REFERENCES orders, qty integer);
  INSERT INTO orders VALUES (1, 50, 'Rush');
  INSERT INTO lines VALUES (1, 1, 1), (2, 1, 2), (3, 1, 3);`;

async function warnings(server: Server, sql: string): Promise<Warning[]> {
  const { body } = await server.post("/api/sql", { sql });
  expect(body.error, sql).toBeUndefined();
  return body.warnings as Warning[];
}

const codes = async (server: Server, sql: string) =>
  (await warnings(server, sql)).map(({ code }) => code);

test.each(engines)(
  "an unknown join and an empty result are reported on $engine",
  async ({ create }) => {
    const server = await testServer({ env: { DATABASE_URL: (await create(SHOP)).readerUrl } });

    expect(await codes(server, "SELECT qty FROM orders JOIN lines USING (id)")).toEqual([
      "unknown_join",
    ]);
    expect(await codes(server, "SELECT id FROM orders WHERE note = 'rush'")).toContain(
      "empty_result",
    );
  },
);

describe.skipIf(!hasShared("data"))("with public data", () => {
  test("p0's catalog is enough, where the database has no keys", async () => {
    const { url } = await testDatabase({
      sql: `CREATE TABLE orders (id int, status text, total_amount numeric);
        CREATE TABLE order_items (order_id int, product_id int, quantity int);
        CREATE TABLE products (id int, category text, price numeric);
        INSERT INTO orders VALUES (1, 'shipped', 50);
        INSERT INTO order_items VALUES (1, 1, 1), (1, 2, 1);
        INSERT INTO products VALUES (1, 'Books', 20), (2, 'Books', 30);`,
    });
    const server = await testServer({
      env: { DATABASE_URL: url, ASSAY_CATALOG: sharedPath("data/p0-semantic-catalog") },
    });
    const from = `FROM orders o JOIN order_items i ON i.order_id = o.id
      JOIN products p ON p.id = i.product_id`;

    expect(await codes(server, `SELECT sum(o.total_amount) ${from}`)).toEqual(["fan_out"]);
    expect(
      await codes(server, `SELECT p.category, sum(o.total_amount) ${from} GROUP BY 1`),
    ).toEqual(["fan_out"]);
    expect(await codes(server, `SELECT sum(i.quantity * p.price) ${from}`)).toEqual([]);
    expect(await warnings(server, "SELECT id FROM orders WHERE status <> 'canceled'")).toEqual([
      { code: "unknown_value", message: expect.stringContaining("Did you mean 'cancelled'?") },
    ]);
  });

  test("every gold SQLite query that runs is checked", async () => {
    const gold = readFileSync(sharedPath("data/defog/questions.sqlite.jsonl"), "utf8")
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line) as { db: string; sql: string });
    let checked = 0;

    for (const db of new Set(gold.map((query) => query.db))) {
      const { readerUrl } = await sqliteDatabase(
        readFileSync(sharedPath(`data/defog/sqlite/${db}.sql`)),
      );
      const server = await testServer({ env: { DATABASE_URL: readerUrl } });
      for (const { sql } of gold.filter((query) => query.db === db)) {
        const { body } = await server.post("/api/sql", { sql });
        if (body.error) continue;
        expect(JSON.stringify(body.warnings), sql).not.toContain("not_checked");
        checked++;
      }
    }
    expect(checked).toBeGreaterThan(170);
  });
});
