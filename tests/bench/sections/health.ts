/** How long /healthz waits while the server does its longest jobs, on the large catalog. */
import assert from "node:assert/strict";
import { appendFileSync } from "node:fs";
import { Agent, get } from "node:http";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Server } from "../../support/assay.ts";
import { makeFolder, removeFolder } from "../../support/folder.ts";
import { runProcess } from "../../support/process.ts";
import { largeCatalog } from "../large-catalog.ts";
import { judge, percentile, summarise } from "../report.ts";
import type { Section } from "../section.ts";
import { assay } from "../subjects.ts";

const SLOW_ROWS = 2_000_000;
const EXPORTED_ROWS = 500_000;

const agent = new Agent({ keepAlive: true });

function probe(server: Server): Promise<number> {
  const started = performance.now();
  return new Promise((resolve, reject) => {
    get(`${server.url}/healthz`, { agent }, (reply) => {
      assert.equal(reply.statusCode, 200);
      reply.resume().on("end", () => resolve(performance.now() - started));
    }).on("error", reject);
  });
}

/** Repeats the job for at least `seconds`, and probes every millisecond meanwhile. */
async function probeDuring(server: Server, job: () => Promise<unknown>, seconds: number) {
  const end = performance.now() + seconds * 1000;
  let isWorking = true;
  const work = (async () => {
    while (performance.now() < end) await job();
  })().finally(() => (isWorking = false));
  const waits: number[] = [];
  while (isWorking) {
    waits.push(await probe(server));
    await sleep(1);
  }
  await work;
  return waits;
}

async function querySlowly(server: Server) {
  const sql = `SELECT count(*) FROM generate_series(1, ${SLOW_ROWS})`;
  const { body } = await server.post("/api/sql", { sql });
  assert.deepEqual(body.rows, [[String(SLOW_ROWS)]], JSON.stringify(body));
}

async function reload(server: Server, catalog: string) {
  const revision = async () => (await server.get("/api/status")).body.sources[0].catalog.revision;
  const before = await revision();
  appendFileSync(join(catalog, "tables/1.yml"), "# Edited\n");
  while ((await revision()) === before) await sleep(100);
}

/** Other processes read the file, which would hold up this one's probes. */
async function exportRows({ url, token }: Server) {
  const sql = `SELECT n, 'Order ' || n AS label, n * 0.25 AS amount
    FROM generate_series(1, ${EXPORTED_ROWS}) n`;
  const { stdout, stderr } = await runProcess(
    "sh",
    ["-c", 'curl -sSf --oauth2-bearer "$1" -d @- "$2" | wc -l', "sh", token, `${url}/api/export`],
    { env: { PATH: "/usr/bin:/bin" }, input: JSON.stringify({ format: "csv", sql }) },
  );
  assert.equal(Number(stdout), EXPORTED_ROWS + 1, stderr);
}

export const health: Section = async (plan) => {
  const catalog = makeFolder(largeCatalog());
  const server = await assay({ ...plan, catalog })();
  const states = Object.entries({
    Idle: () => sleep(100),
    "Slow queries": () => querySlowly(server),
    "Reloading 5,000 files": () => reload(server, catalog),
    "Exporting 500,000 rows": () => exportRows(server),
  }).map(([label, job]) => ({ label, job, tails: [] as number[], longest: 0 }));

  await probeDuring(server, () => querySlowly(server), 1);
  for (let round = 0; round < plan.rounds; round++) {
    for (const state of states) {
      const waits = await probeDuring(server, state.job, plan.seconds);
      state.tails.push(percentile(waits, 0.99));
      state.longest = Math.max(state.longest, ...waits);
    }
  }
  await server.stop();
  removeFolder(catalog);
  return [
    ["`/healthz`, ms", "99th percentile", "Longest", "Times idle", "Target"],
    ...states.map(({ label, tails, longest }, index) => [
      label,
      summarise(tails),
      summarise([longest]),
      ...(index > 0 ? judge(tails, states[0].tails, { atMost: 5 }) : []),
    ]),
  ];
};
