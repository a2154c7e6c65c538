/** The workbench's routes: names, starters, plans and history. */
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { makeUser } from "../support/accounts.ts";
import type { Server } from "../support/assay.ts";
import { testDatabase, testFolder, testServer } from "../support/fixtures.ts";
import type { Json } from "../support/json.ts";
import { testMysqlDatabase } from "../support/mysql.ts";
import { uniqueName } from "../support/postgres.ts";
import { runProcess } from "../support/process.ts";
import { ENDLESS_SQL, useShop } from "../support/shop.ts";

const shop = useShop();

const SCHEMA = `
  CREATE TABLE "Order Book" (id int PRIMARY KEY, "group" varchar(9), status varchar(9),
    "Placed At" timestamp NULL, ssn int, password_hash varchar(9));
  CREATE TABLE vault (id int);
  CREATE INDEX book_status_ssn_idx ON "Order Book" (status, ssn);
  INSERT INTO "Order Book" VALUES (1, 'a', 'open', '2026-01-05 10:00:00', 7, 'x'),
    (2, 'a', 'open', '2026-01-31 23:00:00', 8, 'y'), (3, 'b', 'paid', '2026-03-02 00:00:00', 9, 'z');`;
const CATALOG = {
  "tables/book.yaml": `name: Order Book
columns:
  - {name: id, type: int}
  - {name: group, type: varchar(9), enum_values: [a, b]}
  - {name: status, type: varchar(9)}
  - {name: Placed At, type: timestamp}
  - {name: ssn, type: int, hidden: true}
  - {name: password_hash, type: varchar(9)}
`,
  "tables/vault.yaml": "name: vault\nhidden: true\n",
};
const HIDDEN = /ssn|password|vault/i;

const ENGINES: Record<string, () => Promise<string>> = {
  postgres: async () => (await testDatabase({ sql: SCHEMA })).url,
  mysql: async () => (await testMysqlDatabase({ sql: SCHEMA.replaceAll('"', "`") })).url,
  async sqlite() {
    const file = join(testFolder(), "book.db");
    await runProcess("sqlite3", [file, SCHEMA], { env: {} });
    return `sqlite:${file}`;
  },
};

const run = (server: Server, sql: string) => server.post("/api/workbench/run", { sql });
const plan = (server: Server, sql: string) => server.post("/api/workbench/plan", { sql });
const history = async (server: Server): Promise<Json[]> =>
  (await server.get("/api/workbench/history")).body.history;

test.each(Object.keys(ENGINES))("names, starters and plans on %s", async (engine) => {
  const server = await testServer({
    env: { DATABASE_URL: await ENGINES[engine](), ASSAY_CATALOG: testFolder(CATALOG) },
  });
  const quote = (name: string) => (engine === "mysql" ? `\`${name}\`` : `"${name}"`);

  const { tables } = (await server.get("/api/workbench/names")).body;
  expect(tables).toMatchObject([{ id: "Order Book", quoted: quote("Order Book") }]);
  expect(tables[0].columns.map((column: Json) => column.quoted ?? column.name)).toEqual([
    "id",
    quote("group"),
    "status",
    quote("Placed At"),
  ]);

  const { body } = await server.get("/api/workbench/starters?table=Order%20Book");
  expect(JSON.stringify(body)).not.toMatch(HIDDEN);
  const outcomes = [];
  for (const { kind, sql, chart } of body.starters) {
    const { columns, rows, error } = (await run(server, sql)).body;
    expect(error).toBeUndefined();
    if (chart?.x) expect(columns.map(({ name }: Json) => name)).toEqual([chart.x, ...chart.y]);
    outcomes.push([kind, kind === "browse" ? rows.length : rows.join(" ")]);
  }
  expect(outcomes).toEqual([
    ["browse", 3],
    ["count", "3"],
    ["category", "a,2 b,1"],
    ["category", "open,2 paid,1"],
    ["time", "2026-01-01,2 2026-03-01,1"],
  ]);
  expect((await server.get("/api/workbench/starters?table=vault")).status).toBe(404);

  const book = quote("Order Book");
  const indexed = (await plan(server, `SELECT status FROM ${book} WHERE status = 'open'`)).body;
  expect(indexed).toMatchObject({ tables: ["Order Book"], withheld: true });
  expect(indexed.cost).toBeGreaterThan(0);
  expect(indexed.steps[0]).toMatchObject({ depth: 0, subject: "Order Book" });
  expect(JSON.stringify(indexed)).not.toMatch(HIDDEN);

  const nested = `SELECT (SELECT max(id) FROM ${book} b WHERE b.id < a.id) FROM ${book} a`;
  const { steps } = (await plan(server, nested)).body;
  expect(steps.some(({ depth }: Json) => depth > 0)).toBe(true);
  expect((await plan(server, `SELECT ssn FROM ${book}`)).body.error.code).toBe("refused");
});

