/** The audit log, retention, metrics and logs. */
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { type Server, startAssay } from "../support/assay.ts";
import { testFolder, testServer } from "../support/fixtures.ts";
import type { Json } from "../support/json.ts";
import { sqlCall, USAGE } from "../support/model.ts";
import { runProcess } from "../support/process.ts";
import { REVENUE_SQL, useShop } from "../support/shop.ts";

const shop = useShop();

async function entries(server: Server, query = ""): Promise<Json[]> {
  return (await server.get(`/api/audit?${query}`)).body.entries;
}

const outline = (found: Json[]) =>
  found.toReversed().map(({ action, verdict, subject }) => [action, verdict, subject]);

/** A store in a file of its own, which the test may change between servers. */
async function ownStore() {
  const file = join(testFolder(), "store.db");
  const env = { ASSAY_STORE: `sqlite:${file}` };
  const run = async (sql: string) => {
    const { stdout, stderr } = await runProcess("sqlite3", [file, sql], { env: {} });
    expect(stderr).toBe("");
    return stdout.trim();
  };
  await (await testServer({ env })).stop();
  return { env, run };
}

const manyEntries = (count: number, at: string) => `
  INSERT INTO audit (at, actor, via, source, chat_id, action, verdict, detail, subject)
  SELECT '${at}', 'ada', 'api', 'default', '', 'statement', 'ok', '', 'SELECT ' || value
  FROM generate_series(1, ${count})`;

describe("the audit log", () => {
  test("holds a turn's question, statements and verdicts", async () => {
    const { model, server } = await shop.start();
    model.enqueue(
      { calls: [sqlCall("DELETE FROM orders")] },
      { calls: [sqlCall(REVENUE_SQL)] },
      { text: "January made 120.00." },
    );
    const started = new Date().toISOString();

    await server.post("/api/ask", { chatId: "c", question: "Revenue?" });

    const found = await entries(server, "chat=c");
    expect(outline(found)).toEqual([
      ["question", "ok", "Revenue?"],
      ["statement", "refused", "DELETE FROM orders"],
      ["statement", "ok", REVENUE_SQL],
      ["answer", "ok", "Revenue?"],
    ]);
    expect(found[0].detail).toContain("figures 1, unsupported 0");
    expect(found[1]).toMatchObject({ user: "admin", via: "api", source: "default", chat: "c" });
    expect(found[1].detail).toMatch(/^3 rows in /);
    expect(found[1].at >= started && found[1].at <= new Date().toISOString()).toBe(true);
  });

  test("survives a crash just after the answer, and the chat's deletion", async () => {
    const home = testFolder();
    const { model, server, settings } = await shop.start({ home });
    model.enqueue({ calls: [sqlCall(REVENUE_SQL)] }, { text: "Done." });
    await server.post("/api/ask", { chatId: "c", question: "Revenue?" });
    await server.kill();

    const again = await testServer({ env: settings, home });
    expect((await again.fetch("/api/chats/c", { method: "DELETE" })).status).toBe(204);

    const found = await entries(again, "chat=c");
    expect(found.map(({ action }) => action)).toEqual(
      expect.arrayContaining(["answer", "statement", "question"]),
    );
  });

  test("holds what was proposed for approval, and what the user made of it", async () => {
    const { model, server } = await shop.start({ env: { ASSAY_APPROVAL: "always" } });
    model.enqueue({ calls: [sqlCall("SELECT 1"), sqlCall("SELECT 2")] }, { text: "Done." });
    const paused = (await server.post("/api/ask", { chatId: "c", question: "Count?" })).body;

    await server.post("/api/ask", {
      chatId: "c",
      approvals: [
        { id: paused.approvals[0].id, approved: true, sql: "SELECT 10" },
        { id: paused.approvals[1].id, approved: false, reason: "Not now" },
      ],
    });

    const found = await entries(server, "action=approval");
    expect(outline(found)).toEqual([
      ["approval.request", "ok", "SELECT 1"],
      ["approval.request", "ok", "SELECT 2"],
      ["approval.grant", "ok", "SELECT 10"],
      ["approval.reject", "ok", "SELECT 2"],
    ]);
    expect(found[0].detail).toBe("Not now");
    expect(outline(await entries(server, "action=statement"))).toEqual([
      ["statement", "ok", "SELECT 10"],
    ]);
  });

  test("keeps out an engine's error that quotes a row", async () => {
    const { server } = await shop.start();

    const reply = await server.post("/api/sql", { sql: "SELECT name::int FROM customers" });

    expect(reply.body.error.message).toContain("Zoë");
    const [entry] = await entries(server, "action=statement");
    expect(entry).toMatchObject({ verdict: "sql_error", detail: "" });
  });

  test("filters, with the user's text as plain text", async () => {
    const { server } = await shop.start();
    for (const sql of ["SELECT '100%'", "SELECT '1000'", "DROP TABLE orders"])
      await server.post("/api/sql", { sql });
    const subjects = async (query: string) =>
      (await entries(server, `action=statement&${query}`)).map(({ subject }) => subject);
    const [oldest, newest] = [(await entries(server)).at(-1), (await entries(server))[0]];

    expect(await subjects("q=0%25")).toEqual(["SELECT '100%'"]);
    expect(await subjects("q=drop+table")).toEqual(["DROP TABLE orders"]);
    expect(await subjects("verdict=refused")).toEqual(["DROP TABLE orders"]);
    expect(await subjects("user=someone")).toEqual([]);
    expect(await subjects(`from=${oldest.at}&to=${newest.at.slice(0, 10)}`)).toHaveLength(3);
    expect(await subjects("to=2020-01-01")).toEqual([]);
    expect(await subjects("from=2999-01-01")).toEqual([]);
    expect((await server.get("/api/audit?from=yesterday")).body.error.message).toContain("from");
  });

  test("pages and exports a long log whole, and finds a word at its far end", async () => {
    const store = await ownStore();
    await store.run(manyEntries(25_000, "2026-01-01T00:00:00.000Z"));
    await store.run(`UPDATE audit SET subject = '=cmd|"rare", word' WHERE id = 1`);
    const server = await testServer({ env: store.env });

    const first = (await server.get("/api/audit?limit=2")).body;
    const second = await entries(server, `limit=1&before=${first.next}`);
    const rare = (await server.get("/api/audit?q=rare")).body;
    const lines = (await (await server.fetch("/api/audit/export?format=jsonl&user=ada")).text())
      .trimEnd()
      .split("\n");
    const csv = await (await server.fetch("/api/audit/export?q=rare&user=ada")).text();

    expect([...first.entries, ...second].map(({ id }) => id)).toEqual([25_000, 24_999, 24_998]);
    expect(rare).toEqual({ entries: [expect.objectContaining({ id: 1 })] });
    expect(new Set(lines.map((line) => JSON.parse(line).id)).size).toBe(25_000);
    expect(csv).toBe(
      "id,at,user,via,source,chat,action,verdict,detail,subject\r\n" +
        `1,2026-01-01T00:00:00.000Z,ada,api,default,"",statement,ok,"","'=cmd|""rare"", word"\r\n`,
    );
  });
});

