import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";

export type Environment = Record<string, string | undefined>;

export interface Outcome {
  /** The exit status, or the name of the signal that ended the process. */
  status: number | string;
  stdout: string;
  stderr: string;
}

export interface ProcessOptions {
  /** The whole environment; this process's own by default. */
  env?: Environment;
  cwd?: string;
  input?: string | Uint8Array;
}

export interface RunningProcess {
  child: ChildProcessWithoutNullStreams;
  /** What it has written so far. */
  output: { stdout: string; stderr: string };
  ended: Promise<Outcome>;
}

export function startProcess(
  program: string,
  args: string[],
  { env, cwd, input }: ProcessOptions = {},
): RunningProcess {
  // The parent-death signal leaves nothing running when a test runner is killed.
  const child = spawn("setpriv", ["--pdeathsig=KILL", "--", program, ...args], { env, cwd });
  const output = { stdout: "", stderr: "" };
  child.stdout.setEncoding("utf8").on("data", (text: string) => (output.stdout += text));
  child.stderr.setEncoding("utf8").on("data", (text: string) => (output.stderr += text));
  // A program may exit without reading its input; its status tells the rest.
  child.stdin.on("error", () => {}).end(input);
  const ended = new Promise<Outcome>((resolve, reject) => {
    child.on("error", reject);
    child.on("close", (code, signal) => resolve({ status: code ?? String(signal), ...output }));
  });
  return { child, output, ended };
}

export function runProcess(
  program: string,
  args: string[],
  options?: ProcessOptions,
): Promise<Outcome> {
  return startProcess(program, args, options).ended;
}
