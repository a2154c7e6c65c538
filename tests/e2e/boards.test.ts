/** Boards and their tiles, in both kinds of store. */
import { describe, expect, test } from "vitest";
import { type Caller, makeUser, withToken } from "../support/accounts.ts";
import type { Server } from "../support/assay.ts";
import { testDatabase, testServer } from "../support/fixtures.ts";
import type { Json } from "../support/json.ts";
import { sqlCall } from "../support/model.ts";
import { uniqueName } from "../support/postgres.ts";
import { REVENUE_CHART, REVENUE_ROWS, REVENUE_SQL, useShop } from "../support/shop.ts";

const shop = useShop();

function pin(server: Server, fields: object = {}) {
  return server.post("/api/tiles", {
    boardName: "Sales",
    title: "One",
    sql: "SELECT 1",
    ...fields,
  });
}

const runTile = (server: Server, id: string) => server.post(`/api/tiles/${id}/run`);
const titlesOf = ({ body }: Json) => body.tiles.map(({ title }: Json) => title);

describe.each(["SQLite", "PostgreSQL"])("in a store on %s", (kind) => {
  async function start() {
    const env = kind === "SQLite" ? {} : { ASSAY_STORE: (await testDatabase()).url };
    const { server, model } = await shop.start({ env });
    return { model, admin: withToken(server, server.token) };
  }

  test("a board is made, run, changed and deleted, by its owner alone", async () => {
    const { admin, model } = await start();
    const other = await makeUser(admin, { role: "administrator" });
    const { board, tile } = (await pin(admin, { sql: REVENUE_SQL, chart: REVENUE_CHART })).body;
    const broken = (await pin(admin, { boardName: " SALES ", title: "Two", sql: "DROP TABLE x" }))
      .body.tile;
    await pin(admin, { boardName: "Ärger" });
    const path = `/api/boards/${board.id}`;

    expect(tile.chart).toEqual({ chartType: "line", x: "month", y: ["revenue"] });
    expect((await admin.get("/api/boards")).body.boards).toMatchObject([
      { name: "Sales", tileCount: 2 },
      { name: "Ärger", tileCount: 1 },
    ]);
    expect((await runTile(admin, broken.id)).body.error.code).toBe("refused");
    const { result, ranAt } = (await runTile(admin, tile.id)).body;
    expect(result.rows).toEqual(REVENUE_ROWS);
    expect(ranAt >= board.updatedAt).toBe(true);
    expect(model.requests).toEqual([]);

    const trespasses = await Promise.all([
      other.get(path),
      other.send("PATCH", path, { name: "Mine" }),
      other.send("DELETE", path),
      pin(other, { boardName: undefined, boardId: board.id }),
      other.send("PATCH", `/api/tiles/${tile.id}`, { title: "Mine" }),
      other.send("DELETE", `/api/tiles/${tile.id}`),
      runTile(other, tile.id),
    ]);
    expect(trespasses.map(({ status }) => status)).toEqual(Array(7).fill(404));
    expect((await other.get("/api/boards")).body.boards).toEqual([]);

    const change = (to: object) => admin.send("PATCH", path, to);
    await admin.send("PATCH", `/api/tiles/${tile.id}`, { title: "Revenue" });
    expect(titlesOf(await change({ order: [broken.id, tile.id] }))).toEqual(["Two", "Revenue"]);
    for (const order of [[tile.id], [tile.id, tile.id], [tile.id, "another"]])
      expect((await change({ order })).status).toBe(409);
    expect((await change({ name: "ärger" })).status).toBe(409);
    expect((await change({ name: "SALES" })).body.tiles).toMatchObject([
      { title: "Two", chart: null },
      { title: "Revenue", chart: tile.chart },
    ]);
    const plain = await admin.send("PATCH", `/api/tiles/${tile.id}`, { chart: null });
    expect(plain.body.tile).toMatchObject({ title: "Revenue", chart: null });
    await admin.send("DELETE", `/api/tiles/${broken.id}`);
    expect(titlesOf(await admin.get(path))).toEqual(["Revenue"]);
    expect((await admin.send("DELETE", path)).status).toBe(204);
    expect((await runTile(admin, tile.id)).status).toBe(404);

    const actions = async () =>
      (await admin.get("/api/audit")).body.entries
        .map(({ action }: Json) => action)
        .filter((action: string) => /^board|^statement/.test(action))
        .toReversed()
        .join(" ");
    await expect
      .poll(actions)
      .toBe(
        "board.pin board.pin board.pin statement statement board.rename board.unpin board.delete",
      );
  });

  test("the limit on tiles holds when pins arrive together", async () => {
    const { admin } = await start();

    const replies = await Promise.all(Array.from({ length: 32 }, () => pin(admin)));

    expect(replies.flatMap(({ body }) => body.error?.message ?? [])).toEqual(
      Array(2).fill("this board already has 30 tiles, which is the limit"),
    );
    expect((await admin.get("/api/boards")).body.boards).toMatchObject([{ tileCount: 30 }]);
  });
});

