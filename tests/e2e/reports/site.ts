/** Assay on each engine, with a catalog folder and a scripted model, shared by a file's tests. */
import { randomUUID } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect } from "vitest";
import { runAssay, type Server, startServer } from "../../support/assay.ts";
import { makeFolder, removeFolder } from "../../support/folder.ts";
import { type ModelRequest, type Reply, startModel } from "../../support/model.ts";
import type { Environment } from "../../support/process.ts";
import { type Engine, ENGINES, openSource, type Source } from "./engines.ts";

export interface Script {
  question: string;
  /** What the model has been sent about this question. */
  requests: ModelRequest[];
}

export interface Site extends Source {
  engine: Engine;
  server: Server;
  /** Makes up a question, to which the model gives these replies in turn. */
  script(...replies: Reply[]): Script;
}

const QUESTION = /Sales last month\? [a-z]{32}/g;

/** It has no digit, which an answer's figure could be traced to. */
function newQuestion(): string {
  const letters = randomUUID()
    .replaceAll("-", "")
    .replace(/\d/g, (digit) => "ghijklmnop"[Number(digit)]);
  return `Sales last month? ${letters}`;
}

async function writeCatalog(engine: Engine, env: Environment): Promise<void> {
  const { status, stderr } = await runAssay(["catalog", "init"], { env });
  expect(status, stderr).toBe(0);
  const mark = (path: string, column: string, hidden: boolean) => {
    const file = join(env.ASSAY_CATALOG!, path);
    const text = readFileSync(file, "utf8");
    writeFileSync(file, text.replace(`- name: ${column}\n`, `$&    hidden: ${hidden}\n`));
  };
  mark("tables/people.yaml", "ssn", true);
  // While anything is hidden, a remote view is read only where it is said to be safe.
  if (engine === "remote") mark("views/order_totals.yaml", "total", false);
}

async function openSite(engine: Engine): Promise<Site> {
  const folder = makeFolder();
  const [source, model] = await Promise.all([openSource(engine, folder), startModel()]);
  const env = {
    ...source.env,
    ...model.env,
    ASSAY_CATALOG: join(folder, "catalog"),
    // Out of reach, so that only cancelling can end a long query.
    ASSAY_QUERY_TIMEOUT_MS: "300000",
    ASSAY_RESUME_GRACE_MS: "100",
  };
  await writeCatalog(engine, env);
  const server = await startServer({ env });

  const scripts = new Map<string, Script & { replies: Reply[] }>();
  model.always((request) => {
    const script = scripts.get(request.raw.match(QUESTION)?.at(-1) ?? "");
    model.requests.length = 0;
    return script ? script.replies[script.requests.push(request) - 1] : { text: "Hello." };
  });

  return {
    engine,
    env,
    server,
    database: source.database,
    script(...replies) {
      const script = { question: newQuestion(), requests: [], replies };
      scripts.set(script.question, script);
      return script;
    },
    async close() {
      await server.stop();
      await Promise.all([model.stop(), source.close()]);
      removeFolder(folder);
    },
  };
}

export const sites = {} as Record<Engine, Site>;

beforeAll(async () => {
  await Promise.all(ENGINES.map(async (engine) => (sites[engine] = await openSite(engine))));
});
afterAll(async () => {
  await Promise.all(Object.values(sites).map(async (site) => site.close()));
});

/** A group for each engine, but for those in `except`, which gives each one's reason. */
export function onEngines(
  define: (engine: Engine) => void,
  except: Partial<Record<Engine, string>> = {},
): void {
  for (const engine of ENGINES) if (!except[engine]) describe(engine, () => define(engine));
}
