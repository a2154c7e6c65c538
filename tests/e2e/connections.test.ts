/** Sources that administrators add at run time. */
import * as fs from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { withToken } from "../support/accounts.ts";
import { runAssay, type Server } from "../support/assay.ts";
import { makeHome } from "../support/catalog.ts";
import { testDatabase, testFolder, testServer } from "../support/fixtures.ts";
import type { Json } from "../support/json.ts";
import { testMysqlDatabase } from "../support/mysql.ts";
import { testReplicas } from "../support/replicas.ts";

const ROUTE = "/api/connections";
const PASSWORD = "hunter2-quokka";
const KEY = "k".repeat(32);

const send = (server: Server, method: string, name: string, body?: unknown) =>
  withToken(server, server.token).send(method, `${ROUTE}/${name}`, body);
const listed = async (server: Server): Promise<Json[]> =>
  (await server.get(ROUTE)).body.connections;
const marker = async (server: Server) => {
  const { body } = await server.post("/api/sql", { source: "crm", sql: "SELECT * FROM marker" });
  return body.error?.code ?? body.rows[0][0];
};
const marked = (mark: string) =>
  testDatabase({ sql: `CREATE TABLE marker AS SELECT '${mark}'::text AS mark` });

test("a connection is tested, added, replaced and removed, on every replica", async () => {
  const [first, second, { replicas, store }] = await Promise.all([
    marked("first"),
    marked("second"),
    testReplicas({ ASSAY_ALLOWED_HOSTS: "127.0.0.1", ASSAY_SECRET_KEY: KEY }),
  ]);
  const [a, b] = replicas;
  const url = first.urlFor("postgres", PASSWORD);
  const missing = { url: url.replace(first.name, "no_such_database") };

  const tested = await a.post(`${ROUTE}/test`, { url });
  expect(tested.body).toMatchObject({ ok: true, engine: "postgres", database: first.name });
  expect(tested.body.databases).toContain(second.name);
  expect((await a.post(ROUTE, { name: "crm", url })).status).toBe(201);
  expect(await marker(a)).toBe("first");
  await expect.poll(() => marker(b)).toBe("first");
  expect(await listed(b)).toMatchObject([
    { name: "crm", origin: "store", ok: true },
    { name: "default", origin: "settings", demo: true },
  ]);

  const refusals = [
    await b.post(ROUTE, { name: "crm", url }),
    await b.post(ROUTE, { name: "default", url }),
    await b.post(ROUTE, { name: url, url }),
    await send(b, "PUT", "crm", missing),
    await send(b, "DELETE", "nothing"),
  ];
  expect(refusals.map(({ status }) => status)).toEqual([409, 409, 400, 503, 404]);
  expect(await marker(b)).toBe("first");

  expect((await send(b, "PUT", "crm", { url: second.urlFor("postgres", PASSWORD) })).status).toBe(
    204,
  );
  await expect.poll(() => marker(a)).toBe("second");
  const stored = await store.query("TABLE assay.connections");
  expect((await send(a, "DELETE", "crm")).status).toBe(204);
  await expect.poll(() => marker(b)).toBe("not_found");
  await expect
    .poll(() =>
      store.query(
        `SELECT 1 FROM pg_stat_activity WHERE datname IN ('${first.name}', '${second.name}') AND application_name = 'assay'`,
      ),
    )
    .toEqual([]);

  const audit = await store.query("SELECT action, subject, verdict, detail FROM assay.audit");
  await expect
    .poll(() =>
      store.query(
        "SELECT action FROM assay.audit WHERE subject = 'crm' AND verdict = 'ok' ORDER BY action",
      ),
    )
    .toEqual([["connection.add"], ["connection.delete"], ["connection.replace"]]);
  expect(JSON.stringify([tested, refusals, stored, audit, a.output, b.output])).not.toContain(
    PASSWORD,
  );
});

