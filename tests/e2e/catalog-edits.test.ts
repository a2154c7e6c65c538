/** Catalog edits that are kept in the store. */
import * as fs from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { runAssay, type Server } from "../support/assay.ts";
import { FILES, makeHome, observe, ORDERS, writeFiles } from "../support/catalog.ts";
import { testDatabase, testFolder, testServer } from "../support/fixtures.ts";
import { runProcess } from "../support/process.ts";

const PATH = "tables/orders.yaml";
const HIDING = `${ORDERS}    hidden: true\n`;
const NEWER = `description: Newer.\n${ORDERS}`;

function editor(server: Server) {
  const change = async (method: string, route: string, body?: string) => {
    const etag = (await server.fetch(`/api/catalog/${route}`)).headers.get("etag");
    const headers: Record<string, string> = etag ? { "if-match": etag } : {};
    return (await server.fetch(`/api/catalog/${route}`, { method, headers, body })).status;
  };
  return {
    ...observe(server),
    read: async (route: string) => (await server.fetch(`/api/catalog/${route}`)).text(),
    put: (path: string, text: string) => change("PUT", `files/${path}`, text),
    remove: (route: string) => change("DELETE", route),
    edits: async () => (await server.get("/api/catalog/files")).body.edits,
  };
}

/** Each replica has a folder of its own. */
async function deployment() {
  const [{ env }, store] = await Promise.all([makeHome(), testDatabase()]);
  const settings = (folder: string) => ({ ...env, ASSAY_STORE: store.url, ASSAY_CATALOG: folder });
  const replica = async (files = {}) => {
    const folder = testFolder({ ...FILES, ...files });
    return { ...editor(await testServer({ env: settings(folder) })), folder };
  };
  return { store, settings, replica };
}

test("catalog check says that it leaves out the store's edits", async () => {
  const { settings, replica } = await deployment();
  const { put, folder } = await replica();
  const check = async () =>
    (await runAssay(["catalog", "check"], { env: settings(folder) })).stderr;

  expect(await check()).toBe("");
  await put(PATH, HIDING);
  expect(await check()).toContain("edits to 1 of its files");
});

test("an edit reaches replicas and commands, is exported, and retires once deployed", async () => {
  const { store, settings, replica } = await deployment();
  const [a, b] = await Promise.all([replica(), replica()]);

  expect(await a.put(PATH, "name: [")).toBe(422);
  expect(await a.put(PATH, HIDING)).toBe(204);
  expect(await a.select("total FROM orders")).toBe("refused");
  await expect.poll(() => b.select("total FROM orders")).toBe("refused");
  expect(fs.readFileSync(join(a.folder, PATH), "utf8")).toBe(ORDERS);
  const long = `notes/${"n".repeat(120)}.md`;
  expect(await Promise.all([a.put(long, "Long."), b.put("glossary.md", "# Terms\n")])).toEqual([
    201, 201,
  ]);
  expect(await b.remove("files/tables/staff.yaml")).toBe(204);

  const unpacked = testFolder();
  const input = new Uint8Array(await (await a.server.fetch("/api/catalog/export")).arrayBuffer());
  expect((await runProcess("tar", ["-x", "-C", unpacked], { input })).status).toBe(0);
  expect(fs.readFileSync(join(unpacked, long), "utf8")).toBe("Long.");

  const checkout = testFolder(FILES);
  const env = settings(checkout);
  expect((await runAssay(["sql", "SELECT total FROM orders"], { env })).stderr).toContain("hidden");
  expect((await runAssay(["catalog", "export"], { env })).status).toBe(0);
  expect(await runProcess("diff", ["-r", checkout, unpacked])).toMatchObject({ status: 0 });

  fs.cpSync(checkout, a.folder, { recursive: true });
  fs.rmSync(join(a.folder, "tables/staff.yaml"));
  await expect
    .poll(() => store.query("SELECT path FROM assay.catalog_edits WHERE retired = 0"))
    .toEqual([]);
  expect(await b.read(`files/${PATH}`)).toBe(HIDING);
  expect(await b.select("total FROM orders")).toBe("refused");
  writeFiles(a.folder, { [PATH]: `${ORDERS}# Shown again.\n` });
  await expect.poll(() => a.select("total FROM orders")).toBe("ok");
  writeFiles(a.folder, { [PATH]: ORDERS });
  await expect.poll(() => a.read(`files/${PATH}`)).toBe(ORDERS);
  expect(await a.edits()).toEqual([]);
  expect(
    await store.query(
      "SELECT action, verdict FROM assay.audit WHERE subject = 'tables/staff.yaml'",
    ),
  ).toEqual([["catalog.delete", "ok"]]);
});