test("a plan has PostgreSQL's steps and the warnings, runs nothing, and is audited", async () => {
  const { server } = await shop.start();

  const { body } = await plan(
    server,
    "SELECT sum(c.id) FROM customers c JOIN orders o ON o.total = c.id WHERE c.name = 'Zoë'",
  );

  expect(body).toMatchObject({ tables: ["customers", "orders"], rows: 1, withheld: false });
  expect(body.warnings.map(({ code }: Json) => code)).toContain("unknown_join");
  expect(body.steps[0]).toMatchObject({ depth: 0, operation: "Aggregate", cost: body.cost });
  expect(body.steps.find(({ subject }: Json) => subject === "customers").details).toEqual([
    { name: "Filter", text: "(name = 'Zoë'::text)" },
  ]);
  expect((await plan(server, ENDLESS_SQL)).body.rows).toBe(1);
  expect((await plan(server, "SELECT nope FROM orders")).body.error.position).toBe(8);
  expect((await plan(server, "DELETE FROM orders")).body.error.code).toBe("refused");
  await expect
    .poll(async () => (await server.get("/api/audit?action=plan")).body.entries)
    .toHaveLength(4);
  expect(await history(server)).toEqual([]);
});

test("a plan names nothing hidden that a row security policy brings in", async () => {
  const role = uniqueName("reader");
  const database = await testDatabase({
    sql: `CREATE TABLE notes (id int, ssn int); CREATE TABLE memos (id int, api_key text);
      CREATE TABLE papers (id int);
      CREATE TABLE vault (paper int, clearance int) PARTITION BY LIST (clearance);
      CREATE TABLE vault_rest PARTITION OF vault DEFAULT; CREATE INDEX ON vault (paper);
      CREATE TABLE drafts (id int); CREATE TABLE safe (paper int);
      CREATE POLICY p ON drafts USING (EXISTS (SELECT FROM safe s WHERE s.paper < drafts.id));
      ALTER TABLE drafts ENABLE ROW LEVEL SECURITY;
      CREATE POLICY p ON notes USING (ssn > 5); CREATE POLICY p ON memos USING (api_key <> '');
      CREATE POLICY p ON papers USING (id IN (SELECT v.paper FROM vault v WHERE clearance > 3));
      ALTER TABLE notes ENABLE ROW LEVEL SECURITY; ALTER TABLE memos ENABLE ROW LEVEL SECURITY;
      ALTER TABLE papers ENABLE ROW LEVEL SECURITY;
      CREATE ROLE ${role} LOGIN; GRANT SELECT ON ALL TABLES IN SCHEMA public TO ${role}`,
  });
  const catalog = testFolder({
    "tables/notes.yaml": "name: notes\ncolumns: [{name: ssn, hidden: true}]\n",
    "tables/memos.yaml": "name: memos\n",
    "tables/drafts.yaml": "name: drafts\n",
    "tables/safe.yaml": "name: safe\nhidden: true\n",
    "tables/papers.yaml": "name: papers\n",
    "tables/vault.yaml": CATALOG["tables/vault.yaml"],
  });
  const server = await testServer({
    env: { DATABASE_URL: database.urlFor(role), ASSAY_CATALOG: catalog },
  });

  for (const table of ["notes", "memos", "papers", "drafts"]) {
    const { body } = await plan(server, `SELECT id FROM ${table}`);

    expect(body).toMatchObject({ withheld: true, tables: [table] });
    expect(body.steps[0].subject).toBe(table);
    expect(JSON.stringify(body)).not.toMatch(/ssn|api_key|vault|safe|clearance|paper\b/);
  }
});