test("a viewer pins only what their own chat has stored", async () => {
  const { server, model } = await shop.start();
  const [viewer, stranger] = [await makeUser(server), await makeUser(server)];
  model.enqueue({ calls: [sqlCall("SELECT 1"), sqlCall(REVENUE_SQL)] }, { text: "Here." });
  const { chatId } = (await viewer.post("/api/ask", { question: "Revenue?" })).body;
  await viewer.send("PATCH", `/api/chats/${chatId}`, { shared: true });
  const fromChat = (who: Caller, resultId: string, sql?: string) =>
    pin(who, { sql, chatId, resultId });

  expect((await pin(viewer)).status).toBe(403);
  expect((await fromChat(viewer, "r2", "SELECT 2")).status).toBe(400);
  expect((await fromChat(viewer, "r3")).status).toBe(404);
  expect((await fromChat(stranger, "r2")).status).toBe(404);
  expect((await viewer.get("/api/boards")).body.boards).toEqual([]);

  const { tile } = (await fromChat(viewer, "r2")).body;
  await viewer.send("PATCH", `/api/tiles/${tile.id}`, { title: "Two", sql: "SELECT 2" });
  await viewer.send("DELETE", `/api/chats/${chatId}`);
  const reply = await viewer.post(`/api/tiles/${tile.id}/run`, { sql: "SELECT 2" });
  expect(reply.body.result.rows).toEqual(REVENUE_ROWS);
});

test("a tile runs with the sources and the database role that its owner has now", async () => {
  const role = uniqueName("north");
  const database = await testDatabase({
    sql: `CREATE TABLE sales (region text); INSERT INTO sales VALUES ('north'), ('south');
      CREATE ROLE ${role}; GRANT SELECT ON sales TO ${role};
      ALTER TABLE sales ENABLE ROW LEVEL SECURITY; CREATE POLICY p ON sales USING (region = 'north')`,
  });
  const server = await testServer({ env: { DATABASE_URL: database.url } });
  const admin = withToken(server, server.token);
  const user = await makeUser(server, { role: "editor" });
  const { tile } = (await pin(user, { sql: "SELECT count(*) FROM sales" })).body;
  expect((await runTile(user, tile.id)).body.result.rows).toEqual([["2"]]);

  await admin.send("PATCH", `/api/users/${user.name}`, { databaseRole: role });
  expect((await runTile(user, tile.id)).body.result.rows).toEqual([["1"]]);

  await admin.send("PATCH", `/api/users/${user.name}`, { sources: ["another"] });
  expect((await runTile(user, tile.id)).body.error.message).toMatch(/no source called/);
  expect((await pin(user, { source: tile.source })).status).toBe(404);
});

test("a bad pin says what is wrong, and the 101st board is refused", async () => {
  const { server } = await shop.start();
  const faults: [object, RegExp][] = [
    [{ title: undefined }, /needs "title"/],
    [{ title: "a\nb" }, /one line/],
    [{ boardName: "x".repeat(201) }, /limit of 200/],
    [{ boardName: undefined }, /"boardId" or "boardName"/],
    [{ sql: 7 }, /"sql" must be a string/],
    [{ sql: "x".repeat(40_000) }, /the limit is 32768/],
    [{ chart: { ...REVENUE_CHART, chartType: "bar line" } }, /chartType must be/],
    [{ chart: { ...REVENUE_CHART, y: [1] } }, /needs "y"/],
    [{ chart: { ...REVENUE_CHART, x: "x".repeat(20_000) } }, /chart is longer/],
  ];
  for (const [fields, message] of faults)
    expect((await pin(server, fields)).body.error.message).toMatch(message);

  await Promise.all(Array.from({ length: 100 }, (_, i) => pin(server, { boardName: `${i}` })));
  expect((await pin(server)).body.error.message).toMatch(/100 boards/);
  expect((await pin(server, { boardName: "7" })).status).toBe(200);
});

test("a user's boards and history go with them, and old history with old chats", async () => {
  const store = await testDatabase();
  const env = { ASSAY_STORE: store.url };
  const { server } = await shop.start({ env });
  const leaver = await makeUser(server, { role: "editor" });
  for (const who of [server, leaver]) {
    await pin(who);
    for (const sql of ["SELECT 1", "SELECT 2"]) await who.post("/api/workbench/run", { sql });
    await who.get("/api/workbench/history");
  }
  const counts = async () =>
    (
      await store.query(`SELECT (SELECT count(*) FROM assay.boards),
        (SELECT count(*) FROM assay.tiles), (SELECT count(*) FROM assay.runs)`)
    ).join();
  expect(await counts()).toBe("2,2,4");

  await server.fetch(`/api/users/${leaver.name}`, { method: "DELETE" });
  expect(await counts()).toBe("1,1,2");

  await store.query(`UPDATE assay.runs SET ran_at = '2001' WHERE statement = 'SELECT 1';
    UPDATE assay.boards SET updated_at = '2001'`);
  await shop.start({ env: { ...env, ASSAY_CHAT_RETENTION_DAYS: "30" } });
  await expect.poll(counts).toBe("1,1,1");
});
