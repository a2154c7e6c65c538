/** Debian's nginx and PgBouncer on loopback, for the length of a test. */
import { chmodSync, writeFileSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { testFolder } from "./fixtures.ts";
import { freePort } from "./ports.ts";
import type { Database } from "./postgres.ts";
import { startProcess } from "./process.ts";

function accepts(port: number): Promise<boolean> {
  return new Promise((resolve) => {
    const socket = connect(port, "127.0.0.1", () => (socket.destroy(), resolve(true)));
    socket.on("error", () => resolve(false));
  });
}

/** Each drops root's rights, so its folder is open to the user that it becomes. */
function openFolder(): string {
  const folder = testFolder();
  chmodSync(folder, 0o755);
  return folder;
}

async function serve(program: string, args: string[], port: number, stop: NodeJS.Signals) {
  const running = startProcess(program, args, { env: { PATH: "/usr/sbin:/usr/bin:/sbin:/bin" } });
  onTestFinished(async () => {
    running.child.kill(stop);
    await running.ended;
  });
  await expect.poll(async () => (await accepts(port)) || running.output.stderr).toBe(true);
}

/** Round robin, with buffering and retries as they come. Returns its URL. */
export async function testNginx(upstreamPorts: number[], readTimeoutSeconds = 60): Promise<string> {
  const folder = openFolder();
  const port = await freePort();
  const temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"];
  writeFileSync(
    join(folder, "nginx.conf"),
    `daemon off; master_process off; pid nginx.pid; events {}
     http {
       access_log off;
       proxy_read_timeout ${readTimeoutSeconds}s;
       ${temporary.map((name) => `${name}_temp_path ${name};`).join(" ")}
       upstream assay {
         ${upstreamPorts.map((upstream) => `server 127.0.0.1:${upstream} fail_timeout=1s;`).join(" ")}
       }
       server {
         listen 127.0.0.1:${port};
         location / { proxy_pass http://assay; proxy_set_header Host $http_host; }
       }
     }`,
  );
  await serve("nginx", ["-e", "stderr", "-p", folder, "-c", "nginx.conf"], port, "SIGTERM");
  return `http://127.0.0.1:${port}`;
}

/** In transaction mode, with few servers, taken in turn. Returns each database's URL through it. */
export async function testPgBouncer(databases: Database[]): Promise<string[]> {
  const file = join(openFolder(), "pgbouncer.ini");
  const port = await freePort();
  writeFileSync(
    file,
    [
      "[databases]",
      ...databases.map(
        ({ name, url }) => `${name} = host=127.0.0.1 port=${new URL(url).port} user=postgres`,
      ),
      "[pgbouncer]",
      "listen_addr = 127.0.0.1",
      `listen_port = ${port}`,
      "unix_socket_dir =",
      "auth_type = any",
      "pool_mode = transaction",
      "default_pool_size = 4",
      "server_round_robin = 1",
    ].join("\n"),
    { mode: 0o644 },
  );
  const asUser = process.getuid?.() === 0 ? ["--user=postgres"] : [];
  await serve("pgbouncer", [...asUser, file], port, "SIGKILL");
  return databases.map(({ name }) => `postgres://postgres@127.0.0.1:${port}/${name}`);
}
