/** Runs the named sections at both sizes, and prints a table. Run it through scripts/bench-scale. */
import { availableParallelism, cpus, loadavg } from "node:os";
import { printTable, summarise } from "../bench/report.ts";
import { type Cost, Meter, type Section } from "./meter.ts";
import { audit } from "./sections/audit.ts";
import { boards } from "./sections/boards.ts";
import { catalog } from "./sections/catalog.ts";
import { chat, chats } from "./sections/chats.ts";
import { embeddings } from "./sections/embeddings.ts";
import { exports, rows } from "./sections/rows.ts";
import { users } from "./sections/users.ts";

const sections: Record<string, Section> = {
  catalog,
  rows,
  exports,
  chat,
  chats,
  users,
  boards,
  audit,
  embeddings,
};

async function costsAt(section: Section, size: number): Promise<Map<string, Cost>> {
  const meter = new Meter();
  await section.run(meter, size);
  return meter.costs;
}

function rowOf(label: string, usual: Cost, large: Cost): string[] {
  const both = (key: "cpuMs" | "latencyMs") =>
    `${summarise([usual[key]])} → ${summarise([large[key]])}`;
  const growth = (large.cpuMs / usual.cpuMs).toFixed(1);
  return [label, both("cpuMs"), growth, both("latencyMs"), large.heldMs?.toFixed(0) ?? ""];
}

const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(sections);
const unknown = names.find((name) => !Object.hasOwn(sections, name));
if (unknown) {
  console.error(
    `No section is called '${unknown}'. Choose from: ${Object.keys(sections).join(" ")}`,
  );
  process.exit(2);
}

console.log(
  `Machine: ${availableParallelism()} cores, ${cpus()[0].model}, load ${loadavg()[0]}.\n`,
);
const table = [["Job", "CPU, ms", "Growth", "Latency, ms", "Loop held, ms"]];
for (const name of names) {
  const section = sections[name];
  const sizes = [section.usual, section.usual * 10];
  console.error(`Measuring ${name}`);
  const usual = await costsAt(section, sizes[0]);
  const large = await costsAt(section, sizes[1]);
  table.push([
    `**${sizes.map((size) => size.toLocaleString("en-US")).join(" → ")} ${section.unit}**`,
  ]);
  for (const [label, cost] of usual) table.push(rowOf(label, cost, large.get(label)!));
}
printTable(table);
