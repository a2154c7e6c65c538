/** The servers that are compared. Each one's POST /api/chat speaks the AI SDK's stream protocol. */
import { once } from "node:events";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { stripTypeScriptTypes } from "node:module";
import { dirname, join } from "node:path";
import { type AssayOptions, type Server, startServer } from "../support/assay.ts";
import { type MockModel, startModel } from "../support/model.ts";
import { startProcess } from "../support/process.ts";

export interface Setting {
  databaseUrl: string;
  catalog: string;
}

export type Running = Pick<Server, "pid" | "url" | "headers" | "fetch" | "stop">;

/** Starts a server. `modelEnv` holds ANTHROPIC_BASE_URL and ANTHROPIC_API_KEY. */
export type Subject = (modelEnv: Record<string, string>) => Promise<Running>;

export function assay({ databaseUrl, catalog }: Setting, options: AssayOptions = {}) {
  return (modelEnv: Record<string, string> = {}) =>
    startServer({
      ...options,
      env: { DATABASE_URL: databaseUrl, ASSAY_CATALOG: catalog, ...modelEnv, ...options.env },
    });
}

/** Done beforehand, so that the baseline pays neither time nor memory for being TypeScript. */
function compileBaseline(): string {
  const source = join(import.meta.dirname, "baseline/server.ts");
  const program = join(dirname(source), "node_modules/.cache/server.mjs");
  mkdirSync(dirname(program), { recursive: true });
  writeFileSync(program, stripTypeScriptTypes(readFileSync(source, "utf8")));
  return program;
}

export function baseline({ databaseUrl, catalog }: Setting): Subject {
  const program = compileBaseline();
  return async (modelEnv) => {
    const { child, output, ended } = startProcess(process.execPath, [program], {
      env: { NODE_ENV: "production", DATABASE_URL: databaseUrl, CATALOG: catalog, ...modelEnv },
    });
    await Promise.race([once(child.stdout, "data"), ended]);
    const url = /^Listening on (\S+)/.exec(output.stdout)?.[1];
    if (!url) throw new Error(`The baseline did not start:\n${output.stderr}`);
    return {
      pid: child.pid!,
      url,
      headers: {},
      fetch: (path, init) => fetch(url + path, init),
      async stop() {
        child.kill("SIGKILL");
        await ended;
      },
    };
  };
}

/** A running subject with a mock model of its own. */
export interface Rig {
  server: Running;
  model: MockModel;
  stop(): Promise<void>;
}

export async function startRig(subject: Subject): Promise<Rig> {
  const model = await startModel("anthropic");
  const server = await subject(model.env);
  return { server, model, stop: () => server.stop().finally(() => model.stop()) };
}

/** The size of the requests since the last call, which the mock then forgets. */
export function takeSentBytes(model: MockModel): number {
  return model.requests.splice(0).reduce((sum, { raw }) => sum + Buffer.byteLength(raw), 0);
}
