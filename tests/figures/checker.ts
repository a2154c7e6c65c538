/** Runs the figure checker, through the program built from check.c. */
import { runProcess } from "../support/process.ts";

export interface Result {
  sql: string;
  cut?: boolean;
  columns: { name: string; type?: string; number: boolean }[];
  rows: (string | null)[][];
}

export interface Job {
  results: Result[];
  question: string;
  answers: string[];
}

export interface Verdict {
  nanoseconds: number;
  /** Offsets count bytes. */
  figures: { text: string; offset: number; supported: boolean; how: string }[];
}

/** Gives a verdict for each answer of each job. */
export async function check(program: string, jobs: Job[]): Promise<Verdict[][]> {
  const input = jobs.map((job) => `${JSON.stringify(job)}\n`).join("");
  const { status, stdout, stderr } = await runProcess(program, [], { input });
  if (status !== 0) throw new Error(`${program} ended with ${status}:\n${stderr}`);
  return stdout
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));
}