test("a table of another schema is named with it", async () => {
  const { url } = await testDatabase({
    sql: `CREATE SCHEMA "user"; CREATE TABLE "user"."Log" (id int); CREATE TABLE log (id int)`,
  });
  const server = await testServer({ env: { DATABASE_URL: url } });

  const { tables } = (await server.get("/api/workbench/names")).body;

  const counts = [];
  for (const { id } of tables) {
    const { starters } = (await server.get(`/api/workbench/starters?table=${id}`)).body;
    expect((await run(server, starters[1].sql)).body.rows).toEqual([["0"]]);
    counts.push(starters[1].sql.split("FROM ")[1]);
  }
  expect(counts.toSorted()).toEqual(['"user"."Log"', "log"]);
});

describe("history", () => {
  test("is each editor's own, with a statement's latest outcome", async () => {
    const { server } = await shop.start();
    const [ada, bob] = [
      await makeUser(server, { role: "editor" }),
      await makeUser(server, { role: "editor" }),
    ];
    await run(ada, "SELECT id FROM orders");
    expect((await run(ada, "SELECT nope")).body.error.position).toBe(8);
    await run(ada, " SELECT id FROM orders\n");
    expect((await run(ada, `SELECT 1 -- ${"x".repeat(40_000)}`)).status).toBe(413);

    const kept = await history(ada);
    expect(kept).toMatchObject([
      { sql: "SELECT id FROM orders", outcome: { rows: 5, truncated: false } },
      { sql: "SELECT nope", outcome: { error: "sql_error" } },
    ]);
    expect(await history(bob)).toEqual([]);

    await bob.send("DELETE", `/api/workbench/history/${kept[0].id}`);
    const left = await ada.send("DELETE", `/api/workbench/history/${kept[1].id}`);
    expect(left.body.history).toEqual([kept[0]]);
    await ada.send("DELETE", "/api/workbench/history");
    expect(await history(ada)).toEqual([]);
    await expect
      .poll(async () => (await server.get("/api/audit?action=statement")).body.entries)
      .toHaveLength(4);
  });

  test("keeps the latest 200", async () => {
    const { server } = await shop.start();
    await run(server, "SELECT 'first'");
    await history(server);
    await Promise.all(
      Array.from({ length: 4 }, async (_, lane) => {
        for (let i = 0; i < 50; i++) await run(server, `SELECT ${lane}, ${i}`);
      }),
    );

    const kept = (await history(server)).map(({ sql }) => sql);

    expect(kept).toHaveLength(200);
    expect(kept).not.toContain("SELECT 'first'");
  });

  test("has a statement that was cancelled, which ends in the database", async () => {
    const { server } = await shop.start();
    const leaving = new AbortController();
    const body = JSON.stringify({ sql: ENDLESS_SQL });
    const reply = server.fetch("/api/workbench/run", {
      method: "POST",
      body,
      signal: leaving.signal,
    });
    await shop.expectLongQueries(1);

    leaving.abort();

    await expect(reply).rejects.toThrow();
    await shop.expectLongQueries(0);
    await expect.poll(() => history(server)).toMatchObject([{ outcome: { error: "cancelled" } }]);
  });
});

test("a viewer gets none of it", async () => {
  const viewer = await makeUser((await shop.start()).server);

  const replies = await Promise.all([
    run(viewer, "SELECT 1"),
    plan(viewer, "SELECT 1"),
    ...["names", "starters?table=orders", "history"].map((to) =>
      viewer.get(`/api/workbench/${to}`),
    ),
  ]);

  expect(replies.map(({ status }) => status)).toEqual([403, 403, 403, 403, 403]);
});
