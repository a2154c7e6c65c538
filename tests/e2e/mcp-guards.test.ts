/** An MCP client is a model, so private mode and approval bind it, as do roles and limits. */
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { makeUser } from "../support/accounts.ts";
import { runAssay } from "../support/assay.ts";
import { testDatabase, testFolder, testModel, testServer } from "../support/fixtures.ts";
import type { Json } from "../support/json.ts";
import { call, overHttp, overStdio, postMessage, sqlRequest, toolNames } from "../support/mcp.ts";
import { sqlCall } from "../support/model.ts";
import { runProcess } from "../support/process.ts";
import { ENDLESS_SQL, REVENUE_CHART, REVENUE_SQL, useShop } from "../support/shop.ts";

const shop = useShop();

describe("private mode", () => {
  const SCHEMA = `
    CREATE TABLE visits (id int PRIMARY KEY, island text, fee int);
    WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 100)
    INSERT INTO visits SELECT i, 'Numbatia', 86421975 FROM n;`;
  const VALUES = /numbatia|86421975/i;
  const FEES = "SELECT island, max(fee) AS fee FROM visits GROUP BY 1";

  test.each(["postgres", "sqlite"])("on %s, each route leaks only without it", async (engine) => {
    const home = testFolder();
    await runProcess("sqlite3", [join(home, "visits.db"), SCHEMA]);
    const model = await testModel();
    const url =
      engine === "sqlite" ? "sqlite:visits.db" : (await testDatabase({ sql: SCHEMA })).url;
    const env = { DATABASE_URL: url, ...model.env };
    await runAssay(["catalog", "init"], { home, env });
    const failing = `SELECT ${engine === "sqlite" ? "json_extract('{}', island)" : "island::int"} FROM visits`;
    const chart = { chartType: "bar", title: "Fees", x: "island", y: ["fee"] };

    async function probe(isPrivate: boolean) {
      const server = await testServer({ home, env: { ...env, ASSAY_PRIVATE: String(isPrivate) } });
      const client = await overHttp(server, "modern");
      const answer = isPrivate ? "It is {{r1.island}}." : "It is Numbatia.";
      model.enqueue({ calls: [sqlCall(FEES), sqlCall(failing)] }, { text: answer });
      const replies: Json[] = await Promise.all([
        call(client, "executeSQL", { sql: FEES }),
        call(client, "ask", { question: "Which island?" }),
        call(client, "executeSQL", { sql: failing }),
        call(client, "executeSQL", { sql: "SELECT id FROM visits WHERE island = 'Numbat'" }),
        call(client, "generateChart", { sql: FEES, ...chart }),
        call(client, "generateChart", { sql: failing, ...chart }),
        call(client, "executeCommand", { command: "cat tables/*" }),
        call(client, "searchCatalog", { query: "visits island" }),
        call(client, "findValues", { table: "visits", column: "island", text: "Numbat" }).catch(
          String,
        ),
        client.readResource({ uri: "assay://catalog/default/tables/visits.yaml" }),
      ]);
      return { server, replies };
    }

    for (const reply of (await probe(false)).replies) expect(JSON.stringify(reply)).toMatch(VALUES);
    const { server, replies } = await probe(true);

    expect(JSON.stringify(replies)).not.toMatch(VALUES);
    const [result, asked] = replies.map((reply) => reply.structuredContent);
    expect(result).toMatchObject({
      rowsFound: "one",
      columns: [{ name: "island" }, { name: "fee" }],
    });
    expect(asked.answer).toBe("It is {{r1.island}}.");
    expect(asked.notice).toContain(asked.url);
    expect(await (await server.fetch(`/api/chats/${asked.chatId}`)).text()).toContain(
      "It is Numbatia.",
    );
  });
});

