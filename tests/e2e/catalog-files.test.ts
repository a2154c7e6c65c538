/** The /api/catalog/files routes. */
import * as fs from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { readJson, type Server } from "../support/assay.ts";
import {
  FILES,
  JOINS,
  makeHome,
  manyTables,
  ORDERS,
  serveCatalog,
  STAFF,
  writeFiles,
} from "../support/catalog.ts";
import { testServer } from "../support/fixtures.ts";
import { repository } from "../support/paths.ts";

const ROUTE = "/api/catalog/files";
const PATH = "tables/orders.yaml";

function filesOf(server: Server) {
  const read = (path: string) => server.fetch(`${ROUTE}/${path}`);
  const send = (method: string, path: string, headers = {}, body?: string | Buffer<ArrayBuffer>) =>
    server.fetch(`${ROUTE}/${path}`, { method, headers, body }).then(readJson);
  return {
    read,
    current: async (path: string) => ({ "if-match": (await read(path)).headers.get("etag")! }),
    put: (path: string, body: string | Buffer<ArrayBuffer>, headers = {}) =>
      send("PUT", path, headers, body),
    remove: (path: string, headers = {}) => send("DELETE", path, headers),
  };
}

async function start(files?: Parameters<typeof serveCatalog>[0]) {
  const live = await serveCatalog(files);
  return { ...live, ...filesOf(live.server) };
}

/** `fetch` would resolve dot segments before sending. */
function sendVerbatim({ port, headers }: Server, method: string, path: string) {
  return new Promise<number | undefined>((resolve, reject) => {
    const options = { host: "127.0.0.1", port, method, path, headers: { ...headers } };
    request(options, (response) => resolve(response.resume().statusCode))
      .on("error", reject)
      .end(method === "PUT" ? "x" : undefined);
  });
}

test("lists the files and serves their exact bytes, as text that no browser runs", async () => {
  const bytes = Buffer.from(`\ufeff${ORDERS}`.replaceAll("\n", "\r\n"));
  const { server, read } = await start({
    ...FILES,
    [PATH]: bytes,
    "notes/a b+é.html": "<script>1</script>",
    "empty.yaml": "",
    ".env": "x",
  });

  expect((await server.get(ROUTE)).body).toEqual({
    edits: [],
    files: ["empty.yaml", "notes/a b+é.html", PATH, "tables/staff.yaml"],
  });
  expect(Buffer.from(await (await read(PATH)).arrayBuffer())).toEqual(bytes);
  expect(await (await read("tables/staff.yaml")).text()).toBe(STAFF);
  expect((await read("empty.yaml")).status).toBe(200);
  expect(Object.fromEntries((await read("notes/a b+é.html")).headers)).toMatchObject({
    etag: expect.stringMatching(/^"[0-9a-f]{32}"$/),
    "content-type": "text/plain; charset=utf-8",
    "x-content-type-options": "nosniff",
  });
  for (const path of ["tables", "tables/none.yaml", `${PATH}/x`])
    expect((await read(path)).status).toBe(404);
  for (const method of ["GET", "PUT", "DELETE"])
    expect((await fetch(`${server.url}${ROUTE}/${PATH}`, { method })).status).toBe(401);
});

test("a write is in force when it is answered, and keeps the file's mode", async () => {
  const { at, put, remove, current, select, status } = await start();
  const text = `${ORDERS}    hidden: true\n`;
  fs.chmodSync(at(PATH), 0o640);

  const replaced = await put(PATH, text, await current(PATH));
  expect(replaced.status).toBe(204);
  expect(await select("total FROM orders")).toBe("refused");
  expect(await current(PATH)).toEqual({ "if-match": replaced.headers.get("etag") });
  expect(fs.readFileSync(at(PATH), "utf8")).toBe(text);
  expect(fs.statSync(at(PATH)).mode & 0o777).toBe(0o640);
  expect(fs.readdirSync(at("tables"))).toEqual(["orders.yaml", "staff.yaml"]);

  expect((await put("views/new/refunds.yaml", "name: refunds\n")).status).toBe(201);
  expect(await select("id FROM refunds")).toBe("ok");

  expect((await remove(PATH, await current(PATH))).status).toBe(204);
  expect(await select("id FROM orders")).toBe("refused");
  expect(fs.existsSync(at(PATH))).toBe(false);
  expect(await status()).toMatchObject({ revision: 4, problems: [] });
});