test("testing a MySQL connection lists its databases", async () => {
  const { url, name } = await testMysqlDatabase();
  const server = await testServer({ env: { ASSAY_ALLOWED_HOSTS: "127.0.0.1" } });

  const { body } = await server.post(`${ROUTE}/test`, { url });

  expect(body).toMatchObject({
    ok: true,
    engine: "mysql",
    databases: expect.arrayContaining([name]),
  });
});

test("private hosts, other folders, links out and the store itself are refused", async () => {
  const [{ home }, elsewhere, database] = await Promise.all([
    makeHome(),
    makeHome(),
    testDatabase(),
  ]);
  const outside = join(elsewhere.home, "work.db");
  const store = join(home, "store.db");
  const server = await testServer({
    env: { ASSAY_ALLOWED_PATHS: home, ASSAY_STORE: `sqlite:${store}` },
  });
  const status = async (url: string) => (await server.post(`${ROUTE}/test`, { url })).status;
  fs.symlinkSync(outside, join(home, "link.db"));
  fs.linkSync(store, join(home, "alias.db"));

  expect(await status(`sqlite:${home}/work.db`)).toBe(200);
  expect(await status(database.url)).toBe(403);
  for (const path of [outside, `${home}/link.db`, `${home}/..${outside}`, `${home}/none.db`])
    expect(await status(`sqlite:${path}`), path).toBe(403);
  expect(
    (await server.post(ROUTE, { name: "x", url: `sqlite:${home}/alias.db` })).body.error.message,
  ).toContain("own store");
});

test("a connection's broken catalog folder exposes nothing, and works once mended", async () => {
  const { home, runSql } = await makeHome();
  await runSql("CREATE TABLE marker AS SELECT 'kept' AS mark");
  const file = join(home, "catalogs/crm/tables/marker.yaml");
  fs.mkdirSync(dirname(file), { recursive: true });
  fs.writeFileSync(file, "name: marker\nquokka: [\n");
  const env = { ASSAY_ALLOWED_PATHS: home, ASSAY_SECRET_KEY: KEY };
  const server = await testServer({ home, env });

  expect((await server.post(ROUTE, { name: "crm", url: `sqlite:${home}/work.db` })).status).toBe(
    201,
  );
  const { body } = await server.post("/api/sql", { source: "crm", sql: "SELECT * FROM marker" });
  expect(body.error.message).toBe("the catalog of crm is broken");
  fs.writeFileSync(file, "name: marker\n");
  expect(await marker(server)).toBe("kept");
  fs.writeFileSync(file, "name: marker\nhidden: true\n");
  await expect.poll(() => marker(server)).toBe("refused");
});

test("a wrong or missing key is that source's error, and loses nothing", async () => {
  const { home, runSql } = await makeHome();
  await runSql("CREATE TABLE marker AS SELECT 'kept' AS mark");
  const store = join(testFolder(), "store.db");
  const env = { ASSAY_ALLOWED_PATHS: home, ASSAY_STORE: `sqlite:${store}` };
  const maker = await testServer({ env });
  await maker.post(ROUTE, { name: "crm", url: `sqlite:${home}/work.db` });
  await maker.stop();
  const query = (more = {}) =>
    runAssay(["sql", "--source", "crm", "SELECT * FROM marker"], { env: { ...env, ...more } });

  expect(fs.statSync(`${store}.key`).mode & 0o777).toBe(0o600);
  expect(fs.readFileSync(store, "latin1")).not.toContain("work.db");
  expect((await query()).stdout).toContain("kept");

  const key = fs.readFileSync(`${store}.key`, "utf8");
  fs.rmSync(`${store}.key`);
  expect((await query()).stderr).toMatch(/credential of crm cannot be read.*store.db.key/);
  const wrong = await testServer({ env: { ...env, ASSAY_SECRET_KEY: KEY } });
  expect(await listed(wrong)).toMatchObject([
    { name: "crm", ok: false, error: { message: expect.stringContaining("is not the key") } },
    { name: "default", ok: true },
  ]);
  expect((await query({ ASSAY_SECRET_KEY: key })).stdout).toContain("kept");

  await send(wrong, "PUT", "crm", { url: `sqlite:${home}/work.db` });
  expect(await marker(wrong)).toBe("kept");
});
