/** CSV and XLSX, read back by other programs. */
import { once } from "node:events";
import { readdirSync, readFileSync, readlinkSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { describe, expect, onTestFinished, test } from "vitest";
import { makeUser } from "../support/accounts.ts";
import { runAssay, type Server } from "../support/assay.ts";
import { testDatabase, testFolder, testServer } from "../support/fixtures.ts";
import { sqlCall } from "../support/model.ts";
import { testMysqlDatabase } from "../support/mysql.ts";
import { runProcess } from "../support/process.ts";
import { serveStateless } from "../support/remote/servers.ts";
import { SHOP } from "../support/remote/shop.ts";
import { tableTools } from "../support/remote/tools.ts";
import { readCsv, readXlsx } from "../support/sheets.ts";
import { ENDLESS_SQL, useShop } from "../support/shop.ts";

const PAD = "x".repeat(200);
const counting = (last: number, more = "") =>
  `WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ${last})
   SELECT i, '${PAD}' AS pad${more} FROM n`;
/** About 200 MB, which no socket's buffers hold. */
const FLOOD = `WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 1000)
  SELECT a.i, '${PAD}' AS pad FROM n a, n b`;

const TABLE = `CREATE TABLE odd (id int, big bigint, amount decimal(10,2), day date, note text,
    password text);
  INSERT INTO odd VALUES (1, 9007199254740993, -19.95, '2025-03-09', '=1+1', 'p'),
    (2, -5, NULL, '1850-01-01', '', 'p'), (3, NULL, 0.25, NULL, NULL, 'p'),
    (4, 0, 1.75, '2024-02-29', ' 東京, "x"\n😀', 'p');`;
const ODD = `SELECT big, amount AS "=n", day AS d, note AS d FROM odd ORDER BY id`;

const engines = {
  postgres: async () => (await testDatabase({ sql: TABLE })).url,
  mysql: async () => (await testMysqlDatabase({ sql: TABLE })).url,
  sqlite: async () => {
    const path = join(testFolder(), "odd.db");
    await runProcess("sqlite3", [path, TABLE]);
    return `sqlite:${path}`;
  },
};

const shop = useShop();

function ask(who: Server, body: object, signal?: AbortSignal): Promise<Response> {
  const request = JSON.stringify({ format: "csv", ...body });
  return who.fetch("/api/export", { method: "POST", body: request, signal });
}

async function fileOf(who: Server, body: object): Promise<Buffer> {
  const response = await ask(who, body);
  const file = Buffer.from(await response.arrayBuffer());
  expect(response.status, file.toString("utf8", 0, 300)).toBe(200);
  return file;
}

async function refusalOf(who: Server, body: object): Promise<string> {
  const { status, body: reply } = await who.post("/api/export", { format: "csv", ...body });
  return `${status} ${reply.error.message} ${reply.error.hint}`;
}

/** A client that reads only when it is told to. */
function rawExport(server: Server, body: object, version = "1.1") {
  const text = JSON.stringify({ format: "csv", ...body });
  const socket = connect(server.port, "127.0.0.1");
  onTestFinished(() => void socket.destroy());
  socket.write(
    `POST /api/export HTTP/${version}\r\nHost: 127.0.0.1\r\nConnection: close\r\n` +
      `Authorization: Bearer ${server.token}\r\nContent-Length: ${text.length}\r\n\r\n${text}`,
  );
  return socket;
}

async function audited(server: Server) {
  return (await server.get("/api/audit?action=export")).body.entries;
}

/** The files below the folder that the service holds open. */
function heldFiles({ pid }: Server, folder: string): string[] {
  return readdirSync(`/proc/${pid}/fd`).flatMap((fd) => {
    try {
      return [readlinkSync(`/proc/${pid}/fd/${fd}`)].filter((path) => path.startsWith(folder));
    } catch {
      return []; // It was closed meanwhile.
    }
  });
}

describe.each(Object.entries(engines))("on %s", (_, makeDatabase) => {
  test("values survive, and every row comes", async () => {
    const server = await testServer({ env: { DATABASE_URL: await makeDatabase() } });
    const numbers = Array.from({ length: 4000 }, (_, i) => i + 1);

    expect((await fileOf(server, { sql: ODD })).toString()).toBe(
      `\uFEFFbig,"'=n",d,d\r\n9007199254740993,-19.95,2025-03-09,"'=1+1"\r\n` +
        `-5,,1850-01-01,""\r\n,0.25,,\r\n0,1.75,2024-02-29," 東京, ""x""\n😀"\r\n`,
    );
    expect(await readXlsx(await fileOf(server, { sql: ODD, format: "xlsx" }))).toEqual([
      ["big", "=n", "d", "d"],
      ["9007199254740993", -19.95, { date: "2025-03-09T00:00:00" }, "=1+1"],
      [-5, null, "1850-01-01", ""],
      [null, 0.25, null, null],
      [0, 1.75, { date: "2024-02-29T00:00:00" }, ' 東京, "x"\n😀'],
    ]);

    const sql = counting(numbers.length);
    const streamed = await fileOf(server, { sql });
    expect((await readCsv(streamed)).slice(1)).toEqual(numbers.map((i) => [String(i), PAD]));
    expect(streamed.equals(await fileOf(server, { sql, whole: true }))).toBe(true);
    expect((await readXlsx(await fileOf(server, { sql, format: "xlsx" }))).slice(1)).toEqual(
      numbers.map((i) => [i, PAD]),
    );
    expect(await refusalOf(server, { sql: "SELECT * FROM odd" })).toMatch(/^422 .*a hidden column/);
  });

  test("a limit is an error, and a slow client holds the engine back", async () => {
    const env = { ASSAY_EXPORT_MAX_ROWS: "300000", ASSAY_POOL_SIZE: "2" };
    const url = await makeDatabase();
    const server = await testServer({ env: { DATABASE_URL: url, ...env } });
    const stalled = rawExport(server, { sql: FLOOD });
    await once(stalled, "readable");

    expect(await refusalOf(server, { sql: ODD })).toMatch(/^503 exports already hold 1 of/);
    expect((await server.post("/api/sql", { sql: ODD })).status).toBe(200);
    stalled.destroy();
    await expect.poll(async () => (await audited(server))[0]?.verdict).toBe("cancelled");
    expect(parseInt((await audited(server))[0].detail)).toBeLessThan(200_000);
    await fileOf(server, { sql: ODD });

    const run = (rows: number) =>
      runAssay(["sql", "--format", "csv", "--export-max-rows", "3000", counting(rows)], {
        env: { DATABASE_URL: url },
      });
    const [fitting, over] = await Promise.all([run(3000), run(3001)]);
    expect([fitting.status, fitting.stdout.split("\n").length]).toEqual([0, 3002]);
    expect(over.status).toBe(1);
    expect(over.stderr).toContain("more than the 3000 rows");
    expect(over.stdout).toMatch(/\r\n"INCOMPLETE EXPORT: .*ASSAY_EXPORT_MAX_ROWS.*\r\n$/);
  });
});

test("a workbook holds a value as text unless a cell loses nothing", async () => {
  const { server } = await shop.start({ env: { TZ: "Asia/Tokyo" } });
  const cases: [string, unknown][] = [
    ["'NaN'::float8", "NaN"],
    ["'-Infinity'::float8", "-Infinity"],
    ["0.1::float8 + 0.2::float8", "0.30000000000000004"],
    ["1e300::float8", 1e300],
    ["999999999999999", 999999999999999],
    ["1000000000000000", "1000000000000000"],
    ["0.000000000000000000125", 1.25e-19],
    ["19.9000000000000000000", 19.9],
    ["'007'", "007"],
    ["true", true],
    ["timestamp '2025-03-09 02:30:01.25'", { date: "2025-03-09T02:30:01.250000" }],
    ["timestamp '2025-03-09 02:30:01.000001'", "2025-03-09 02:30:01.000001"],
    ["date 'infinity'", "infinity"],
    ["E'a\\x01\\r\\n\\tb\\uFFFF'", "a\x01\r\n\tb\uFFFF"],
    ["'_x0041_ <r><t>&amp;</t></r>'", "_x0041_ <r><t>&amp;</t></r>"],
    ["repeat('é', 32767)", "é".repeat(32767)],
  ];
  const sql = `SELECT ${cases.map(([expression]) => expression).join(", ")}`;

  const [, row] = await readXlsx(await fileOf(server, { sql, format: "xlsx" }));

  expect(row).toEqual(cases.map(([, value]) => value));
  expect(
    await refusalOf(server, { sql: "SELECT repeat('😀', 16384) AS essay", format: "xlsx" }),
  ).toMatch(/^413 row 1 of the column "essay" .* CSV/);
  expect(
    await readCsv(await fileOf(server, { sql: "SELECT '-1+2' a, '@x' b, -1e-7::float8 c" })),
  ).toEqual([
    ["a", "b", "c"],
    ["'-1+2", "'@x", "-1e-07"],
  ]);
  expect(
    await readXlsx(await fileOf(server, { sql: "SELECT 1 a LIMIT 0", format: "xlsx" })),
  ).toEqual([["a"]]);
});

test("a failure midway never looks like a whole file, and names its cause", async () => {
  const env = { ASSAY_EXPORT_MAX_BYTES: "2000000", ASSAY_MAX_RESULT_BYTES: "10000" };
  const { server } = await shop.start({ env });
  const sql = counting(6000, ", 1 / (5000 - i)");

  await expect(fileOf(server, { sql })).rejects.toThrow("terminated");
  expect((await buffer(rawExport(server, { sql }))).toString()).toMatch(
    /^HTTP\/1.1 200[^]*\r\nINCOMPLETE EXPORT: division by zero.*\r\n\r\n$/,
  );
  expect((await buffer(rawExport(server, { sql }, "1.0"))).toString()).toMatch(/^HTTP\/1.1 422/);
  for (const way of [{ whole: true }, { format: "xlsx" }]) {
    expect(await refusalOf(server, { sql, ...way })).toMatch(/^422 division by zero/);
    expect(await refusalOf(server, { sql: FLOOD, ...way })).toContain("ASSAY_EXPORT_MAX_BYTES");
  }
  expect(
    await refusalOf(server, {
      sql: counting(6000, ", repeat('y', i / 5000 * 10000)"),
      whole: true,
    }),
  ).toContain("ASSAY_MAX_RESULT_BYTES");
});

test("memory does not follow the size of an export of narrow rows", async () => {
  // ASan would otherwise hold on to all that is freed.
  const { server } = await shop.start({
    env: { ASAN_OPTIONS: "exitcode=99:quarantine_size_mb=1" },
  });
  const peakKib = () =>
    Number(/VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${server.pid}/status`, "utf8"))![1]);
  const exportRows = async (count: number) => {
    const sql = `SELECT ${Array(20).fill("1").join()} FROM generate_series(1, ${count})`;
    return (await (await ask(server, { sql })).text()).split("\n").length - 2;
  };
  await exportRows(20_000);
  const before = peakKib();

  expect(await exportRows(300_000)).toBe(300_000);
  expect(peakKib() - before).toBeLessThan(10_000);
});

test("time and temporary space have their own errors", async () => {
  const env = { ASSAY_EXPORT_TIMEOUT_MS: "300", TMPDIR: join(testFolder(), "missing") };
  const { server } = await shop.start({ env });
  const result = (await server.post("/api/sql", { sql: "SELECT 1" })).body;

  expect(await refusalOf(server, { sql: ENDLESS_SQL })).toMatch(/^504 .*ASSAY_EXPORT_TIMEOUT_MS/);
  expect(await refusalOf(server, { result, format: "xlsx" })).toMatch(/^500 .*TMPDIR/);
});

test("a client that leaves ends the query, the helper and the file", async () => {
  const folder = testFolder();
  const { server } = await shop.start({ env: { TMPDIR: folder } });
  const sql = `(${counting(4000)}) UNION ALL SELECT count::int, '' FROM (${ENDLESS_SQL}) e`;
  const children = () => readFileSync(`/proc/${server.pid}/task/${server.pid}/children`, "utf8");
  const helpers = () =>
    children()
      .split(" ")
      .filter((pid) => pid && readFileSync(`/proc/${pid}/comm`, "utf8") === "assay-xlsx\n");

  const client = rawExport(server, { sql, format: "xlsx" });
  await expect.poll(() => helpers().length).toBe(1);
  await shop.expectLongQueries(1);
  expect([heldFiles(server, folder).length, readdirSync(folder)]).toEqual([1, []]);
  client.destroy();

  await shop.expectLongQueries(0);
  await expect.poll(() => [heldFiles(server, folder), helpers()]).toEqual([[], []]);

  // The service is stopped with these under way.
  await once(rawExport(server, { sql: FLOOD }), "readable");
  rawExport(server, { sql, format: "xlsx" });
  await expect.poll(() => helpers().length).toBe(1);
  await server.stop();
});

test("one user cannot take all of a small pool's places", async () => {
  const server = await testServer();
  const editor = () => makeUser(server, { role: "editor" });
  const [first, second] = [await editor(), await editor()];
  await once(rawExport(first, { sql: FLOOD }), "readable");

  expect(await refusalOf(first, { sql: "SELECT 1" })).toMatch(/^429 an export of yours/);
  await fileOf(second, { sql: "SELECT 1" });
});

test("no row leaves with a secret column that was added a moment ago", async () => {
  const database = await testDatabase({ sql: `CREATE TABLE wide AS ${counting(4000)}` });
  const server = await testServer({ env: { DATABASE_URL: database.url } });
  const sql = "SELECT * FROM wide";

  await fileOf(server, { sql });
  await database.query("ALTER TABLE wide ADD password text DEFAULT 'hunter2'");

  expect(await refusalOf(server, { sql })).toMatch(/^422 .*a hidden column/);
});

test("a remote source exports what fits in one reply, and refuses the rest", async () => {
  const remote = await serveStateless(tableTools(SHOP).tools);
  onTestFinished(remote.stop);
  const server = await testServer({ env: { DATABASE_URL: remote.url, ASSAY_MAX_ROWS: "1" } });
  const sql = "SELECT id FROM orders";

  expect(await readCsv(await fileOf(server, { sql: `${sql} WHERE id = 1` }))).toEqual([
    ["id"],
    ["1"],
  ]);
  expect(await refusalOf(server, { sql })).toMatch(/^413 .*cannot stream/);
});

test("a viewer exports what is stored for them, and writes no SQL", async () => {
  const { server, model } = await shop.start({ env: { ASSAY_MAX_ROWS: "2" } });
  const [owner, reader] = [await makeUser(server), await makeUser(server)];
  const sql = "SELECT id, random() AS r FROM orders ORDER BY id";
  model.enqueue({ calls: [sqlCall(sql)] }, { text: "Here." });
  await owner.post("/api/ask", { chatId: "mine", question: "Which?" });
  const { messages } = (await owner.get("/api/chats/mine")).body;
  const result = messages[1].parts.find((part: object) => "output" in part).output;
  const stored = { chatId: "mine", resultId: result.id };
  const shown = [["id", "r"], ...result.rows];
  const { tile } = (await owner.post("/api/tiles", { ...stored, title: "T", boardName: "B" })).body;

  expect((await ask(owner, stored)).headers.get("content-disposition")).toBe(
    'attachment; filename="result-first-2-rows.csv"',
  );
  expect(await readCsv(await fileOf(owner, stored))).toEqual(shown);
  expect(await readCsv(await fileOf(reader, { result }))).toEqual(shown);
  for (const subject of [{ ...stored, full: true }, { tileId: tile.id }]) {
    expect(await readCsv(await fileOf(owner, subject))).toHaveLength(6);
    expect(await refusalOf(reader, subject)).toMatch(/^404/);
  }
  await expect
    .poll(async () => (await audited(server))[0])
    .toMatchObject({ subject: sql, detail: "5 rows as csv, in full", verdict: "ok" });
  expect(await refusalOf(owner, { sql })).toMatch(/^403 only editors/);
  expect(await refusalOf(owner, { ...stored, resultId: "r9" })).toMatch(/^404/);
  expect(await refusalOf(reader, stored)).toMatch(/^404/);

  await owner.fetch("/api/chats/mine", { method: "PATCH", body: '{"shared":true}' });
  expect(await readCsv(await fileOf(reader, stored))).toEqual(shown);
  expect(await refusalOf(reader, { ...stored, full: true })).toMatch(/^403/);

  for (const bad of [
    {},
    { ...stored, sql },
    { ...stored, format: "pdf" },
    { ...stored, full: "yes" },
    { result: { ...result, rows: [[]] } },
    { result: { ...result, rows: [[1, 2]] } },
  ])
    expect(await refusalOf(owner, bad)).toMatch(/^400/);
});
