/** A database's own command-line client, kept open so that it can hold a lock. */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";

const DONE = "session-done";

export interface Session {
  /** Gives the lines that the statements print. One call at a time. */
  run(sql: string): Promise<string[]>;
  close(): Promise<void>;
}

function openSession([program, ...args]: string[]): Session {
  const child = spawn(program, args);
  const closed = once(child, "close");
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  let errors = "";
  child.stderr.on("data", (text) => (errors += text));

  return {
    async run(sql) {
      const printed: string[] = [];
      child.stdin.write(`${sql};\nSELECT '${DONE}';\n`);
      for (;;) {
        const { value, done } = await lines.next();
        if (done) throw new Error(`${program} ended at "${sql}": ${errors}`);
        if (value === DONE) return printed;
        printed.push(value);
      }
    },
    async close() {
      child.stdin.end();
      await closed;
    },
  };
}

export function postgresSession(url: string): Session {
  return openSession(["psql", "-XAtq", "--set=ON_ERROR_STOP=1", url]);
}

export function mysqlSession(url: string): Session {
  const { hostname, port, username, pathname } = new URL(url);
  return openSession([
    ...["mariadb", "--no-defaults", "--batch", "--unbuffered", "--skip-column-names", "--skip-ssl"],
    ...[`--host=${hostname}`, `--port=${port}`, `--user=${username}`, pathname.slice(1)],
  ]);
}

export function sqliteSession(path: string, launcher: string[] = []): Session {
  return openSession([...launcher, "sqlite3", "-bail", "-cmd", ".timeout 20000", path]);
}
