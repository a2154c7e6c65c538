/** A schema of many tables, from `catalog init` to the screens that show it. */
import assert from "node:assert/strict";
import type { AssayOptions, Server } from "../../support/assay.ts";
import type { Json } from "../../support/json.ts";
import { startModel } from "../../support/model.ts";
import { callTool, download, get, type Job, type Meter, post, type Section } from "../meter.ts";
import { onEach, range, SOURCES } from "../places.ts";

const NOUNS = `account invoice shipment carrier employee ledger contract refund vendor campaign
  ticket warehouse budget device lesson patient policy recipe route`.split(/\s+/);
const TYPES = ["integer", "varchar(80)", "decimal(10,2)", "date"];
const QUESTION = "Which lighthouse keepers are there?";

const noun = (index: number) => NOUNS[index % NOUNS.length];
const tableName = (index: number) => (index === 1 ? "lighthouse" : `${noun(index)}_${index}`);

/** Tables of 20 columns, each joined to an earlier one. Only the first has a row. */
function schema(count: number): string {
  const tables = range(count).map((table) => {
    const columns = range(18).map((i) => `${noun(table + i)}_${noun(table >> 2)} ${TYPES[i % 4]}`);
    return `CREATE TABLE ${tableName(table)} (id integer PRIMARY KEY, parent integer,
      ${columns.join()}, FOREIGN KEY (parent) REFERENCES ${tableName(table >> 3)} (id));`;
  });
  return `${tables.join("\n")} INSERT INTO ${tableName(0)} (id) VALUES (7)`;
}

function findsLighthouse({ tables }: Json) {
  assert.match(tables[0].name, /lighthouse/);
}

function save(server: Server, path: string, text: string): Job {
  let count = 0;
  return () => {
    const init = { method: "PUT", headers: { "if-match": "*" }, body: `${text}# ${count++}\n` };
    return download(server, path, init, () => {})();
  };
}

/** What does not depend on the engine. */
async function measureUse(meter: Meter, server: Server, options: AssayOptions, size: number) {
  const hasAll = ({ tables }: Json) => assert.equal(tables.length, size);
  const { body: table } = await server.get("/api/catalog/table?table=public.lighthouse");
  const file = `/api/catalog/files/${table.path}`;
  const text = await (await server.fetch(file)).text();
  const jobs: Record<string, Job> = {
    Search: get(server, `/api/catalog/search?q=${encodeURIComponent(QUESTION)}`, findsLighthouse),
    "Search, MCP": callTool(server, "searchCatalog", { query: QUESTION }, findsLighthouse),
    "A turn": post(server, "/api/ask", { question: QUESTION }, ({ answer }) =>
      assert.equal(answer, "None."),
    ),
    "Table list": get(server, "/api/catalog/tables", hasAll),
    Map: post(server, "/api/catalog/map", {}, ({ total }) => assert.equal(total, size)),
    "Names for completion": get(server, "/api/workbench/names", hasAll),
    "Validate a file": post(server, `/api/catalog/validate/${table.path}`, `${text}#\n`, (body) =>
      assert.deepEqual(body.problems, []),
    ),
    "Save a file": save(server, file, text),
  };
  for (const [label, job] of Object.entries(jobs)) await meter.served(label, server, job);
  assert.notEqual(await (await server.fetch(file)).text(), text);
  await meter.command(
    "`catalog search`",
    ["catalog", "search", "--json", QUESTION],
    options,
    (out) => findsLighthouse(JSON.parse(out)),
  );
}

export const catalog: Section = {
  usual: 200,
  unit: "tables",
  run: (meter, size) =>
    onEach(SOURCES, async (source) => {
      await source.run(schema(size));
      const model = await startModel();
      model.always({ text: "None." });
      const options = { home: source.home, env: { DATABASE_URL: source.url, ...model.env } };
      // Each exits with 1 if it finds a difference.
      for (const verb of ["init", "check", "sync"])
        await meter.command(
          `\`catalog ${verb}\`, ${source.name}`,
          ["catalog", verb],
          options,
          () => {},
          verb === "init" ? 1 : undefined,
        );

      const sql = `SELECT id FROM ${tableName(0)}`;
      const server = await meter.start(`Start and query, ${source.name}`, options, (started) =>
        post(started, "/api/sql", { sql }, ({ rows }) => assert.deepEqual(rows, [["7"]])),
      );
      const { tables } = (await server.get("/api/catalog/tables")).body;
      assert.equal(tables.length, size);
      const table = tables.find(({ name }: Json) => name === tableName(0)).id;
      await meter.served(
        `Sample, ${source.name}`,
        server,
        post(server, "/api/catalog/sample", { table }, ({ rows }) => assert.equal(rows[0][0], "7")),
      );
      await meter.served(
        `Drift, ${source.name}`,
        server,
        post(server, "/api/catalog/drift", {}, ({ findings }) => assert.deepEqual(findings, [])),
      );
      if (source.name === "PostgreSQL") await measureUse(meter, server, options, size);
      await server.stop();
      await model.stop();
    }),
};
