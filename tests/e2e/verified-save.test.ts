/** POST /api/catalog/queries */
import { chmodSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { FILES, makeHome, serveCatalog, writeFiles } from "../support/catalog.ts";
import { testServer } from "../support/fixtures.ts";

const ROUTE = "/api/catalog/queries";
const QUERY = { question: "How many orders?", sql: "SELECT count(*) AS orders\nFROM orders" };

async function start(files = {}) {
  const live = await serveCatalog({ ...FILES, ...files });
  return {
    ...live,
    saveQuery: (changes: object = {}) => live.server.post(ROUTE, { ...QUERY, ...changes }),
    saved: () => (existsSync(live.at("queries")) ? readdirSync(live.at("queries")) : []),
  };
}

test("writes readable YAML, and the question is then answered with no model", async () => {
  const { server, saveQuery, at } = await start();
  const ask = async () => (await server.post("/api/ask", { question: "how many orders" })).body;
  expect((await ask()).mode).toBe("unanswered");

  const chart = { chartType: "metric", title: "Orders: all", y: ["orders"] };
  const path = "queries/how-many-orders.yaml";
  expect(await saveQuery({ chart: { ...chart, result: "r7" } })).toMatchObject({
    status: 201,
    body: { path },
  });
  expect(readFileSync(at(path), "utf8")).toBe(`question: How many orders?
sql: |-
  SELECT count(*) AS orders
  FROM orders
chart:
  chartType: metric
  title: "Orders: all"
  y: [orders]
`);
  expect(await ask()).toMatchObject({
    mode: "verified",
    verifiedQuery: { path },
    results: [{ rows: [["0"]] }],
    charts: [chart],
  });
});

test("any question gets a safe file name, and its SQL comes back exactly", async () => {
  const { server, saveQuery } = await start();
  const sql = "SELECT 'a: #b' AS \"x, y\",\r\n\t'  é ' AS z -- note";
  for (const [question, stem] of [
    ["../../Sales/2026: 'net' #1?", "sales-2026-net-1"],
    ["注文は\nいくつ？", "注文は-いくつ"],
    ["Assay", "assay-1"],
    ["List the tables", "list-the-tables"],
    ["x".repeat(500), "x".repeat(60)],
  ]) {
    expect((await saveQuery({ question, sql })).body).toEqual({ path: `queries/${stem}.yaml` });
    expect((await server.post("/api/ask", { question })).body).toMatchObject({
      mode: "verified",
      results: [{ sql }],
    });
  }
});

test("never overwrites a file, and refuses a question that is already verified", async () => {
  const other = "question: Something else\nsql: SELECT 1\n";
  const { saveQuery, at, saved } = await start({ "queries/how-many-orders.yaml": other });
  const replies = await Promise.all([saveQuery(), saveQuery(), saveQuery()]);
  expect(replies.map(({ status }) => status).sort()).toEqual([201, 409, 409]);
  expect(saved().sort()).toEqual(["how-many-orders-2.yaml", "how-many-orders.yaml"]);
  expect(readFileSync(at("queries/how-many-orders.yaml"), "utf8")).toBe(other);

  const { status, body } = await saveQuery({ question: "HOW MANY  ORDERS" });
  expect(status).toBe(409);
  expect(body.error.message).toContain("queries/how-many-orders-2.yaml");
});

test("saves nothing that would not answer", async () => {
  const { saveQuery, saved } = await start();
  for (const [changes, status, message] of [
    [{ sql: "DELETE FROM orders" }, 422, /./],
    [{ sql: "SELECT salary FROM staff" }, 422, /salary/],
    [{ sql: "SELECT totl FROM orders" }, 422, /totl/],
    [{ sql: 1 }, 400, /"sql"/],
    [{ question: " ?! " }, 400, /no words/],
    [{ question: "why ".repeat(50_000) }, 413, /limit/],
    [{ question: "Orders by staff.salary" }, 422, /hides/],
    [{ chart: "bar" }, 400, /"chart"/],
    [{ chart: { chartType: "bar", x: "month", y: ["orders"] } }, 400, /"month"/],
    [{ chart: { chartType: "radar", y: ["orders"] } }, 422, /chartType/],
  ] as const) {
    expect(await saveQuery(changes), String(message)).toMatchObject({
      status,
      body: { error: { message: expect.stringMatching(message) } },
    });
  }
  expect(saved()).toEqual([]);
});

test("saves to the store when the catalog is the demo's, generated or read-only", async () => {
  const { home, folder, env } = await makeHome();
  writeFiles(folder, FILES);
  chmodSync(folder, 0o555);
  onTestFinished(() => chmodSync(folder, 0o755));

  for (const options of [
    {},
    { env: { DATABASE_URL: env.DATABASE_URL } },
    { env, home, obeyModes: true },
  ]) {
    const server = await testServer(options);
    expect((await server.post(ROUTE, { question: "One?", sql: "SELECT 1" })).status).toBe(201);
    expect((await server.post("/api/ask", { question: "one" })).body.answer).toMatch(/verified/i);
    expect((await server.get("/api/catalog/files")).body.edits).toMatchObject([
      { path: "queries/one.yaml" },
    ]);
  }
});

test("the statement that it tries is audited, even if refused", async () => {
  const { server, saveQuery } = await start();
  await saveQuery();
  await saveQuery({ question: "Gone?", sql: "DELETE FROM orders" });

  expect((await server.get("/api/audit?action=statement")).body.entries).toMatchObject([
    { subject: "DELETE FROM orders", verdict: "refused" },
    { subject: QUERY.sql, verdict: "ok" },
  ]);
});
