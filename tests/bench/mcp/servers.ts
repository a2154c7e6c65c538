/** Assay and DBHub on one database: both read-only, limited to 1,000 rows, and behind a token. */
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { startServer } from "../../support/assay.ts";
import type { Json } from "../../support/json.ts";
import { repository } from "../../support/paths.ts";
import { freePort } from "../../support/ports.ts";
import { startProcess } from "../../support/process.ts";
import type { Engine } from "./engines.ts";

export interface McpServer {
  name: string;
  pid: number;
  url: string;
  token: string;
  tool: string;
  /** The rows in a tool's result. */
  rowsOf(result: Json): Json[];
  stop(): Promise<unknown>;
}

export async function startAssay(engine: Engine): Promise<McpServer> {
  const server = await startServer({ env: { DATABASE_URL: engine.assayUrl } });
  return {
    name: "Assay",
    pid: server.pid,
    url: `${server.url}/mcp`,
    token: server.token,
    tool: "executeSQL",
    rowsOf: (result) => JSON.parse(result.content[0].text).rows,
    stop: () => server.stop(),
  };
}

export async function startDbhub(engine: Engine, folder: string): Promise<McpServer> {
  const [config, port, token] = [join(folder, "dbhub.toml"), await freePort(), "benchmark-token"];
  writeFileSync(
    config,
    `[[sources]]\nid = "bench"\ndsn = "${engine.dbhubUrl}"\n` +
      `[[tools]]\nname = "execute_sql"\nsource = "bench"\nreadonly = true\nmax_rows = 1000\n`,
  );
  const program = join(repository, "node_modules/@bytebase/dbhub/dist/index.js");
  const { child, output, ended } = startProcess(
    process.execPath,
    [program, "--transport=http", `--port=${port}`, `--config=${config}`],
    {
      cwd: folder,
      env: {
        HOME: folder,
        TZ: "UTC",
        NODE_ENV: "production",
        DBHUB_HOST: "127.0.0.1",
        DBHUB_AUTH_TOKEN: token,
      },
    },
  );
  const origin = `http://127.0.0.1:${port}`;
  while (!(await fetch(`${origin}/healthz`).catch(() => undefined))) {
    if (child.exitCode !== null) throw new Error(`DBHub did not start:\n${output.stderr}`);
    await sleep(100);
  }
  return {
    name: "DBHub",
    pid: child.pid!,
    url: `${origin}/mcp`,
    token,
    tool: "execute_sql",
    rowsOf: (result) => JSON.parse(result.content[0].text).data.statements[0].rows,
    stop() {
      child.kill("SIGKILL");
      return ended;
    },
  };
}
