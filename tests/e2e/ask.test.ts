/** The routes that answer in plain JSON: /api/ask, /api/sql and /api/status. */
import { describe, expect, test } from "vitest";
import { lastMessage, openChat, partsOf, proseOf, say, storedMessages } from "../support/chat.ts";
import { testServer } from "../support/fixtures.ts";
import { MODEL_KEY, protocols, sqlCall, USAGE } from "../support/model.ts";
import {
  ENDLESS_SQL,
  REVENUE_CHART,
  REVENUE_ROWS,
  REVENUE_SQL,
  revenueChartCall,
  useShop,
} from "../support/shop.ts";

const shop = useShop();

describe("/api/ask", () => {
  test.each(protocols)("answers through %s, and follows up in the same chat", async (protocol) => {
    const { model, server } = await shop.start({ protocol });
    model.enqueue(
      { calls: [sqlCall(REVENUE_SQL), revenueChartCall] },
      { text: ["March ", "leads."] },
      { calls: [sqlCall("SELECT count(*) FROM orders")] },
      { text: "Five." },
    );

    const { status, body } = await server.post("/api/ask", { question: "Revenue by month?" });
    const next = await server.post("/api/ask", { question: "From how many?", chatId: body.chatId });

    expect(status).toBe(200);
    expect(body).toEqual({
      chatId: expect.stringMatching(/^[\w-]{1,128}$/),
      answer: "March leads.",
      results: [expect.objectContaining({ id: "r1", sql: REVENUE_SQL, rows: REVENUE_ROWS })],
      charts: [expect.objectContaining({ ...REVENUE_CHART, result: "r1" })],
      status: "complete",
      figures: [],
      assumptions: [],
      caveats: [],
      warnings: [],
      confidence: "high",
      approvals: [],
      usage: expect.objectContaining({ rounds: 2, outputTokens: 2 * USAGE.outputTokens }),
      mode: "model",
      timeZone: "UTC",
    });
    expect(next.body).toMatchObject({
      chatId: body.chatId,
      results: [{ id: "r2", rows: [["5"]] }],
      charts: [],
    });
    expect(model.requests[2].raw).toContain("March leads.");
    expect((await storedMessages(server, body.chatId)).map(proseOf)).toEqual([
      "Revenue by month?",
      "March leads.",
      "From how many?",
      "Five.",
    ]);
  });

  test("reports a provider's failure as 502 and a stop as 409", async () => {
    const { model, server } = await shop.start();
    model.enqueue({ fail: { status: 403, message: "Not in your region" } }, { ending: "hang" });

    expect(await server.post("/api/ask", { question: "Hello" })).toMatchObject({
      status: 502,
      body: {
        error: { code: "model_error", message: expect.stringContaining("Not in your region") },
      },
    });

    const stopped = server.post("/api/ask", { question: "Hello", chatId: "slow" });
    await expect.poll(() => model.requests).toHaveLength(2);
    await server.post("/api/chat/slow/stop");
    expect(await stopped).toMatchObject({ status: 409, body: { error: { code: "cancelled" } } });
  });
});

describe("/api/sql", () => {
  test("returns exact cells under columns that keep their order and names", async () => {
    const { server } = await shop.start();
    const sql = `SELECT 9007199254740993::bigint AS n, 19.90::numeric(4,2) AS n, true AS "2025", NULL::text AS t`;

    const { body } = await server.post("/api/sql", { sql });

    expect(body).toMatchObject({
      sql,
      columns: [
        { name: "n", kind: "number" },
        { name: "n", kind: "number" },
        { name: "2025", kind: "boolean" },
        { name: "t", kind: "text" },
      ],
      rows: [["9007199254740993", "19.90", "true", null]],
    });
  });

  test("says when it cut the rows", async () => {
    const { server } = await shop.start({ env: { ASSAY_MAX_ROWS: "4" } });

    expect((await server.post("/api/sql", { sql: "SELECT id FROM orders" })).body).toMatchObject({
      rows: { length: 4 },
      truncated: true,
      warnings: [{ code: "truncated", message: expect.stringMatching(/\b4\b/) }],
    });
  });

  test.each([
    ["DROP TABLE orders", 422, { code: "refused" }],
    [
      "SELECT 'é', totl FROM orders",
      422,
      { code: "sql_error", position: 13, hint: expect.stringContaining("total") },
    ],
    // Cut at the NUL, this would run.
    ["SELECT 1\0 WHERE false", 422, { code: "sql_error" }],
    ["SELEC 1", 422, { code: "sql_error", position: 1 }],
    [ENDLESS_SQL, 504, { code: "timeout" }],
    ["SELECT repeat('x', 5000000)", 413, { code: "too_large" }],
  ])("answers %j with %i", async (sql, status, error) => {
    const { server } = await shop.start({ env: { ASSAY_QUERY_TIMEOUT_MS: "2000" } });

    expect(await server.post("/api/sql", { sql })).toMatchObject({ status, body: { error } });
    expect((await server.post("/api/sql", { sql: REVENUE_SQL })).body.rows).toEqual(REVENUE_ROWS);
  });
});