test("a change must name the version that it replaces", async () => {
  const { at, save, put, remove, current } = await start();
  const stale = await current(PATH);
  save({ [PATH]: `${ORDERS}# mine\n` });

  expect(await put(PATH, ORDERS, stale)).toMatchObject({
    status: 412,
    body: { error: { code: "stale" } },
  });
  expect((await remove(PATH, stale)).status).toBe(412);
  expect((await put(PATH, ORDERS)).status).toBe(428);
  expect((await remove(PATH)).status).toBe(428);
  expect((await put(PATH, ORDERS, { "if-none-match": "*" })).status).toBe(412);
  expect((await put("new.md", "x", stale)).status).toBe(412);
  expect((await remove("new.md", stale)).status).toBe(404);
  expect(fs.readFileSync(at(PATH), "utf8")).toContain("# mine");

  const either = `${stale["if-match"]}, ${(await current(PATH))["if-match"]}`;
  expect((await put(PATH, ORDERS, { "if-match": either })).status).toBe(204);
  expect((await put("new.md", "x", { "if-none-match": "*" })).status).toBe(201);
});

test("a version still counts once a proxy that compresses has weakened it", async () => {
  const { put, current } = await start();
  const weak = { "if-match": `W/${(await current(PATH))["if-match"]}` };

  expect((await put(PATH, `${ORDERS}# one\n`, weak)).status).toBe(204);
  expect((await put(PATH, `${ORDERS}# two\n`, weak)).status).toBe(412);
});

test("of concurrent writers to one version, exactly one wins", async () => {
  const { at, put, current } = await start();
  const version = await current(PATH);
  const texts = Array.from({ length: 20 }, (_, i) => `${ORDERS}# ${i}\n`);

  const statuses = await Promise.all(
    texts.map(async (text) => (await put(PATH, text, version)).status),
  );

  expect(statuses.filter((status) => status === 412)).toHaveLength(19);
  expect(fs.readFileSync(at(PATH), "utf8")).toBe(texts[statuses.indexOf(204)]);
});

test("a change that would break the catalog is refused, and leaves no trace", async () => {
  const files = { ...FILES, "relationships/joins.yaml": JOINS };
  const { folder, put, remove, current, status } = await start(files);
  const before = fs.readdirSync(folder, { recursive: true });
  const staff = "tables/staff.yaml";
  const refusal = (cause: RegExp, place = {}) => ({
    status: 422,
    body: { error: { code: "catalog_error", message: expect.stringMatching(cause), ...place } },
  });

  expect(await put(PATH, `${ORDERS}\thidden: true\n`, await current(PATH))).toMatchObject(
    refusal(/tab/, { path: PATH, line: 5, column: 1 }),
  );
  expect(await put("views/again.yaml", "# A copy\nname: orders\n")).toMatchObject(
    refusal(/already described/, { line: 2 }),
  );
  expect(await put("glossary.md", Buffer.from([0x41, 0x0a, 0xe9]))).toMatchObject(
    refusal(/UTF-8/, { line: 2, column: 1 }),
  );
  expect(await put(staff, "name: staff\n", await current(staff))).toMatchObject(refusal(/salary/));
  expect(await remove(staff, await current(staff))).toMatchObject(refusal(/relationship/));

  expect(fs.readdirSync(folder, { recursive: true })).toEqual(before);
  expect(await status()).toMatchObject({ revision: 1, problems: [] });
});

test("the last table cannot be deleted", async () => {
  const { remove, current } = await start({ [PATH]: ORDERS });
  expect((await remove(PATH, await current(PATH))).status).toBe(422);
});

test("a broken file blocks no other write, and can be read and mended", async () => {
  const { save, read, put, current, problems } = await start();
  save({ [PATH]: "name: [" });

  expect((await put("glossary.md", "# Terms\n")).status).toBe(201);
  expect(await problems()).toMatchObject([{ path: PATH }]);
  expect(await (await read(PATH)).text()).toBe("name: [");
  expect((await put(PATH, ORDERS, await current(PATH))).status).toBe(204);
  expect(await problems()).toEqual([]);
});

