/** Several sources in assay.yaml. */
import { createServer, type AddressInfo, type Socket } from "node:net";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { makeUser } from "../support/accounts.ts";
import { runAssay } from "../support/assay.ts";
import { FILES, makeHome, writeFiles } from "../support/catalog.ts";
import { testDatabase, testModel, testServer } from "../support/fixtures.ts";
import type { Json } from "../support/json.ts";

const ROWS = "SELECT 1 UNION SELECT 2 UNION SELECT 3 UNION SELECT 4";
const TWO = `max_rows: 3
sources:
  - name: work
    url: sqlite:work.db
    catalog: catalog
    max_rows: 2
  - name: other
    url_env: OTHER_URL
`;

async function twoSources(yaml = TWO) {
  const { home, folder } = await makeHome();
  writeFiles(folder, FILES);
  writeFiles(home, { "assay.yaml": yaml });
  return { home, folder, env: { OTHER_URL: "sqlite:work.db" } };
}

const names = (body: Json) => body.sources.map((source: Json) => source.name);

test("each source has its catalog and limits, and a user sees only theirs", async () => {
  const options = await twoSources(`\uFEFF${TWO.replaceAll("\n", "\r\n")}`);
  const server = await testServer(options);
  const run = async (source: string, sql: string) =>
    (await server.post("/api/sql", { source, sql })).body;

  expect((await run("", ROWS)).rows).toHaveLength(2);
  expect((await run("other", ROWS)).rows).toHaveLength(3);
  expect((await run("work", "SELECT salary FROM staff")).error.code).toBe("refused");
  expect((await run("other", "SELECT salary FROM staff")).rows).toEqual([]);
  expect((await run("othr", ROWS)).error.hint).toBe("Did you mean other?");

  const limited = await makeUser(server, { name: "kim", role: "editor", sources: ["other"] });
  const { body } = await limited.get("/api/status");
  expect([body.user, names(body)]).toEqual([{ name: "kim", role: "editor" }, ["other"]]);
  expect((await limited.post("/api/sql", { sql: ROWS })).body.rows).toHaveLength(3);
  expect((await limited.post("/api/sql", { source: "work", sql: ROWS })).status).toBe(404);

  const viewer = await makeUser(server);
  const problems = async (who: typeof server) =>
    (await who.get("/api/status")).body.sources[0].catalog.problems;
  writeFiles(options.folder, { "tables/staff.yaml": "name: staff\n" });
  await expect.poll(async () => JSON.stringify(await problems(server))).toContain("salary");
  expect(await problems(viewer)).toEqual([]);
});

test("commands take --source, a flag beats an entry, and doctor covers all", async () => {
  const options = await twoSources();
  const count = async (...flags: string[]) =>
    JSON.parse((await runAssay(["sql", "--json", ...flags, ROWS], options)).stdout).rows.length;

  expect(
    await Promise.all([count(), count("--source", "other"), count("--max-rows", "4")]),
  ).toEqual([2, 3, 4]);
  expect((await runAssay(["sql", "--source", "x", ROWS], options)).stderr).toContain("work, other");
  await runAssay(["catalog", "init", "--source", "other"], options);
  expect(existsSync(join(options.home, "catalogs/other/tables/notes.yaml"))).toBe(true);

  const doctor = await runAssay(["doctor", "--json"], { home: options.home });
  expect(JSON.parse(doctor.stdout).checks.filter((c: Json) => c.name === "database")).toMatchObject(
    [
      { source: "work", status: "ok" },
      { source: "other", status: "failed", message: expect.stringContaining("OTHER_URL") },
    ],
  );
});

test.each([
  ["sqlite:./work.db", ["default", "work", "other"]],
  ["sqlite:work.db", ["work", "other"]],
])("DATABASE_URL=%s is a source unless an entry has taken it", async (url, expected) => {
  const { home, env } = await twoSources();
  const server = await testServer({ home, env: { ...env, DATABASE_URL: url } });
  expect(names((await server.get("/api/status")).body)).toEqual(expected);
});

