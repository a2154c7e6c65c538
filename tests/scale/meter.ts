/** Times jobs, and keeps their costs by name. */
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { percentile } from "../bench/report.ts";
import { resourcesOf } from "../bench/resources.ts";
import { type AssayOptions, runAssay, type Server, startServer } from "../support/assay.ts";
import type { Json } from "../support/json.ts";

/** A job is repeated until this has passed. */
const REPEAT_FOR_MS = 200;
/** Few enough that a job which adds to the store does not change its size by much. */
const MOST_REPEATS = 20;

export interface Cost {
  cpuMs: number;
  latencyMs: number;
  heldMs?: number;
}

export interface Section {
  usual: number;
  unit: string;
  run(meter: Meter, size: number): Promise<void>;
}

/** Does the work, and gives a function that checks its outcome, which is not timed. */
export type Job = () => Promise<() => unknown>;

/** Of every process that this one has started. */
function childrenCpuMs(): number {
  const family = resourcesOf(process.pid).cpuMs;
  const { user, system } = process.cpuUsage();
  return family - (user + system) / 1000;
}

async function repeat(job: Job, cpuMs: () => number, most = MOST_REPEATS): Promise<Cost> {
  const latencies: number[] = [];
  const checks: (() => unknown)[] = [];
  const before = cpuMs();
  const end = performance.now() + REPEAT_FOR_MS;
  do {
    const started = performance.now();
    checks.push(await job());
    latencies.push(performance.now() - started);
  } while (performance.now() < end && checks.length < most);
  const spent = cpuMs() - before;
  for (const check of checks) await check();
  return { cpuMs: spent / checks.length, latencyMs: percentile(latencies, 0.5) };
}

/** The most CPU that the loop's thread spends while one /healthz waits. */
async function longestHold(server: Server, job: Job): Promise<number> {
  const loopMs = () => parseInt(readFileSync(`/proc/${server.pid}/schedstat`, "utf8")) / 1e6;
  let isWorking = true;
  let longest = 0;
  const work = job().finally(() => (isWorking = false));
  while (isWorking) {
    const before = loopMs();
    await (await server.fetch("/healthz")).arrayBuffer();
    longest = Math.max(longest, loopMs() - before);
  }
  const check = await work;
  await check();
  return longest;
}

export class Meter {
  costs = new Map<string, Cost>();

  /** A job in a running server. Its first run also pays for whatever is made on first use. */
  async served(label: string, server: Server, job: Job) {
    const heldMs = await longestHold(server, job);
    this.costs.set(label, { ...(await repeat(job, () => resourcesOf(server.pid).cpuMs)), heldMs });
  }

  /** A job that is the same only once. Its CPU includes that of the health checks. */
  async servedOnce(label: string, server: Server, job: Job) {
    let heldMs = 0;
    const watched: Job = async () => {
      heldMs = await longestHold(server, job);
      return () => {};
    };
    const cost = await repeat(watched, () => resourcesOf(server.pid).cpuMs, 1);
    this.costs.set(label, { ...cost, heldMs });
  }

  async command(
    label: string,
    args: string[],
    options: AssayOptions,
    check: (stdout: string) => unknown,
    repeats?: number,
  ) {
    const job: Job = async () => {
      const { status, stdout, stderr } = await runAssay(args, options);
      assert.equal(status, 0, stdout + stderr);
      return () => check(stdout);
    };
    this.costs.set(label, await repeat(job, childrenCpuMs, repeats));
  }

  /** From nothing until `first` has been answered. */
  async start(label: string, options: AssayOptions, first: (server: Server) => Job) {
    const started = performance.now();
    const server = await startServer(options);
    const heldMs = await longestHold(server, first(server));
    const latencyMs = performance.now() - started;
    this.costs.set(label, { latencyMs, cpuMs: resourcesOf(server.pid).cpuMs, heldMs });
    return server;
  }
}

export function download(
  server: Server,
  path: string,
  init: RequestInit,
  check: (bytes: Buffer) => unknown,
): Job {
  return async () => {
    const response = await server.fetch(path, init);
    const bytes = Buffer.from(await response.arrayBuffer());
    if (!response.ok) assert.fail(`${path}: ${response.status} ${bytes.toString()}`);
    return () => check(bytes);
  };
}

type Check = (body: Json) => unknown;

export function get(server: Server, path: string, check: Check): Job {
  return download(server, path, {}, (bytes) => check(JSON.parse(bytes.toString())));
}

export function posting(body: unknown): RequestInit {
  return { method: "POST", body: typeof body === "string" ? body : JSON.stringify(body) };
}

export function post(server: Server, path: string, body: unknown, check: Check): Job {
  return download(server, path, posting(body), (bytes) => check(JSON.parse(bytes.toString())));
}

export function callTool(server: Server, name: string, input: object, check: Check): Job {
  const message = {
    jsonrpc: "2.0",
    id: 1,
    method: "tools/call",
    params: { name, arguments: input },
  };
  return post(server, "/mcp", message, (body) => {
    if (!body.result?.structuredContent) assert.fail(JSON.stringify(body));
    return check(body.result.structuredContent);
  });
}

/** Runs a job that is not timed. */
export async function perform(job: Job) {
  const check = await job();
  await check();
}