test("no path leaves the folder, or reaches what the catalog passes over", async () => {
  const { server, home, at, save, read, put, remove } = await start();
  writeFiles(home, { "outside/note.md": "outside" });
  save({ ".env": "x", "assay.yaml": "x" });
  const paths = [
    ...["../outside/note.md", "%2e%2e/outside/note.md", "tables%2F..%2F..%2Foutside%2Fnote.md"],
    ...["..%5Coutside", encodeURIComponent(join(home, "outside/note.md")), "tables//x.yaml"],
    ...["tables/", "x.md%00.txt", "%ff.md", ".env", "assay.yaml", "x".repeat(256)],
    `${"a/".repeat(17)}x.md`,
  ];
  for (const path of paths) {
    for (const method of ["GET", "PUT", "DELETE"])
      expect(await sendVerbatim(server, method, `${ROUTE}/${path}`), path).toBe(400);
  }

  fs.symlinkSync(join(home, "outside"), at("linked"));
  fs.symlinkSync(join(home, "outside/note.md"), at("linked.md"));
  expect((await read("linked/note.md")).status).toBe(404);
  expect((await read("linked.md")).status).toBe(409);
  for (const path of ["linked/note.md", "linked/new.md", "linked.md", "tables"]) {
    expect((await put(path, "x", { "if-match": "*" })).status).toBe(400);
    expect((await remove(path, { "if-match": "*" })).status).toBe(400);
  }
  expect(fs.readdirSync(join(home, "outside"))).toEqual(["note.md"]);
  expect(fs.readFileSync(join(home, "outside/note.md"), "utf8")).toBe("outside");
});

test("a file past the limit is refused by its declared length", async () => {
  const { server } = await start();
  const headers = { ...server.headers, "content-length": 16 * 1024 * 1024 + 1 };
  const status = await new Promise((resolve, reject) => {
    request(`${server.url}${ROUTE}/big.md`, { method: "PUT", headers }, (response) =>
      resolve(response.resume().statusCode),
    )
      .on("error", reject)
      .flushHeaders();
  });
  expect(status).toBe(413);
});

test("a change to a read-only folder goes to the store", async () => {
  const { home, folder, env } = await makeHome();
  writeFiles(folder, FILES);
  fs.chmodSync(join(folder, "tables"), 0o555);
  const { put, current } = filesOf(await testServer({ env, home, obeyModes: true }));

  const reply = await put(PATH, "name: orders\n", await current(PATH));

  fs.chmodSync(join(folder, "tables"), 0o755);
  expect(reply.status).toBe(204);
  expect(fs.readFileSync(join(folder, PATH), "utf8")).toBe(ORDERS);
});

test.each(["demo", "generated"])("a %s catalog can be read and changed", async (origin) => {
  const { env } = await makeHome();
  const server = await testServer({
    env: origin === "demo" ? {} : { DATABASE_URL: env.DATABASE_URL },
  });
  const { read, put, remove, current } = filesOf(server);

  expect((await server.get(ROUTE)).body.files).toContain(PATH);
  expect(await (await read(PATH)).text()).toContain(
    origin === "demo"
      ? fs.readFileSync(join(repository, "catalog/example", PATH), "utf8")
      : "total",
  );
  const edited = `${await (await read(PATH)).text()}# Edited.\n`;
  expect((await put(PATH, edited, await current(PATH))).status).toBe(204);
  expect(await (await read(PATH)).text()).toBe(edited);
  expect((await remove("schema-overview.md", await current("schema-overview.md"))).status).toBe(
    204,
  );
  expect((await server.get(ROUTE)).body.files).not.toContain("schema-overview.md");
});

test("stopping in the middle of writes leaves each file whole or absent", async () => {
  const { server, at, put } = await start({ ...FILES, ...manyTables(1000) });
  const text = "A line of notes.\n".repeat(10_000);
  const writes = [1, 2, 3, 4].map((i) => put(`notes/${i}.md`, text));
  const settled = Promise.allSettled(writes);

  await Promise.race(writes);
  await sleep(20);
  await server.stop();

  await settled;
  const written = fs.readdirSync(at("notes"));
  expect(written).not.toEqual([]);
  for (const name of written) {
    expect(name).toMatch(/^\d\.md$/);
    expect(fs.readFileSync(at(`notes/${name}`), "utf8")).toBe(text);
  }
});
