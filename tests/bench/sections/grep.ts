/** `grep -ri` over the large catalog: a call to the jail over MCP, beside whole processes. */
import assert from "node:assert/strict";
import type { Server } from "../../support/assay.ts";
import { makeFolder, removeFolder } from "../../support/folder.ts";
import { runProcess } from "../../support/process.ts";
import { largeCatalog } from "../large-catalog.ts";
import { judge, summarise } from "../report.ts";
import type { Section } from "../section.ts";
import { assay } from "../subjects.ts";

const PATTERNS = [
  { kind: "Literal", pattern: "refund", atLeast: 5 },
  { kind: "Alternation", pattern: "invoice|refund|churn", atLeast: 1 },
  { kind: "Classes", pattern: "[0-9]{2}-[0-9]{2}", atLeast: 1 },
  { kind: "Classes alone", pattern: "[a-z]{3}[0-9]{2}", atLeast: 1 },
];

interface Search {
  ms: number;
  stdout: string;
}

async function searchInJail(server: Server, pattern: string): Promise<Search> {
  const params = { name: "executeCommand", arguments: { command: `grep -riE '${pattern}' .` } };
  const started = performance.now();
  const { body } = await server.post("/mcp", {
    jsonrpc: "2.0",
    id: 1,
    method: "tools/call",
    params,
  });
  return { ms: performance.now() - started, stdout: body.result.structuredContent.stdout };
}

/** Timed by the shell, because starting a process from Node adds milliseconds. */
async function searchWith(command: string[], pattern: string, cwd: string): Promise<Search> {
  const { stdout, stderr } = await runProcess(
    "bash",
    ["--norc", "-c", 'TIMEFORMAT=%3R; time "$@"', "bash", ...command, pattern, "."],
    { cwd, env: { PATH: "/usr/bin:/bin", LC_ALL: "C.UTF-8" } },
  );
  assert.match(stderr, /^[\d.]+\n$/);
  return { ms: Number(stderr) * 1000, stdout };
}

export const grep: Section = async (plan) => {
  const catalog = makeFolder(largeCatalog());
  const server = await assay({ ...plan, catalog })();
  const table = [
    ["`grep -riE` over 5,000 files, ms", "Assay", "GNU grep", "ripgrep", "Times faster", "Target"],
  ];

  for (const { kind, pattern, atLeast } of PATTERNS) {
    const times: number[][] = [[], [], []];
    // The first round starts a worker and warms the page cache.
    for (let round = 0; round <= plan.rounds * 2; round++) {
      const searches = [
        await searchInJail(server, pattern),
        await searchWith(["grep", "-riE"], pattern, catalog),
        await searchWith(["rg", "-i"], pattern, catalog),
      ];
      const found = searches.map(({ stdout }) => stdout.trimEnd().split("\n").sort());
      assert.equal(found[1].length, 500);
      for (const lines of found) assert.deepEqual(lines, found[1]);
      if (round > 0) searches.forEach(({ ms }, index) => times[index].push(ms));
    }
    table.push([
      `${kind}: \`${pattern.replaceAll("|", "\\|")}\``,
      ...times.map(summarise),
      ...judge(times[2], times[0], { atLeast }),
    ]);
  }
  await server.stop();
  removeFolder(catalog);
  return table;
};