test("a newer deployed file wins, but what the edit hid stays hidden until it is resolved", async () => {
  const { replica } = await deployment();
  const running = await replica();
  await running.put(PATH, HIDING);
  writeFiles(running.folder, { [PATH]: NEWER });
  const started = await replica({ [PATH]: NEWER });

  for (const each of [running, started]) {
    await expect.poll(each.problems).toMatchObject([{ path: PATH, conflict: true }]);
    expect(await each.edits()).toMatchObject([{ path: PATH, conflict: true }]);
    expect(await each.read(`files/${PATH}`)).toBe(NEWER);
    expect(await each.read(`edits/${PATH}`)).toBe(HIDING);
    expect([await each.select("id FROM orders"), await each.select("total FROM orders")]).toEqual([
      "ok",
      "refused",
    ]);
  }

  const merged = `${NEWER}    hidden: true\n`;
  expect(await started.put(PATH, merged)).toBe(409);
  expect(await started.put(`${PATH}?resolve=true`, merged)).toBe(204);
  await expect.poll(running.problems).toEqual([]);
  expect(await running.read(`files/${PATH}`)).toBe(merged);

  expect(await running.remove(`edits/${PATH}`)).toBe(204);
  await expect.poll(() => started.select("total FROM orders")).toBe("ok");
});

test.each([
  ["lists no such column", { [PATH]: "name: orders\n" }],
  ["shares its columns by an anchor", { [PATH]: "name: orders\ncolumns: &all [{name: id}]\n" }],
  ["has moved", { [PATH]: "", "tables/moved.yaml": ORDERS }],
])("the column stays hidden where the deployed file %s", async (_, files) => {
  const { settings, replica } = await deployment();
  await (await replica()).put(PATH, HIDING);

  const env = settings(testFolder({ ...FILES, ...files }));
  const { stdout } = await runAssay(["sql", "--json", "SELECT total FROM orders"], { env });

  expect(JSON.parse(stdout).error.code).toBe("refused");
});

test("the demo's edits do not turn up in a real database", async () => {
  const { home, env } = await makeHome();
  const demo = editor(await testServer({ home }));
  expect(await demo.put("notes.md", "About the demo.")).toBe(201);

  const real = editor(await testServer({ home, env: { DATABASE_URL: env.DATABASE_URL } }));

  expect(await real.edits()).toEqual([]);
});

test("an edit of a generated catalog outlasts new rows, and conflicts with a new column", async () => {
  const { home, env, runSql } = await makeHome();
  const start = async () =>
    editor(
      await testServer({
        home,
        env: { DATABASE_URL: env.DATABASE_URL, ASSAY_CATALOG_REFRESH_MS: "1" },
      }),
    );
  const first = await start();
  expect(await first.put(PATH, HIDING)).toBe(204);
  await first.server.stop();

  await runSql("INSERT INTO orders VALUES (1, 1, 5), (2, 1, 9)");
  const second = await start();
  expect(await second.edits()).toMatchObject([{ conflict: false }]);

  await runSql("ALTER TABLE orders ADD note text");
  await expect.poll(second.edits).toMatchObject([{ conflict: true }]);
  expect([
    await second.select("note FROM orders"),
    await second.select("total FROM orders"),
  ]).toEqual(["ok", "refused"]);
});
