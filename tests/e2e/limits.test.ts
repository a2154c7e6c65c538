/**
 * Input far past each limit of docs/limits.md is refused by a process that has little memory and
 * little CPU time. Limits that take many users, a slow peer or hours to reach have tests elsewhere.
 */
import { basename, dirname } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { runAssay, type Server, startServer } from "../support/assay.ts";
import { testFolder } from "../support/fixtures.ts";
import { binary } from "../support/paths.ts";
import { createDatabase, type Database } from "../support/postgres.ts";
import { openSocket } from "../support/socket.ts";

const MIB = 1 << 20;

/** ASan maps terabytes and runs slowly, so the optimised build's caps are the ones that count. */
const caps = (seconds: number) =>
  basename(dirname(binary)) === "sanitize"
    ? ["prlimit", `--cpu=${seconds * 10}`]
    : ["prlimit", `--cpu=${seconds}`, `--data=${256 * MIB}`];

const lines = (count: number, line: (i: number) => string) =>
  Array.from({ length: count }, (_, i) => line(i) + "\n").join("");
const times = (power: number) => "{,,,,,,,,,}".repeat(power);

let postgres: Database;
beforeAll(async () => {
  postgres = await createDatabase({ sql: "CREATE TABLE t (id int)" });
});
afterAll(() => postgres.drop());

interface Command {
  args: string[];
  input?: string;
  files?: Record<string, string>;
  onPostgres?: boolean;
}

const sql = (input: string): Command => ({ args: ["sql", "-"], input });
const postgresSql = (input: string): Command => ({ ...sql(input), onPostgres: true });
const sh = (input: string): Command => ({ args: ["sh", "-"], input });
const settings = (text: string): Command => ({ ...sql("SELECT 1"), files: { "assay.yaml": text } });
const catalogFile = (text: string, path = "tables/t.yaml"): Command => ({
  ...postgresSql("SELECT 1"),
  files: { [`semantic-catalog/${path}`]: text },
});
const questions = (text: string): Command => ({ args: ["eval", "q"], files: { q: text } });

const aliasBomb = `name: t\na0: &a0 [x, x]\n${lines(60, (i) => `a${i + 1}: &a${i + 1} [*a${i}, *a${i}]`)}`;

// Functions, so that only one large input is held at a time.
test.each<[string, () => Command, string]>([
  ["standard input", () => sql(" ".repeat(40 * MIB)), "limit of 1024 KiB"],
  ["a question", () => ({ args: ["ask", "-"], input: "x".repeat(MIB) }), "limit of 32 KiB"],
  ["a password", () => ({ args: ["user", "add", "a"], input: "x".repeat(9000) }), "1024 bytes"],
  ["a statement", () => sql(`SELECT 1 ${"+1".repeat(MIB / 4)}`), "the limit is 32768"],
  ["a chain of operators", () => postgresSql(`SELECT 1${"+1".repeat(16000)}`), "nested too deeply"],
  ["a run of signs", () => postgresSql(`SELECT 1${"+-".repeat(16000)}1`), "2000 operator signs"],
  [
    "nested subqueries",
    () => postgresSql(`${"SELECT (".repeat(3000)}SELECT 1${")".repeat(3000)}`),
    "nested too deeply",
  ],
  [
    "stars that multiply",
    () => postgresSql(`${"SELECT *,*,*,*,*,*,*,* FROM (".repeat(30)}SELECT 1${") s".repeat(30)}`),
    "too many columns",
  ],
  [
    "brackets on SQLite",
    () => sql(`SELECT ${"(".repeat(9000)}1${")".repeat(9000)}`),
    "parser stack overflow",
  ],
  ["a cell on SQLite", () => sql("SELECT printf('%.20000000c', 'x')"), "limit of 4194304 bytes"],
  ["a cell on PostgreSQL", () => postgresSql("SELECT repeat('x', 300000000)"), "4194304 bytes"],
  ["a command line", () => sh(`echo ${"a".repeat(MIB / 2)}`), "longer than 64 KiB"],
  ["a brace's range", () => sh("echo {1..999999999}"), "too many words"],
  ["braces that multiply", () => sh(`echo a${times(20)}`), "too many words"],
  ["nested braces", () => sh(`echo ${"{".repeat(60000)}`), "more than 64 braces"],
  ["patterns", () => sh(`grep -r -e${"a".repeat(1000)}{1..9999}`), "longer than 64 KiB"],
  ["a nested pattern", () => sh(`grep -rE '${"(".repeat(60000)}'`), "more than 64 deep"],
  ["a nested find", () => sh(`find . ${"! ".repeat(20000)} -empty`), "more than 64 deep"],
  ["a repeat", () => sh("grep -rE 'a{400000000}'"), "above 32767"],
  ["backtracking", () => sh(`echo ${"a".repeat(99)}b | grep -P '^(a|aa)+$'`), "too much work"],
  ["a pipe", () => sh(`cat tables/orders.yaml${times(5)} | wc -l`), "more than 64 MiB"],
  ["assay.yaml", () => settings("#".repeat(40 * MIB)), "limit of 1024 KiB"],
  ["its nesting", () => settings(`a: ${"[".repeat(MIB / 2)}`), "more than 64 levels"],
  [
    "its sources",
    () => settings(`sources:\n${lines(20000, (i) => `- {name: s${i}, url: x}`)}`),
    "limit of 1000",
  ],
  ["a catalog file", () => catalogFile("#".repeat(40 * MIB)), "limit of 16384 KiB"],
  ["its nesting", () => catalogFile(`name: t\na: ${"[".repeat(15 * MIB)}`), "more than 64 levels"],
  ["its aliases", () => catalogFile(aliasBomb), "limit of 4 MiB"],
  [
    "its columns",
    () => catalogFile(`name: t\ncolumns:\n${lines(100_000, (i) => `- name: c${i}`)}`),
    "at most 10000 columns",
  ],
  ["a catalog's folders", () => catalogFile("", `${"a/".repeat(200)}b.md`), "more than 16 deep"],
  ["a file of questions", () => ({ args: ["eval", "/dev/zero"] }), "limit of 65536 KiB"],
  ["its lines", () => questions(`{"question":"${"x".repeat(40 * MIB)}"}`), "limit of 1024 KiB"],
  [
    "its count",
    () => questions(lines(200_000, () => '{"question":"?","sql":null}')),
    "limit of 100000",
  ],
])("a command refuses %s", async (_, describeCommand, refusal) => {
  const { args, input, files, onPostgres } = describeCommand();

  const { status, stderr } = await runAssay(args, {
    input,
    cwd: testFolder(files),
    env: onPostgres ? { DATABASE_URL: postgres.url, ASSAY_QUERY_TIMEOUT_MS: "50000" } : {},
    launcher: caps(2),
  });

  expect(stderr).toContain(refusal);
  expect([1, 2]).toContain(status);
});

