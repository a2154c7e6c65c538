/** What the benchmarks share: their options, and the table that they print. */
import { availableParallelism, cpus, loadavg } from "node:os";
import { parseArgs } from "node:util";

export interface Rounds {
  rounds: number;
  seconds: number;
}

export function readRounds(): Rounds {
  const { values } = parseArgs({
    options: {
      rounds: { type: "string", default: "5" },
      seconds: { type: "string", default: "3" },
    },
  });
  const [rounds, seconds] = [Number(values.rounds), Number(values.seconds)];
  if (!(Number.isInteger(rounds) && rounds > 0 && seconds > 0)) {
    console.error("--rounds takes a whole number above 0, and --seconds a number above 0");
    process.exit(2);
  }
  return { rounds, seconds };
}

export function printHeading({ rounds, seconds }: Rounds) {
  console.log(`Machine: ${availableParallelism()} cores, ${cpus()[0].model}, load ${loadavg()[0]}`);
  console.log(`${rounds} rounds of ${seconds} s: median (10th to 90th percentile)`);
}

export function percentile(samples: number[], share: number): number {
  const sorted = samples.toSorted((a, b) => a - b);
  const position = (sorted.length - 1) * share;
  const [below, above] = [sorted[Math.floor(position)], sorted[Math.ceil(position)]];
  return below + (above - below) * (position % 1);
}

export function summarise(samples: number[]): string {
  const [median, low, high] = [0.5, 0.1, 0.9].map((share) =>
    Number(percentile(samples, share).toPrecision(3)),
  );
  return low === high ? String(median) : `${median} (${low} to ${high})`;
}

export function printTable(rows: string[][]) {
  const widths = rows[0].map((_, index) => Math.max(...rows.map((row) => row[index].length)));
  for (const row of rows) {
    console.log(
      row
        .map((cell, index) => cell.padEnd(widths[index]))
        .join("   ")
        .trimEnd(),
    );
  }
}
