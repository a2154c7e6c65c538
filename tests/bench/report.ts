/** What the benchmarks share: their options, and the Markdown that they print. */
import { availableParallelism, cpus, loadavg } from "node:os";
import { parseArgs } from "node:util";

export interface Rounds {
  rounds: number;
  seconds: number;
}

export function readOptions(): Rounds & { names: string[] } {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: {
      rounds: { type: "string", default: "5" },
      seconds: { type: "string", default: "2" },
    },
  });
  const [rounds, seconds] = [Number(values.rounds), Number(values.seconds)];
  if (!(Number.isInteger(rounds) && rounds > 0 && seconds > 0)) {
    console.error("--rounds takes a whole number above 0, and --seconds a number above 0");
    process.exit(2);
  }
  return { rounds, seconds, names: positionals };
}

export function printHeading({ rounds, seconds }: Rounds) {
  console.log(
    `Machine: ${availableParallelism()} cores, ${cpus()[0].model}, load ${loadavg()[0]}.`,
  );
  console.log(`${rounds} rounds of ${seconds} s: median (10th to 90th percentile).`);
}

export function percentile(samples: number[], share: number): number {
  const sorted = samples.toSorted((a, b) => a - b);
  const position = (sorted.length - 1) * share;
  const [below, above] = [sorted[Math.floor(position)], sorted[Math.ceil(position)]];
  return below + (above - below) * (position % 1);
}

export function summarise(samples: number[]): string {
  const [median, low, high] = [0.5, 0.1, 0.9].map((share) => round(percentile(samples, share)));
  return low === high ? median : `${median} (${low} to ${high})`;
}

function round(value: number): string {
  return Number(value.toPrecision(3)).toLocaleString("en-US", { maximumFractionDigits: 6 });
}

export function ratioOf(above: number[], below: number[]): number {
  return percentile(above, 0.5) / percentile(below, 0.5);
}

export type Target = { atLeast: number } | { atMost: number };

export function verdict(value: number, target?: Target): string {
  if (!target) return "";
  const [wording, isMet] =
    "atLeast" in target
      ? [`${target.atLeast} or more`, value >= target.atLeast]
      : [`${target.atMost} or less`, value <= target.atMost];
  return `${wording}: ${isMet ? "met" : "**missed**"}`;
}

/** The last two cells of a row: the ratio of two medians, and how it stands to its target. */
export function judge(above: number[], below: number[], target?: Target): string[] {
  const ratio = ratioOf(above, below);
  return [ratio.toFixed(1), verdict(ratio, target)];
}

export const VERSUS_BASELINE = ["Assay", "Baseline", "Times better", "Target"];

/** A row under VERSUS_BASELINE, for a figure of which less is better. */
export function costRow(label: string, ours: number[], theirs: number[], atLeast?: number) {
  const target = atLeast ? { atLeast } : undefined;
  return [label, summarise(ours), summarise(theirs), ...judge(theirs, ours, target)];
}

/** Rows shorter than the heading are filled with empty cells. */
export function printTable([heading, ...rows]: string[][]) {
  const line = (row: string[]) => `| ${heading.map((_, index) => row[index] ?? "").join(" | ")} |`;
  console.log([line(heading), `${"|---".repeat(heading.length)}|`, ...rows.map(line)].join("\n"));
}
