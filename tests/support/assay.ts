/** Runs the real binary, with no setting or file of the developer's within its reach. */
import { join } from "node:path";
import { makeFolder, removeFolder } from "./folder.ts";
import type { Json } from "./json.ts";
import { binary } from "./paths.ts";
import { type Environment, type Outcome, type RunningProcess, startProcess } from "./process.ts";
import { switchedStore } from "./store.ts";

/** No command exits with this status of its own accord. */
const SANITIZER_STATUS = 99;
const STOP_DEADLINE_MS = 30_000;

export interface AssayOptions {
  /** Settings, added to a clean environment. */
  env?: Environment;
  /** HOME and so the store. Pass the same one twice to restart; by default it is temporary. */
  home?: string;
  /** The home by default. */
  cwd?: string;
  input?: string | Uint8Array;
  /** Has file modes bind it even where the tests run as root. */
  obeyModes?: boolean;
  /** A command that sets the scene, and then becomes the program that is named after it. */
  launcher?: string[];
}

/** Starts `assay ARGS`. `ended` rejects if a sanitizer reported a fault. */
export function startAssay(args: string[], options: AssayOptions = {}): RunningProcess {
  const home = options.home ?? makeFolder();
  const env = {
    PATH: "/usr/bin:/bin",
    LANG: "C.UTF-8",
    HOME: home,
    XDG_STATE_HOME: join(home, "state"),
    XDG_CACHE_HOME: join(home, "cache"),
    XDG_CONFIG_HOME: join(home, "config"),
    XDG_DATA_HOME: join(home, "data"),
    ASAN_OPTIONS: `exitcode=${SANITIZER_STATUS}`,
    UBSAN_OPTIONS: `exitcode=${SANITIZER_STATUS}:halt_on_error=1:print_stacktrace=1`,
    PORT: "0",
    // Counted as ever, but out of reach of a test or benchmark that asks as fast as it can.
    ASSAY_RATE_LIMIT: "1000000",
    ASSAY_REQUEST_LIMIT: "1000000",
    ASSAY_SHUTDOWN_GRACE_MS: "0",
    ASSAY_STORE: switchedStore(home),
    ...options.env,
  };
  const dropsOverride = options.obeyModes && process.getuid?.() === 0;
  const [program, ...before] = [
    ...(dropsOverride ? ["setpriv", "--bounding-set=-dac_override", "--"] : []),
    ...(options.launcher ?? []),
    binary,
  ];
  const running = startProcess(program, [...before, ...args], {
    env,
    cwd: options.cwd ?? home,
    input: options.input,
  });
  const ended = running.ended.then((outcome) => {
    if (!options.home) removeFolder(home);
    if (outcome.status === SANITIZER_STATUS)
      throw new Error(`A sanitizer fired:\n${outcome.stderr}`);
    return outcome;
  });
  // Whoever awaits it later gets the rejection; until then it is not unhandled.
  ended.catch(() => {});
  return { ...running, ended };
}

/** Runs `assay ARGS` to its end. */
export function runAssay(args: string[], options?: AssayOptions): Promise<Outcome> {
  return startAssay(args, options).ended;
}

export interface JsonReply {
  status: number;
  headers: Headers;
  /** Undefined when the reply has no body. */
  body: Json;
}

export interface Server {
  /** `http://127.0.0.1:PORT` */
  url: string;
  port: number;
  pid: number;
  token: string;
  signInUrl: string;
  /** The Authorization header. */
  headers: Record<string, string>;
  output: RunningProcess["output"];
  /** `fetch` with the token, taking a path. */
  fetch(path: string, init?: RequestInit): Promise<Response>;
  get(path: string): Promise<JsonReply>;
  post(path: string, body?: unknown): Promise<JsonReply>;
  /** Rejects unless the server exits with status 0. May be called again. */
  stop(signal?: "SIGTERM" | "SIGINT"): Promise<void>;
  /** Ends it as a crash would. */
  kill(): Promise<void>;
}

export async function readJson(response: Response): Promise<JsonReply> {
  const text = await response.text();
  const { status, headers } = response;
  return { status, headers, body: text === "" ? undefined : JSON.parse(text) };
}

function waitForAddress({ child, output, ended }: RunningProcess, needsLink: boolean) {
  return new Promise<{ url: string; printedToken?: string }>((resolve, reject) => {
    child.stdout.on("data", () => {
      const url = /^Listening on (\S+)\n/m.exec(output.stdout)?.[1];
      const printedToken = /^Sign in: \S+\?token=(\S+)\n/m.exec(output.stdout)?.[1];
      if (url && (printedToken || !needsLink)) resolve({ url, printedToken });
    });
    ended.then(
      ({ status, stderr }) => reject(new Error(`assay serve ended with ${status}:\n${stderr}`)),
      reject,
    );
  });
}

/** Starts `assay serve` on a free port. Without DATABASE_URL it serves the demo shop. */
export async function startServer(options: AssayOptions = {}): Promise<Server> {
  const running = startAssay(["serve"], options);
  const givenToken = options.env?.ASSAY_TOKEN;
  const { url, printedToken } = await waitForAddress(running, !givenToken);
  const token = givenToken || printedToken!;
  const headers = { authorization: `Bearer ${token}` };
  let killed = false;

  const request = (path: string, init: RequestInit = {}) =>
    fetch(url + path, { ...init, headers: { ...headers, ...init.headers } });

  return {
    url,
    port: Number(new URL(url).port),
    pid: running.child.pid!,
    token,
    signInUrl: `${url}/signin?token=${encodeURIComponent(token)}`,
    headers,
    output: running.output,
    fetch: request,
    get: (path) => request(path).then(readJson),
    post: (path, body) =>
      request(path, {
        method: "POST",
        headers: { "content-type": "application/json" },
        body: JSON.stringify(body),
      }).then(readJson),
    async stop(signal = "SIGTERM") {
      if (killed) return;
      running.child.kill(signal);
      const deadline = setTimeout(() => running.child.kill("SIGKILL"), STOP_DEADLINE_MS);
      const { status, stderr } = await running.ended.finally(() => clearTimeout(deadline));
      if (status !== 0) throw new Error(`assay serve ended with ${status}:\n${stderr}`);
    },
    async kill() {
      killed = true;
      running.child.kill("SIGKILL");
      await running.ended;
    },
  };
}
