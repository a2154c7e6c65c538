/** One small database on each engine, read by an account that can do nothing else. */
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { createMysqlDatabase } from "../../support/mysql.ts";
import { createDatabase, type Database, uniqueName } from "../../support/postgres.ts";
import type { Environment } from "../../support/process.ts";
import { serveDbhub } from "../../support/remote/servers.ts";

/** The remote source is DBHub in front of PostgreSQL. */
export const ENGINES = ["postgres", "sqlite", "mariadb", "remote"] as const;
export type Engine = (typeof ENGINES)[number];

/** One value for every engine, or each engine's own. The remote source falls back on PostgreSQL's. */
export type Spelt<T> = T | { postgres: T; sqlite: T; mariadb: T; remote?: T };

export function spelling<T>(spelt: Spelt<T>, engine: Engine): T {
  if (typeof spelt !== "object" || spelt === null || !("postgres" in spelt)) return spelt;
  return spelt[engine] ?? spelt.postgres;
}

export const MAX_ROWS = 500;
export const SERVER_ZONE = "Asia/Tokyo";
const REMOTE_TOKEN = "remote-token";

export function times<T>(count: number, item: (n: number) => T): T[] {
  return Array.from({ length: count }, (_, index) => item(index + 1));
}

const rows = (count: number, row: (n: number) => string) =>
  times(count, (n) => `(${row(n)})`).join();

/** The first 30 cities are the commoner ones. */
const COMMON = `
  CREATE TABLE orders (id integer PRIMARY KEY, total integer);
  INSERT INTO orders VALUES (1, 50);
  CREATE TABLE items (id integer PRIMARY KEY, order_id integer, qty integer,
    FOREIGN KEY (order_id) REFERENCES orders (id));
  INSERT INTO items VALUES (1, 1, 1), (2, 1, 2), (3, 1, 3);
  CREATE TABLE people (id integer PRIMARY KEY, nickname varchar(20), ssn varchar(11));
  INSERT INTO people VALUES (1, 'Al', '123-45-6789');
  CREATE TABLE numbers (n integer PRIMARY KEY);
  INSERT INTO numbers VALUES ${rows(2500, String)};
  CREATE TABLE customers (id integer PRIMARY KEY, worth integer);
  INSERT INTO customers VALUES ${rows(730, (n) => `${n}, ${n <= 345 ? 25 : 24}`)};
  CREATE TABLE shops (city varchar(20));
  INSERT INTO shops VALUES ${rows(450, (n) => `'City ${((n % 90) % 60) + 1}'`)};
  CREATE TABLE shelves (aisle integer, slot integer, PRIMARY KEY (aisle, slot));
  CREATE TABLE stock (place integer, lane integer,
    FOREIGN KEY (lane, place) REFERENCES shelves (aisle, slot));`;

const UUID = "'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'";

const POSTGRES = String.raw`${COMMON}
  CREATE TYPE mood AS ENUM ('sad', 'glad');
  CREATE TABLE oddities (id uuid, span interval, list int[], mood mood, bytes bytea, doc json);
  INSERT INTO oddities VALUES (${UUID}, '1 day 2 hours', '{1,2}', 'glad', '\x00ff', '{"a":  1.10}');
  CREATE TABLE "Order Lines" ("unitPrice" int, unitprice int);
  INSERT INTO "Order Lines" VALUES (7, 8);
  CREATE SCHEMA eu; CREATE TABLE eu.orders AS SELECT 'Paris' AS origin;
  CREATE SCHEMA us; CREATE TABLE us.orders AS SELECT 'Boston' AS origin;
  CREATE MATERIALIZED VIEW order_totals AS SELECT sum(total) AS total FROM orders;
  CREATE TABLE visits (day date) PARTITION BY RANGE (day);
  SELECT format('CREATE TABLE visits_%s PARTITION OF visits FOR VALUES FROM (%L) TO (%L)',
                n, date '2025-01-01' + n, date '2025-01-02' + n)
  FROM generate_series(0, 364) n \gexec
  ANALYZE;`;

// In these two engines, names that differ only in case are one name.
const SQLITE = `${COMMON}
  CREATE TABLE oddities (id uuid, span interval, bytes blob, doc json);
  INSERT INTO oddities VALUES (${UUID}, '1 day 2 hours', x'00ff', '{"a":  1.10}');
  CREATE TABLE "Order Lines" ("unitPrice" int, "unit price" int);
  INSERT INTO "Order Lines" VALUES (7, 8);`;

const MARIADB = `SET sql_mode = 'ANSI_QUOTES'; ${COMMON}
  CREATE TABLE oddities (id uuid, span time, list set('1', '2'), mood enum('sad', 'glad'),
    bytes blob, doc json);
  INSERT INTO oddities VALUES (${UUID}, '26:00', '1,2', 'glad', x'00ff', '{"a":  1.10}');
  CREATE TABLE "Order Lines" ("unitPrice" int, "unit price" int);
  INSERT INTO "Order Lines" VALUES (7, 8);
  CREATE TABLE visits (day date) ENGINE = MyISAM PARTITION BY HASH (dayofyear(day)) PARTITIONS 365;`;

export interface Source {
  /** The settings that have Assay, in Tokyo, read it. */
  env: Environment;
  /** As its administrator. Absent for SQLite. */
  database?: Database;
  close(): Promise<void> | void;
}

async function openPostgres(): Promise<Required<Source>> {
  const database = await createDatabase({ sql: POSTGRES });
  const reader = uniqueName("reader");
  await database.query(`ALTER DATABASE ${database.name} SET timezone = '${SERVER_ZONE}';
    CREATE ROLE ${reader} LOGIN; GRANT USAGE ON SCHEMA eu, us TO ${reader};
    GRANT SELECT ON ALL TABLES IN SCHEMA public, eu, us TO ${reader}`);
  return { env: { DATABASE_URL: database.urlFor(reader) }, database, close: () => database.drop() };
}

const OPENERS: Record<Engine, (folder: string) => Source | Promise<Source>> = {
  postgres: openPostgres,

  sqlite(folder) {
    const path = join(folder, "reports.db");
    const file = new DatabaseSync(path);
    file.exec(`BEGIN; ${SQLITE} COMMIT`);
    const env = { DATABASE_URL: `sqlite:${path}`, ASSAY_TIMEZONE: SERVER_ZONE };
    return { env, close: () => file.close() };
  },

  async mariadb() {
    const database = await createMysqlDatabase({ sql: MARIADB });
    const { name } = database;
    await database.query(`CREATE USER ${name}; GRANT SELECT ON ${name}.* TO ${name}`);
    return { env: { DATABASE_URL: database.urlFor(name) }, database, close: () => database.drop() };
  },

  async remote(folder) {
    const { env, database } = await openPostgres();
    const remote = await serveDbhub(env.DATABASE_URL!, folder, REMOTE_TOKEN);
    return {
      env: { DATABASE_URL: remote.url, ASSAY_MCP_TOKEN: REMOTE_TOKEN },
      database,
      close: () => (remote.stop(), database.drop()),
    };
  },
};

/** Its files go in the folder. */
export async function openSource(engine: Engine, folder: string): Promise<Source> {
  const source = await OPENERS[engine](folder);
  return { ...source, env: { ...source.env, TZ: SERVER_ZONE, ASSAY_MAX_ROWS: String(MAX_ROWS) } };
}
