/** A five-order shop in PostgreSQL, and Assay wired to it and to a mock model. */
import { afterAll, beforeAll, expect } from "vitest";
import { openChat } from "./chat.ts";
import { testModel, testServer } from "./fixtures.ts";
import { chartCall, type ProtocolName } from "./model.ts";
import { createDatabase, type Database } from "./postgres.ts";
import type { Environment } from "./process.ts";

const SCHEMA = `
  CREATE TABLE customers (id int PRIMARY KEY, name text NOT NULL);
  CREATE TABLE orders (id int PRIMARY KEY, customer_id int NOT NULL REFERENCES customers,
                       placed_on date NOT NULL, total numeric(10,2) NOT NULL);
  INSERT INTO customers VALUES (1, 'Zoë'), (2, '李雷'), (3, 'O''Neil');
  INSERT INTO orders VALUES (1, 1, '2026-01-05', 19.90), (2, 2, '2026-01-20', 100.10),
    (3, 1, '2026-02-11', 45.50), (4, 3, '2026-03-02', 7.00), (5, 3, '2026-03-30', 1200.25);`;

export const REVENUE_SQL =
  "SELECT date_trunc('month', placed_on)::date AS month, sum(total) AS revenue FROM orders GROUP BY 1 ORDER BY 1";
export const REVENUE_ROWS = [
  ["2026-01-01", "120.00"],
  ["2026-02-01", "45.50"],
  ["2026-03-01", "1207.25"],
];
export const REVENUE_CHART = { chartType: "line", title: "Revenue", x: "month", y: ["revenue"] };
export const revenueChartCall = chartCall(REVENUE_CHART);

/** Runs for far longer than any test waits. */
export const ENDLESS_SQL =
  "SELECT count(*) FROM generate_series(1, 5000) a, generate_series(1, 5000) b, generate_series(1, 5000) c";

/** Call at the top of a test file, whose tests then share one database. */
export function useShop() {
  let database: Database;
  beforeAll(async () => {
    database = await createDatabase({ sql: SCHEMA });
  });
  afterAll(() => database.drop());

  // The time limit is out of reach, so that only cancelling can end ENDLESS_SQL.
  const env = () => ({ DATABASE_URL: database.url, ASSAY_QUERY_TIMEOUT_MS: "300000" });

  return {
    database: () => database,
    env,

    async start(options: { protocol?: ProtocolName; env?: Environment; home?: string } = {}) {
      const model = await testModel(options.protocol);
      const settings = { ...env(), ...model.env, ...options.env };
      const server = await testServer({ env: settings, home: options.home });
      return { model, server, settings, chat: openChat(server) };
    },

    /** Waits until the engine is busy with this many long queries. */
    async expectLongQueries(count: number) {
      const sql = `SELECT count(*) FROM pg_stat_activity
        WHERE datname = current_database() AND state = 'active' AND backend_type = 'client backend'
          AND pid <> pg_backend_pid() AND query_start < now() - interval '200 ms'`;
      await expect.poll(() => database.query(sql)).toEqual([[String(count)]]);
    },
  };
}