describe("one server", () => {
  let server: Server;
  beforeAll(async () => {
    server = await startServer({ launcher: caps(2) });
  });
  afterAll(() => server.stop());

  const json = JSON.stringify;
  const ping = { jsonrpc: "2.0", id: 1, method: "ping" };
  const long = "x".repeat(3000);

  test.each<[string, string, string | undefined, number, string]>([
    ["nested JSON", "POST /api/sql", "[".repeat(MIB), 400, "nested too deeply"],
    ["JSON values", "POST /api/chat", `[${"0,".repeat(15 * MIB)}0]`, 413, "2000000 JSON values"],
    ["a question", "POST /api/ask", json({ question: long.repeat(300) }), 413, "32 KiB"],
    ["a chat's id", "POST /api/ask", json({ question: "?", chatId: long }), 400, "1 to 128"],
    ["a statement", "POST /api/sql", json({ sql: long.repeat(300) }), 413, "limit is 32768"],
    ["a search of chats", `GET /api/chats?q=${long}`, undefined, 400, "500 characters"],
    ["a page of chats", "GET /api/chats?limit=999999999", undefined, 400, "up to 1000"],
    ["days of usage", "GET /api/usage?days=999999999", undefined, 400, "366"],
    [
      "a catalog search",
      `GET /api/catalog/search?q=${long.repeat(9)}`,
      undefined,
      413,
      "limit of 8 KiB",
    ],
    ["a file's path", `PUT /api/catalog/files/${long}.md`, "", 400, "not the path"],
    ["a user's name", "POST /api/users", json({ name: long }), 400, "128 "],
    ["a password", "POST /api/users", json({ name: "a", password: long }), 400, "1024 bytes"],
    ["a batch", "POST /mcp", json(Array(9000).fill(ping)), 400, "1 to 32 messages"],
    ["a nested message", "POST /mcp", "[".repeat(MIB), 400, "nested too deeply"],
    [
      "a workbook's cell",
      "POST /api/export",
      json({ format: "xlsx", sql: "SELECT printf('%.4000000c', 'x')" }),
      413,
      "32,767 characters",
    ],
  ])("refuses %s", async (_, route, body, status, refusal) => {
    const [method, path] = route.split(" ");

    const response = await server.fetch(path, { method, body });

    expect(await response.text()).toContain(refusal);
    expect(response.status).toBe(status);
  });

  const huge = "content-length: 9999999999\r\n";

  test.each([
    ["GET /api/status", `a: ${"x".repeat(MIB)}\r\n`, 431, "32 KiB"],
    ["GET /api/status", "a: b\r\n".repeat(2000), 431, "200 headers"],
    ["POST /api/signin", huge, 413, "4 KiB"],
    ["POST /api/sql", huge, 413, "1024 KiB"],
    ["POST /mcp", huge, 413, "1024 KiB"],
    ["PUT /api/catalog/files/a.md", huge, 413, "16384 KiB"],
    ["POST /api/chat", huge, 413, "32768 KiB"],
  ])("refuses %s by its head alone (%#)", async (route, headers, status, refusal) => {
    const { socket, received } = await openSocket(server.port);

    socket.write(
      `${route} HTTP/1.1\r\nhost: localhost\r\nauthorization: Bearer ${server.token}\r\n${headers}\r\n`,
    );

    await expect.poll(received).toContain(refusal);
    expect(received()).toMatch(`HTTP/1.1 ${status} `);
  });

  test("and still answers", async () => {
    expect((await server.post("/api/sql", { sql: "SELECT 1" })).body.rows).toEqual([["1"]]);
  });
});