test("/api/status describes the model, the source and the jail, without secrets", async () => {
  const database = shop.database();
  const { server } = await shop.start({
    env: { DATABASE_URL: database.urlFor("postgres", "unused-secret"), ASSAY_MODEL: "some-model" },
  });

  const { body } = await server.get("/api/status");

  expect(body).toEqual({
    version: expect.stringMatching(/^\d+\.\d+\.\d+/),
    user: { name: expect.any(String), role: "administrator" },
    model: { mode: "model", provider: "anthropic", name: "some-model" },
    sources: [
      {
        name: "default",
        engine: "postgres",
        database: database.name,
        demo: false,
        ok: true,
        timeZone: "UTC",
        catalog: { origin: "generated", tables: 2, views: 0, revision: 1, problems: [] },
      },
    ],
    jail: { seccomp: true, namespaces: expect.any(Boolean), landlock: expect.any(Boolean) },
  });
  expect(JSON.stringify([body, server.output])).not.toMatch(
    new RegExp(`unused-secret|${MODEL_KEY}`),
  );
});

describe("without a model", () => {
  test("the demo shop answers each suggested question by running its query", async () => {
    const server = await testServer();
    const { questions } = (await server.get("/api/suggestions")).body;
    expect(questions.length).toBeGreaterThanOrEqual(8);
    expect((await server.get("/api/status")).body).toMatchObject({
      model: { mode: "verified" },
      sources: [{ engine: "sqlite", demo: true, ok: true, catalog: { origin: "demo", views: 1 } }],
    });

    let charts = 0;
    for (const question of questions) {
      const { body } = await server.post("/api/ask", { question });
      expect(body, question).toMatchObject({
        mode: "verified",
        answer: expect.stringMatching(/verified/i),
      });
      const [{ sql, rows }] = body.results;
      expect(rows, question).not.toEqual([]);
      expect((await server.post("/api/sql", { sql })).body.rows).toEqual(rows);
      charts += body.charts.length;
    }
    expect(charts).toBeGreaterThan(0);
  });

  test("a verified answer streams and is stored like any other", async () => {
    const server = await testServer();
    const chat = openChat(server);
    const [question] = (await server.get("/api/suggestions")).body.questions;

    const reply = await say(chat, `  ${question.toUpperCase()} `);

    expect(reply.metadata).toMatchObject({ status: "complete", mode: "verified" });
    expect(partsOf(reply, "tool-executeSQL")).toMatchObject([{ state: "output-available" }]);
    expect((await storedMessages(server, chat.id))[1]).toEqual(lastMessage(chat));
  });

  test("any other question gets the nearest verified ones and how to set a model", async () => {
    const server = await testServer();
    const { questions } = (await server.get("/api/suggestions")).body;

    const reply = await say(openChat(server), "What was the revenue by month in Narnia?");

    expect(reply.metadata.mode).toBe("unanswered");
    expect(reply.metadata.suggestions).not.toEqual([]);
    expect(questions).toEqual(expect.arrayContaining(reply.metadata.suggestions));
    expect(partsOf(reply, "tool-executeSQL")).toEqual([]);
    expect(proseOf(reply)).toContain("API_KEY");
  });

  test("a database with no catalog still has questions that it can answer", async () => {
    const server = await testServer({ env: shop.env() });
    const [question] = (await server.get("/api/suggestions")).body.questions;

    const { body } = await server.post("/api/ask", { question });

    expect(body.mode).toBe("verified");
    expect(JSON.stringify(body.results[0].rows)).toContain("orders");
  });
});
