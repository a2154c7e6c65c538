import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { runAssay } from "../support/assay.ts";
import { repository } from "../support/paths.ts";
import { runProcess } from "../support/process.ts";

const EXAMPLE = join(repository, "catalog/example");
const SCRIPT = readFileSync(join(EXAMPLE, "demo-data.sql"), "utf8");
const QUERY_FILES = readdirSync(join(EXAMPLE, "queries"))
  .sort()
  .map((name) => readFileSync(join(EXAMPLE, "queries", name), "utf8"));

/** What each query prints, on the shop as it would be made on that day. */
async function onDay(day: string, ...queries: string[]): Promise<string[]> {
  const input = `${SCRIPT}${queries.join(";\n.print ====\n")};`;
  const { stdout, stderr } = await runProcess("sqlite3", ["-bail"], {
    input: input.replaceAll("'now'", `'${day} 12:00'`),
  });
  expect(stderr).toBe("");
  return stdout.split("====\n").map((output) => output.trim());
}

test("the catalog is true of the database", async () => {
  const { status, stdout } = await runAssay(["catalog", "check", "--json"], {
    env: { ASSAY_CATALOG: EXAMPLE },
  });

  expect(JSON.parse(stdout)).toMatchObject({ tables: 11, findings: [], warnings: [] });
  expect(status).toBe(0);
});

test("the data is consistent and ends today", async () => {
  const faults = await onDay(
    "2028-02-29",
    "PRAGMA foreign_key_check",
    `SELECT id FROM orders
     WHERE total IS NOT (SELECT sum(quantity * unit_price) FROM order_items WHERE order_id = id)`,
    "SELECT o.id FROM orders o JOIN customers c ON c.id = customer_id WHERE order_date < signup_date",
    "SELECT id FROM orders WHERE (status = 'refunded') <> (id IN (SELECT order_id FROM refunds))",
    "SELECT 1 FROM shipments WHERE delivered_date NOT BETWEEN shipped_date AND date('now')",
    "SELECT 1 WHERE (SELECT max(order_date) FROM orders) <> date('now')",
    "SELECT email FROM customers WHERE email NOT LIKE '%@example.com'",
  );

  expect(faults).toEqual(Array(7).fill(""));
});

test("a day's orders are the same whenever they are made", async () => {
  const june = `SELECT o.*, i.* FROM orders o JOIN order_items i ON order_id = id
    WHERE order_date LIKE '2026-06-%' ORDER BY order_id, product_id`;

  const [[early], [late]] = await Promise.all([
    onDay("2026-09-15", june),
    onDay("2029-01-01", june),
  ]);

  expect(early.split("\n").length).toBeGreaterThan(300);
  expect(late).toBe(early);
});

test.each(["2026-01-01", "2027-03-31", "2031-12-31"])(
  "on %s each verified query has rows, and the trend has only full months",
  async (day) => {
    const queries = QUERY_FILES.map((text) => /^sql: \|\n((?: {2}.*\n)+)/m.exec(text)![1]);

    const outputs = await onDay(day, ...queries);

    expect(outputs.filter(Boolean)).toHaveLength(queries.length);
    expect(outputs.join()).not.toMatch(/\.\d{3}/);
    expect(outputs[0].split("\n")).toHaveLength(24);
    expect(outputs[0]).not.toContain(day.slice(0, 7));
  },
);

test("the verified queries show every type of chart", () => {
  const types = QUERY_FILES.flatMap((text) => /chartType: (\w+)/.exec(text)?.[1] ?? []);

  expect(new Set(types)).toEqual(new Set(["line", "bar", "pie", "metric", "area", "scatter"]));
});