test("retention deletes only what is older than its settings", async () => {
  const store = await ownStore();
  const daysAgo = (days: number) => new Date(Date.now() - days * 86_400_000).toISOString();
  const before = await testServer({ env: store.env });
  for (const chatId of ["old", "recent"])
    await before.post("/api/ask", { chatId, question: "Anything?" });
  await before.stop();
  await store.run(`DELETE FROM audit; ${manyEntries(4500, daysAgo(91))};
    ${manyEntries(3, daysAgo(89))};
    UPDATE chats SET updated_at = iif(id = 'old', '${daysAgo(31)}', '${daysAgo(29)}')`);

  await (await testServer({ env: store.env })).stop();
  expect(await store.run("SELECT count(*) FROM chats UNION SELECT count(*) FROM audit")).toBe(
    "2\n4503",
  );
  const server = await testServer({
    env: { ...store.env, ASSAY_CHAT_RETENTION_DAYS: "30", ASSAY_AUDIT_RETENTION_DAYS: "90" },
  });

  await expect.poll(() => entries(server)).toHaveLength(3);
  await server.stop();
  expect(await store.run("SELECT id FROM chats UNION SELECT chat_id FROM turns")).toBe("recent");
});

test("metrics count turns, statements, tokens and replies", async () => {
  const { model, server } = await shop.start();
  model.enqueue({ calls: [sqlCall(REVENUE_SQL), sqlCall("DROP TABLE x")] }, { text: "Done." });
  await server.post("/api/ask", { question: "Revenue?" });
  await server.get("/api/nothing");

  const lines = (await (await server.fetch("/metrics")).text()).trimEnd().split("\n");

  for (const line of lines)
    expect(line).toMatch(/^(# (HELP|TYPE) \w+ .+|\w+(\{(\w+="[^"]*",?)*\})? [\d.e+-]+)$/);
  expect(lines).toEqual(
    expect.arrayContaining([
      'assay_turn_seconds_count{status="complete"} 1',
      'assay_turn_seconds_bucket{status="complete",le="+Inf"} 1',
      'assay_statements_total{verdict="ok"} 1',
      'assay_statements_total{verdict="refused"} 1',
      `assay_model_tokens_total{kind="output"} ${2 * USAGE.outputTokens}`,
      'assay_http_reply_seconds_count{status="404"} 1',
      "assay_turns_running 0",
    ]),
  );
});

test("JSON logs are a line each, and hold no query string", async () => {
  const token = "a-token-for-this-test-only";
  const running = startAssay(["serve"], {
    env: { ASSAY_LOG_FORMAT: "json", ASSAY_LOG_REQUESTS: "true", ASSAY_TOKEN: token },
  });
  const address = () => /Listening on (http[^"]+)/.exec(running.output.stderr)?.[1];
  await expect.poll(address).toBeDefined();

  await fetch(`${address()}/signin?token=${token}`, { redirect: "manual" });
  await fetch(`${address()}/api/chats`, { headers: { authorization: `Bearer ${token}` } });
  running.child.kill("SIGTERM");
  const { stdout, stderr } = await running.ended;

  const lines = stderr
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));
  expect(stdout).toBe("");
  expect(stderr).not.toContain(token);
  expect(lines.filter(({ path }) => path)).toMatchObject([
    { level: "info", method: "GET", path: "/signin", status: 303 },
    { path: "/api/chats", status: 200, user: "admin" },
  ]);
});
