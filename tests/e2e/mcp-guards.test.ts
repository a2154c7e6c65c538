/** An MCP client is a model, so private mode and approval bind it. */
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { runAssay } from "../support/assay.ts";
import { testDatabase, testFolder, testModel, testServer } from "../support/fixtures.ts";
import type { Json } from "../support/json.ts";
import { call, overHttp, toolNames } from "../support/mcp.ts";
import { sqlCall } from "../support/model.ts";
import { runProcess } from "../support/process.ts";
import { ENDLESS_SQL, REVENUE_CHART, REVENUE_SQL, useShop } from "../support/shop.ts";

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
    expect(result).toMatchObject({ rowCount: 1, columns: [{ name: "island" }, { name: "fee" }] });
    expect(asked.answer).toBe("It is {{r1.island}}.");
    expect(asked.notice).toContain(asked.url);
    expect(await (await server.fetch(`/api/chats/${asked.chatId}`)).text()).toContain(
      "It is Numbatia.",
    );
  });
});

describe("approval", () => {
  const shop = useShop();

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
