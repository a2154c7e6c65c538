/** The same table of orders in each engine, and the queries that are timed. */
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createMysqlDatabase } from "../../support/mysql.ts";
import { createDatabase } from "../../support/postgres.ts";
import { runProcess } from "../../support/process.ts";

/** As a client would understand it, however a server spells it. */
export type Cell = string | number | Date | null;

export interface Query {
  label: string;
  sql: string;
  rows: Cell[][];
}

export interface Engine {
  name: string;
  assayUrl: string;
  dbhubUrl: string;
  /** Latencies in milliseconds through the engine's own lightest client. */
  floor?(sql: string, seconds: number): Promise<number[]>;
}

const STATUSES = ["pending", "confirmed", "shipped", "delivered", "cancelled", "refunded"];
const PAYMENTS = ["credit_card", "debit_card", "paypal", "bank_transfer"];

function uuid(seed: string): string {
  const digits = createHash("md5").update(seed).digest("hex");
  return digits.replace(/(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
}

/** Like the orders of shop.sql, which only PostgreSQL can load. */
const ORDERS: Cell[][] = Array.from({ length: 10_000 }, (_, index) => {
  const id = index + 1;
  return [
    uuid(`o${id}`),
    uuid(`u${id % 2000}`),
    `ORD-${String(id).padStart(6, "0")}`,
    STATUSES[id % STATUSES.length],
    (1000 + ((id * 7919) % 49_000)) / 100,
    `${id} Main Street`,
    PAYMENTS[id % PAYMENTS.length],
    id % 5 === 0 ? "Leave at door" : null,
    new Date(Date.UTC(2025, 0, 1, 0, id * 105)),
    new Date(Date.UTC(2026, 11, 31)),
  ];
});

export const queries: Query[] = [
  { label: "SELECT 1", sql: "SELECT 1", rows: [[1]] },
  {
    label: "1,000 rows",
    sql: "SELECT * FROM orders ORDER BY created_at LIMIT 1000",
    rows: ORDERS.slice(0, 1000),
  },
];

function literal(cell: Cell): string {
  if (cell instanceof Date) return `'${cell.toISOString().slice(0, 19).replace("T", " ")}'`;
  return typeof cell === "string" ? `'${cell}'` : String(cell);
}

function schema(key: string, moment: string): string {
  return `CREATE TABLE orders (id ${key} PRIMARY KEY, customer_id ${key},
      order_number varchar(16), status varchar(16), total_amount decimal(10,2),
      shipping_address text, payment_method varchar(16), notes text,
      created_at ${moment}, updated_at ${moment});
    CREATE INDEX orders_by_time ON orders (created_at);
    INSERT INTO orders VALUES ${ORDERS.map((row) => `(${row.map(literal).join()})`).join()};`;
}

async function run(program: string, args: string[], input?: string) {
  const { status, stderr } = await runProcess(program, args, { input });
  assert.equal(status, 0, stderr);
}

async function postgres(folder: string): Promise<Engine> {
  const { url } = await createDatabase({
    sql: `SET TIME ZONE UTC; ${schema("uuid", "timestamptz")} VACUUM ANALYZE;`,
  });
  const plain = `${url}?sslmode=disable`;
  const [script, log] = [join(folder, "query.sql"), join(folder, "pgbench")];

  async function floor(sql: string, seconds: number) {
    writeFileSync(script, sql);
    const time = `--time=${Math.ceil(seconds)}`;
    const pgbench = ["--no-vacuum", `--file=${script}`, time, "--log", `--log-prefix=${log}`];
    // Its log is named after its process id.
    await run("sh", ["-c", 'pgbench "$@" && mv "$0".* "$0"', log, ...pgbench, plain]);
    const lines = readFileSync(log, "utf8").trim().split("\n");
    return lines.map((line) => Number(line.split(" ")[2]) / 1000);
  }
  return { name: "PostgreSQL", assayUrl: plain, dbhubUrl: plain, floor };
}

async function sqlite(folder: string): Promise<Engine> {
  const file = join(folder, "orders.db");
  await run("sqlite3", [file], schema("text", "datetime"));
  return { name: "SQLite", assayUrl: `sqlite:${file}`, dbhubUrl: `sqlite://${file}` };
}

async function mariadb(): Promise<Engine> {
  const { url } = await createMysqlDatabase({ sql: schema("char(36)", "datetime") });
  const plain = `${url.replace(/^\w+/, "mariadb")}?sslmode=disable`;
  return { name: "MariaDB", assayUrl: plain, dbhubUrl: plain };
}

export const engines: ((folder: string) => Promise<Engine>)[] = [postgres, sqlite, mariadb];
