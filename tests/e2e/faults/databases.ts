/** The sources and stores of a trial, each with a way to make Assay wait for it. */
import { join } from "node:path";
import { createMysqlDatabase } from "../../support/mysql.ts";
import { createDatabase } from "../../support/postgres.ts";
import { type Relay, startRelay } from "./relay.ts";
import { mysqlSession, postgresSession, type Session, sqliteSession } from "./session.ts";

const ORDERS = "CREATE TABLE orders (id int PRIMARY KEY); INSERT INTO orders VALUES (1), (2), (3)";

/** Runs its argument when the trial is over, latest first. */
export type Later = (cleanUp: () => unknown) => void;

export interface Lockable {
  url: string;
  /** An SQLite file has none. */
  relay?: Relay;
  session: Session;
  lock(): Promise<unknown>;
  unlock(): Promise<unknown>;
  /** How many of Assay's sessions are in a statement or a transaction. Undefined for a file. */
  busyCount?(): Promise<number>;
  /** Whether one of them waits for the lock. */
  isAwaited?(): Promise<boolean>;
  /** Ends them all with the server's own farewell, as an orderly shutdown does. */
  endSessions?(): Promise<unknown>;
}

async function postgres(later: Later, table: string, sql?: string): Promise<Lockable> {
  const database = await createDatabase({ sql });
  later(() => database.drop());
  const relay = await startRelay(database.url);
  later(() => relay.close());
  const session = postgresSession(database.url);
  later(() => session.close());
  const count = async (condition: string, what = "*") => {
    const lines = await session.run(`SELECT pg_stat_clear_snapshot();
      SELECT count(${what}) FROM pg_stat_activity WHERE datname = current_database()
        AND backend_type = 'client backend' AND pid <> pg_backend_pid() AND ${condition}`);
    return Number(lines.at(-1));
  };

  return {
    url: relay.url,
    relay,
    session,
    lock: () => session.run(`BEGIN; LOCK TABLE ${table}`),
    unlock: () => session.run("ROLLBACK"),
    busyCount: () => count("state <> 'idle'"),
    isAwaited: async () => (await count("wait_event_type = 'Lock'")) > 0,
    endSessions: () => count("true", "pg_terminate_backend(pid, 20000)"),
  };
}

async function mariadb(later: Later): Promise<Lockable> {
  const database = await createMysqlDatabase({ sql: ORDERS });
  later(() => database.drop());
  const relay = await startRelay(database.url);
  later(() => relay.close());
  const session = mysqlSession(database.url);
  later(() => session.close());
  const find = (condition: string) =>
    session.run(`SELECT id FROM information_schema.processlist
      WHERE db = database() AND id <> connection_id() AND ${condition}`);

  return {
    url: relay.url,
    relay,
    session,
    lock: () => session.run("LOCK TABLES orders WRITE"),
    unlock: () => session.run("UNLOCK TABLES"),
    busyCount: async () => (await find("command <> 'Sleep'")).length,
    isAwaited: async () => (await find("state LIKE 'Waiting for table%'")).length > 0,
    async endSessions() {
      for (const id of await find("true")) await session.run(`KILL CONNECTION ${id}`);
    },
  };
}

export function sqliteFile(later: Later, path: string, launcher?: string[]): Lockable {
  const session = sqliteSession(path, launcher);
  later(() => session.close());

  return {
    url: `sqlite:${path}`,
    session,
    lock: () => session.run("BEGIN EXCLUSIVE"),
    unlock: () => session.run("ROLLBACK"),
  };
}

export const sources = {
  PostgreSQL: (later: Later) => postgres(later, "orders", ORDERS),
  MariaDB: mariadb,
  async SQLite(later: Later, folder: string) {
    const file = sqliteFile(later, join(folder, "orders.db"));
    await file.session.run(ORDERS);
    return file;
  },
};

export type Engine = keyof typeof sources;

export function postgresStore(later: Later): Promise<Lockable> {
  return postgres(later, "assay.turns");
}