test.each([
  ["sources:\n- {name: a, url: x, max_row: 1}", /assay.yaml:2:.*Did you mean max_rows\?/s],
  ["sources:\n- {name: a, ulr_env: X}", /Did you mean url_env\?/],
  ["sorces: []", /Did you mean sources\?/],
  ["sources:\n- {name: a, url: x, port: 1}", /whole service/],
  ["sources:\n- {name: a}", /needs a name, and a url/],
  ["sources:\n- {name: a/b, url: x}", /ASCII letters/],
  ["sources:\n- {name: a, url: x}\n- {name: a, url: y}", /two sources/],
  ["sources:\n  a: {url: x}", /is a list/],
  ["sources:\n- {name: a, url_env: 'postgres://u:hunter2@h/d'}", /name of an environment variable/],
  ["sources:\n- {name: a, url: 'oracle://u:hunter2@h'}", /the url of a does not start/],
])("%j is refused with its cause", async (yaml, cause) => {
  const { status, stderr } = await runAssay(["sql", "SELECT 1"], await twoSources(yaml));
  expect(status).not.toBe(0);
  expect(stderr).toMatch(cause);
  expect(stderr).not.toContain("hunter2");
});

test("a source that hangs holds up neither the status nor the others", async () => {
  const sockets: Socket[] = [];
  const silent = createServer((socket) => sockets.push(socket.on("error", () => {})));
  await new Promise<void>((resolve) => silent.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => {
    for (const socket of sockets) socket.destroy();
    silent.close();
  });
  const { port } = silent.address() as AddressInfo;
  const server = await testServer({
    home: (await twoSources()).home,
    env: { OTHER_URL: `postgres://u@127.0.0.1:${port}/d?connect_timeout=3600` },
  });

  expect((await server.post("/api/sql", { sql: ROWS })).status).toBe(200);
  expect((await server.get("/api/status")).body.sources).toMatchObject([
    { ok: true },
    { ok: false, error: { code: "timeout" } },
  ]);
});

test("the store's schema is refused even where a catalog names it", async () => {
  const database = await testDatabase({ sql: "CREATE TABLE public.notes (id int)" });
  const { home, folder } = await makeHome();
  const env = { ASSAY_STORE: database.url, DATABASE_URL: `${database.url}?application_name=x` };
  const generated = await testServer({ env });
  expect((await generated.get("/api/catalog/files")).body.files).toEqual([
    "schema-overview.md",
    "tables/notes.yaml",
  ]);

  await database.query("CREATE VIEW public.peek AS SELECT title FROM assay.chats");
  writeFiles(folder, {
    "tables/chats.yaml": "name: chats\nschema: assay\n",
    "views/peek.yaml": "name: peek\n",
  });
  const [table, view] = await Promise.all(
    ["assay.chats", "peek"].map((name) =>
      runAssay(["sql", `TABLE ${name}`], { home, env: { ...env, ASSAY_CATALOG: folder } }),
    ),
  );
  expect(table.stderr).toContain("own store");
  expect(view).toMatchObject({ status: 1, stderr: expect.stringContaining("hidden") });
});

test("a user called assay finds its own tables, not the store's", async () => {
  const database = await testDatabase({
    sql: `DO $$ BEGIN CREATE ROLE assay LOGIN SUPERUSER; EXCEPTION WHEN duplicate_object THEN END $$;
      CREATE TABLE public.users AS SELECT 'mine' AS whose`,
  });
  const url = database.urlFor("assay");
  const server = await testServer({ env: { ASSAY_STORE: url, DATABASE_URL: url } });

  expect((await server.post("/api/sql", { sql: "TABLE users" })).body.rows).toEqual([["mine"]]);
});

test("an administrator can test the model", async () => {
  const model = await testModel();
  const [server, without] = await Promise.all([testServer({ env: model.env }), testServer()]);
  model.enqueue({ text: "OK" });

  expect((await server.post("/api/model/test")).body).toMatchObject({
    ok: true,
    provider: "anthropic",
  });
  model.enqueue({ fail: { status: 401, message: "No." } });
  expect(await server.post("/api/model/test")).toMatchObject({
    status: 502,
    body: { error: { code: "model_error" } },
  });
  expect((await without.post("/api/model/test")).body.error.hint).toContain("ANTHROPIC_API_KEY");
});