describe("approval", () => {
  test("no query runs on the client's say-so, and a person can approve one", async () => {
    const { model, server } = await shop.start({ env: { ASSAY_APPROVAL: "always" } });
    const client = await overHttp(server, "sdk");
    model.enqueue({ calls: [sqlCall(REVENUE_SQL)] }, { text: "Done." });

    const held = await Promise.all([
      call(client, "executeSQL", { sql: REVENUE_SQL, approved: true }),
      call(client, "generateChart", { sql: REVENUE_SQL, ...REVENUE_CHART }),
    ]);
    const paused = (await call(client, "ask", { question: "Revenue?" })).structuredContent;
    const decision = {
      chatId: paused.chatId,
      approvals: [{ id: paused.approvals[0].id, approved: true }],
    };
    const byClient = await call(client, "ask", decision);

    for (const { isError, content } of held) {
      expect(isError).toBe(true);
      expect(content[0].text).toMatch(/not run[^]*assay sql[^]*page at http/);
    }
    expect(await toolNames(client)).not.toContain("findValues");
    expect(paused).toMatchObject({ status: "awaiting-approval", results: [] });
    expect(paused.notice).toContain(`${server.url}/chat/${paused.chatId}`);
    expect(byClient.isError).toBe(true);
    expect((await server.post("/api/ask", decision)).body.results).toHaveLength(1);
  });

  test("where only costly queries wait, a cheap one runs", async () => {
    const server = await testServer({ env: { ...shop.env(), ASSAY_APPROVAL: "costly" } });
    const client = await overHttp(server, "sdk");

    const cheap = await call(client, "executeSQL", { sql: "SELECT count(*) FROM orders" });
    const costly = await call(client, "executeSQL", { sql: ENDLESS_SQL });

    expect(cheap.structuredContent.rows).toEqual([["5"]]);
    expect(costly.content[0].text).toContain("needs a person's approval");
  });
});

describe("accounts", () => {
  test("a viewer may only ask, in chats of their own", async () => {
    const { model, server } = await shop.start();
    const viewer = await overHttp(await makeUser(server), "modern");
    const editor = await overHttp(await makeUser(server, { role: "editor" }), "modern");
    const [{ uri }] = (await editor.listResources()).resources;
    model.always({ text: "Hello." });

    await call(editor, "ask", { question: "An editor's secret?", chatId: "c" });
    const prying = await call(viewer, "ask", { question: "What came before?", chatId: "c" });
    const own = await call(viewer, "ask", { question: "Hello?" });

    expect(await toolNames(viewer)).toEqual(["ask"]);
    for (const name of ["executeSQL", "generateChart", "executeCommand", "findValues"]) {
      const { content } = await call(viewer, name, { sql: "SELECT 1" });
      expect(content[0].text).toContain("is for editors");
    }
    expect((await viewer.listResources()).resources).toEqual([]);
    await expect(viewer.readResource({ uri })).rejects.toThrow(/no such resource/);
    expect((await call(editor, "executeSQL", { sql: "SELECT 1" })).isError).toBeUndefined();
    expect(prying.isError).toBe(true);
    expect(own.structuredContent.answer).toBe("Hello.");
  });

  test("no one can cancel another's call", async () => {
    const server = await testServer({ env: shop.env() });
    const cancellation = {
      jsonrpc: "2.0",
      method: "notifications/cancelled",
      params: { requestId: 1 },
    };
    const running = postMessage(server, sqlRequest(1, ENDLESS_SQL));
    await shop.expectLongQueries(1);

    await postMessage(await makeUser(server), cancellation);
    await postMessage(server, sqlRequest(2, "SELECT count(*) FROM generate_series(1, 500000)"));

    await shop.expectLongQueries(1);
    await postMessage(server, cancellation);
    expect((await running).body.result.isError).toBe(true);
  });

  test.each(["http", "stdio"])("over %s, ask keeps to the rate limit", async (via) => {
    const model = await testModel();
    const env = { ...model.env, ASSAY_RATE_LIMIT: "1" };
    const client = await (via === "http"
      ? overHttp(await testServer({ env }), "sdk")
      : overStdio("sdk", env));
    model.enqueue({ text: "Hello." });

    const asked = await Promise.all([1, 2].map(() => call(client, "ask", { question: "Well?" })));

    expect(asked.filter((reply) => reply.isError)).toHaveLength(1);
    expect(model.requests).toHaveLength(1);
  });

  test("a chat takes one question at a time, whichever way it comes", async () => {
    const { model, server } = await shop.start();
    const client = await overHttp(server, "sdk");
    const gate = Promise.withResolvers<void>();
    model.enqueue({ text: ["Let me ", "see."], pauseUntil: gate.promise });
    const asking = call(client, "ask", { question: "Well?", chatId: "c" });
    await expect.poll(() => model.requests).toHaveLength(1);

    const question = { question: "And?", chatId: "c" };
    expect((await server.post("/api/ask", question)).status).toBe(409);
    expect((await call(client, "ask", question)).isError).toBe(true);
    gate.resolve();

    expect((await asking).structuredContent.answer).toBe("Let me see.");
  });
});
